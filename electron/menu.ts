import type { MenuItemConstructorOptions as Item } from 'electron';
import type { MenuEntry, MenuName } from '../core/app';

export interface MenuSource {
  readonly entries: readonly MenuEntry[];
  readonly recent: readonly string[];
  readonly run: (id: string) => void;
  readonly open: (path: string) => void;
  readonly clearRecent: () => void;
}

const isMac = process.platform === 'darwin';

const roles = (...names: Item['role'][]): Item[] => names.map((role) => ({ role }));

/** A single "&" would mark the next letter as the item's key. */
const literal = (label: string): string => label.replaceAll('&', '&&');

const separated = (groups: Item[][]): Item[] =>
  groups
    .filter((group) => group.length > 0)
    .flatMap((group, index): Item[] => (index === 0 ? group : [{ type: 'separator' }, ...group]));

function groupsIn(menu: MenuName, { entries, run }: MenuSource): Item[][] {
  const inMenu = entries.filter((entry) => entry.menu === menu);
  return [...Map.groupBy(inMenu, ({ group }) => group).values()].map((group) =>
    group.map(({ id, label, keys, enabled }) => ({
      id,
      label: literal(label),
      enabled,
      accelerator: keys,
      registerAccelerator: false,
      click: () => run(id),
    })),
  );
}

const recentMenu = ({ recent, open, clearRecent }: MenuSource): Item => ({
  id: 'recent',
  label: 'Open recent',
  enabled: recent.length > 0,
  submenu: separated([
    recent.map((path) => ({ label: literal(path), click: () => open(path) })),
    [{ label: 'Clear this list', click: clearRecent }],
  ]),
});

/** The page's commands, with what every desktop app has around them. */
export function menuTemplate(source: MenuSource): Item[] {
  const menu = (name: MenuName, groups: Item[][]): Item => ({ label: `&${name}`, submenu: separated(groups) });
  const extended = (name: MenuName, ...more: Item[][]): Item => menu(name, [...groupsIn(name, source), ...more]);
  const [opening = [], ...otherFileGroups] = groupsIn('File', source);
  return [
    ...(isMac ? roles('appMenu') : []),
    menu('File', [[...opening, recentMenu(source)], ...otherFileGroups, roles(isMac ? 'close' : 'quit')]),
    extended('Edit', roles('cut', 'copy', 'paste', 'selectAll')),
    extended(
      'View',
      [
        { role: 'zoomIn', label: 'Larger text' },
        { role: 'zoomOut', label: 'Smaller text' },
        { role: 'resetZoom', label: 'Normal text' },
      ],
      roles('togglefullscreen'),
    ),
    extended('Run'),
    ...(isMac ? roles('windowMenu') : []),
    extended('Help'),
  ];
}
