import { join } from 'node:path';
import { app, BrowserWindow, Menu, nativeTheme, screen, type Rectangle } from 'electron';
import type { Preferences } from './files/preferences';

const FIRST_SIZE = { width: 1440, height: 900 };

/** The screen that the window was on may have been unplugged. */
function fitToScreen(wanted: Rectangle | null): Rectangle {
  const area = (wanted ? screen.getDisplayMatching(wanted) : screen.getPrimaryDisplay()).workArea;
  const width = Math.min((wanted ?? FIRST_SIZE).width, area.width);
  const height = Math.min((wanted ?? FIRST_SIZE).height, area.height);
  const within = (at: number | undefined, start: number, room: number): number =>
    at === undefined ? start + Math.round(room / 2) : Math.min(Math.max(at, start), start + room);
  return {
    x: within(wanted?.x, area.x, area.width - width),
    y: within(wanted?.y, area.y, area.height - height),
    width,
    height,
  };
}

export function createWindow(preferences: Preferences): BrowserWindow {
  const remembered = preferences.current.window;
  const window = new BrowserWindow({
    ...fitToScreen(remembered),
    minWidth: 900,
    minHeight: 560,
    title: 'Stepscope',
    icon: join(app.getAppPath(), 'icon.png'),
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#14171c' : '#f7f7f5',
    webPreferences: {
      preload: join(app.getAppPath(), 'preload.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  if (remembered?.maximized) window.maximize();
  window.on('page-title-updated', (event) => event.preventDefault());
  window.on('close', () =>
    preferences.change({ window: { ...window.getNormalBounds(), maximized: window.isMaximized() } }),
  );
  window.webContents.on('context-menu', (_event, { isEditable, selectionText }) => {
    if (!isEditable && !selectionText) return;
    const roles = isEditable ? (['cut', 'copy', 'paste'] as const) : (['copy'] as const);
    Menu.buildFromTemplate(roles.map((role) => ({ role }))).popup({ window });
  });
  return window;
}
