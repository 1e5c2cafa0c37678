import { ChevronDown } from 'lucide-react';
import type { ReactElement } from 'react';
import { groupBy } from '../../core/app';
import { host } from '../host';
import { Button } from '../ui/button';
import { Menu, type MenuGroups } from '../ui/menu';
import { ACTIONS, isEnabled, runAction } from './actions';
import { showKeys } from './shortcuts';

const fileMenu: MenuGroups = () =>
  [
    ...groupBy(
      ACTIONS.filter(({ menu }) => menu === 'File'),
      ({ group }) => group,
    ).values(),
  ].map((actions) =>
    actions.map((action) => ({
      label: action.label,
      hint: showKeys(action.keys),
      disabled: !isEnabled(action),
      run: () => runAction(action.id),
    })),
  );

/** For the single page. The desktop app has these actions in the system's menu bar. */
export function FileMenu(): ReactElement | null {
  if (host.kind === 'desktop') return null;
  return (
    <Menu groups={fileMenu}>
      <Button look="quiet">
        File <ChevronDown aria-hidden />
      </Button>
    </Menu>
  );
}
