import { createBrowserHost } from './browser/browser-host';
import { createDesktopHost } from './desktop/desktop-host';
import type { Host } from './host';

export type * from './host';

export const host: Host = window.stepscope ? createDesktopHost(window.stepscope) : createBrowserHost();
