import { request, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { servePage } from './serve-page';

let server: Server;
beforeAll(async () => {
  server = await servePage(Buffer.from('the app'), 0);
});
afterAll(() => void server.close());

const ask = (options: object) =>
  new Promise((resolve, reject) => {
    const { port } = server.address() as AddressInfo;
    request({ host: '127.0.0.1', port, agent: false, ...options }, async (response) =>
      resolve([response.statusCode, (await response.toArray()).join('')]),
    )
      .on('error', reject)
      .end();
  });

test('listens on loopback only', () => expect(server.address()).toMatchObject({ address: '127.0.0.1' }));

test.each([{ path: '/' }, { path: '/stepscope.html?x=1' }, { headers: { host: 'localhost:9000' } }])(
  'gives the app for %j',
  async (options) => expect(await ask(options)).toEqual([200, 'the app']),
);

test.each([
  [{ path: '/../package.json' }, 404],
  [{ path: '/stepscope.cjs' }, 404],
  [{ path: '//%' }, 404],
  [{ method: 'POST' }, 405],
  [{ headers: { host: 'localhost.example' } }, 403],
])('gives nothing for %j', async (options, status) => expect(await ask(options)).toEqual([status, '']));
