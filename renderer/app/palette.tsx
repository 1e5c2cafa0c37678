import { Command } from 'cmdk';
import type { ReactElement } from 'react';
import { setApp } from '../state/store';
import { Dialog } from '../ui/dialog';
import { ACTIONS, isEnabled, runAction } from './actions';
import { showKeys } from './shortcuts';

const close = (): void => setApp({ dialog: null });

export function Palette(): ReactElement {
  return (
    <Dialog title="Actions" onClose={close}>
      <Command className="palette stack" label="Search actions">
        <Command.Input className="input" placeholder="What would you like to do?" />
        <Command.List>
          <Command.Empty className="empty">No action has that name.</Command.Empty>
          {ACTIONS.filter(({ id }) => id !== 'palette').map((action) => (
            <Command.Item
              key={action.id}
              className="menu-item"
              value={action.label}
              disabled={!isEnabled(action)}
              onSelect={() => (close(), runAction(action.id))}
            >
              {action.label}
              {action.keys && <kbd>{showKeys(action.keys)}</kbd>}
            </Command.Item>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}
