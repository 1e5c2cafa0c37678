import { host } from '../host';
import { getApp, setApp, useApp } from '../state/store';
import { ACTIONS, isEnabled, runAction } from './actions';

const IS_MAC = navigator.userAgent.includes('Mac');

export const showKeys = (keys: string | undefined): string | undefined =>
  IS_MAC ? keys?.replace('CmdOrCtrl+', '⌘').replace('Shift+', '⇧') : keys?.replace('CmdOrCtrl', 'Ctrl');

const keysOf = ({ ctrlKey, metaKey, shiftKey, altKey, key }: KeyboardEvent): string =>
  [(IS_MAC ? metaKey : ctrlKey) && 'CmdOrCtrl', altKey && 'Alt', shiftKey && 'Shift', key.toUpperCase()]
    .filter(Boolean)
    .join('+');

/** Text that is not in the plan yet has an undo of its own. */
const keepsOwnUndo = (target: EventTarget | null): boolean =>
  target instanceof HTMLTextAreaElement ||
  (target instanceof HTMLInputElement && target.type === 'text' && target.value !== '');

function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented) return;
  const { dialog, choice, presenting } = getApp();
  if (event.key === 'Escape' && !dialog && !choice)
    return setApp(presenting ? { presenting: false } : { selected: null, spotlight: null });
  const keys = keysOf(event).replace(/^CmdOrCtrl\+Y$/, 'CmdOrCtrl+Shift+Z');
  const action = ACTIONS.find((other) => other.keys === keys);
  if (!action || choice || (action.menu === 'Edit' && keepsOwnUndo(event.target))) return;
  event.preventDefault();
  // A field hands over its text as it loses the focus.
  if (action.group === 'save' && event.target instanceof HTMLInputElement) event.target.blur();
  runAction(action.id);
}

export const listenForKeys = (): void => window.addEventListener('keydown', onKey);

export function publishMenu(): void {
  let published = '';
  function publish(): void {
    const enabled = ACTIONS.map(isEnabled).join();
    if (enabled === published) return;
    published = enabled;
    host.setMenu(
      ACTIONS.map((action) => ({
        id: action.id,
        label: action.label,
        menu: action.menu,
        group: action.group,
        keys: action.keys,
        enabled: isEnabled(action),
      })),
      runAction,
    );
  }
  useApp.subscribe(publish);
  publish();
}
