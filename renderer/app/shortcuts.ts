import { host } from '../host';
import { getApp, setApp, useApp } from '../state/store';
import { ACTIONS, isEnabled, runAction, type Action } from './actions';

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

const isForField = (action: Action): boolean => action.group === 'history' && keepsOwnUndo(document.activeElement);

/** Left to itself, Cmd-Z in a field goes on to the menu of macOS, and would undo in the plan. */
const undoInField = (action: Action): boolean => document.execCommand(action.id);

function perform(action: Action): void {
  // A field hands over its text as it loses the focus.
  if (action.menu === 'File' && document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
  runAction(action.id);
}

function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented) return;
  const { dialog, choice, presenting } = getApp();
  if (event.key === 'Escape' && !dialog && !choice)
    return setApp(presenting ? { presenting: false } : { selected: null, spotlight: null });
  const keys = keysOf(event).replace(/^CmdOrCtrl\+Y$/, 'CmdOrCtrl+Shift+Z');
  const action = ACTIONS.find((other) => other.keys === keys);
  if (!action) return;
  event.preventDefault();
  if (isForField(action)) undoInField(action);
  else if (!choice) perform(action);
}

function onMenu(id: string): void {
  const action = ACTIONS.find((other) => other.id === id);
  if (action && !(isForField(action) && undoInField(action))) perform(action);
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
      onMenu,
    );
  }
  useApp.subscribe(publish);
  publish();
}
