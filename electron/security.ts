import { readFile } from 'node:fs/promises';
import { app, protocol, session } from 'electron';

const SCHEME = 'app';
export const APP_URL = `${SCHEME}://stepscope/`;

export const isAppUrl = (url: string): boolean => url.split('#')[0] === APP_URL;

/** Must run before the app is ready. */
export function lockDownProcess(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
  // Stops Chromium's own look-ups too, which no session sees.
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-navigate', (event) => event.preventDefault());
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
}

/** Serves the page, which carries its own Content Security Policy, and refuses every other address and permission. */
export function serveOnly(pagePath: string): void {
  const { defaultSession } = session;
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setSpellCheckerLanguages([]);
  defaultSession.setPermissionCheckHandler(() => false);
  defaultSession.setPermissionRequestHandler((_contents, _permission, decide) => decide(false));
  defaultSession.on('will-download', (event) => event.preventDefault());
  defaultSession.webRequest.onBeforeRequest(({ url }, decide) =>
    decide({ cancel: !isAppUrl(url) && !/^(data|blob|devtools):/.test(url) }),
  );
  const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': "worker-src 'none'" };
  protocol.handle(SCHEME, async ({ url }) =>
    isAppUrl(url) ? new Response(await readFile(pagePath), { headers }) : new Response(null, { status: 404 }),
  );
}
