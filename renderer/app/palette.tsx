import { Command } from 'cmdk';
import type { ReactElement } from 'react';
import { groupBy } from '../../core/app';
import { setApp } from '../state/store';
import { Dialog } from '../ui/dialog';
import { ACTIONS, isEnabled, runAction } from './actions';
import { showKeys } from './shortcuts';

const MENUS = groupBy(
  ACTIONS.filter(({ id }) => id !== 'palette'),
  ({ menu }) => menu,
);

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];

/** Each typed word must start one of the label's. A fuzzy match finds "run" in "configuration". */
const matches = (label: string, typed: string): number =>
  Number(wordsOf(typed).every((start) => wordsOf(label).some((word) => word.startsWith(start))));

const close = (): void => setApp({ dialog: null });

export function Palette(): ReactElement {
  return (
    <Dialog title="Actions" onClose={close}>
      <Command className="palette stack" label="Search actions" filter={matches}>
        <Command.Input className="input" placeholder="What would you like to do?" />
        <Command.List>
          <Command.Empty className="empty">No action has that name.</Command.Empty>
          {[...MENUS].map(([menu, actions]) => (
            <Command.Group key={menu} heading={menu}>
              {actions.map((action) => (
                <Command.Item
                  key={action.id}
                  className="menu-item"
                  value={action.label}
                  disabled={!isEnabled(action)}
                  onSelect={() => {
                    close();
                    runAction(action.id);
                  }}
                >
                  {action.label}
                  {action.keys && <kbd>{showKeys(action.keys)}</kbd>}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}
