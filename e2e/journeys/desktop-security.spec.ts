import { readdirSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { servePage } from '../../cli/serve-page';
import { DIST } from '../../scripts/paths';
import { expect, test } from './fixtures';
import { planIn } from './fixtures/planner';

test('the page is sandboxed, and reaches no network, file or other page', async ({ desktop, pageErrors, scratch }) => {
  const server = await servePage(Buffer.from('outside'), 0);
  let connections = 0;
  server.on('connection', () => connections++).unref();
  const outside = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const { page, app } = await desktop.launch();

  expect(
    await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences()),
  ).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false, webSecurity: true });
  const attempts = await page.evaluate(
    async (urls) => {
      document.body.append(Object.assign(document.createElement('script'), { textContent: 'window.injected = true' }));
      const fetched = await Promise.allSettled(urls.map((url) => fetch(url)));
      return {
        node: [typeof require, typeof process],
        injected: 'injected' in window,
        fetched: fetched.map(({ status }) => status),
        opened: window.open(urls[0]),
        notifications: await Notification.requestPermission(),
      };
    },
    [outside, `file://${planIn(scratch)}`],
  );
  expect(attempts).toEqual({
    node: ['undefined', 'undefined'],
    injected: false,
    fetched: ['rejected', 'rejected'],
    opened: null,
    notifications: 'denied',
  });
  // The session refuses on its own, without the page's policy.
  await expect(app.evaluate(({ net }, url) => net.fetch(url), outside)).rejects.toThrow('ERR_BLOCKED_BY_CLIENT');

  const navigation = app.evaluate(
    ({ BrowserWindow }, url) =>
      new Promise((resolve) => {
        const { webContents } = BrowserWindow.getAllWindows()[0];
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented));
        void webContents.executeJavaScript(`location.href = '${url}'`);
      }),
    outside,
  );
  expect(await navigation).toBe(true);
  expect(connections).toBe(0);
  expect(pageErrors.splice(0).join()).toContain('Content Security Policy');
  server.close();
});

test('the gateway refuses other senders, malformed requests and made-up places', async ({ desktop, scratch }) => {
  const { page, app } = await desktop.launch();
  const request = (name: string, payload: unknown) =>
    page.evaluate(([name, payload]) => window.stepscope.request(name, payload), [name, payload]);
  const refused = { error: expect.stringContaining('The request was refused') };
  expect(await request('constructor', {})).toEqual(refused);
  expect(await request('savePlan', { text: 7 })).toEqual(refused);
  expect(await request('call', { thread: 99, method: 'toString' })).toEqual({
    value: { error: expect.stringContaining('no method') },
  });

  // A path in place of a handle only brings up the dialog.
  const place = { name: '../mine', handle: join(scratch, 'made-up') };
  const saved = await desktop.saved(() => request('savePlan', { text: 'text', place }));
  expect(saved.map(({ name }) => name)).toEqual(['mine.stepscope']);
  const files = ['../up', join(scratch, 'absolute'), 'conf.d/nodes.conf'].map((name) => ({ name, data: '' }));
  const exported = await desktop.saved(() => request('exportFiles', { files }), 3);
  expect(exported.map(({ name }) => name)).toEqual(['absolute', join('conf.d', 'nodes.conf'), 'up']);
  expect(readdirSync(scratch).filter((name) => !name.startsWith('saved-'))).toEqual(['profile']);

  const fromAnotherWindow = app.evaluate(
    async ({ BrowserWindow }, preload) => {
      const other = new BrowserWindow({ show: false, webPreferences: { preload } });
      await other.loadURL('data:text/html,');
      return other.webContents.executeJavaScript("stepscope.request('start', {})");
    },
    join(DIST, 'electron/preload.cjs'),
  );
  expect(await fromAnotherWindow).toEqual(refused);
});
