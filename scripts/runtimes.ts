import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './paths';

const PLATFORM_BINARIES: Partial<Record<NodeJS.Platform, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
};
const ELECTRON_BINARY = PLATFORM_BINARIES[process.platform] ?? 'electron';

const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'microsoft-edge'];
const BROWSER_PATHS = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
  'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
];

export const TEST_ELECTRON_FOLDER = join(ROOT, '.cache/electron');
const { ELECTRON_OVERRIDE_DIST_PATH: chosenFolder } = process.env;
const ELECTRON_FOLDERS = chosenFolder
  ? [chosenFolder]
  : [join(ROOT, 'node_modules/electron/dist'), TEST_ELECTRON_FOLDER];

/** Chromium will not start as root with its sandbox on. Nobody else loses it. */
export const ROOT_FLAGS = process.getuid?.() === 0 ? ['--no-sandbox'] : [];

/** Left to itself, Chromium looks up its maker's servers. The page needs no host at all. */
export const OFFLINE_FLAGS = ['--host-resolver-rules=MAP * ~NOTFOUND'];

export const findOnPath = (name: string): string | undefined =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

export const findElectron = (): string | undefined =>
  ELECTRON_FOLDERS.map((folder) => join(folder, ELECTRON_BINARY)).find(existsSync);

export const findChromium = (): string | undefined =>
  process.env.STEPSCOPE_CHROMIUM ?? BROWSER_NAMES.map(findOnPath).find(Boolean) ?? BROWSER_PATHS.find(existsSync);

export const hasDisplay = (): boolean =>
  process.platform !== 'linux' || Boolean(process.env.DISPLAY) || Boolean(process.env.WAYLAND_DISPLAY);
