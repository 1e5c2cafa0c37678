import { once } from 'node:events';
import type { IncomingMessage, Server } from 'node:http';

export const LOOPBACK = '127.0.0.1';

const PAGE_HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-cache',
};

function statusOf({ method, url = '', headers }: IncomingMessage): number {
  // A web site can point a name of its own at the loopback address. Any port is fine: a tunnel may change it.
  if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(headers.host ?? '')) return 403;
  if (method !== 'GET' && method !== 'HEAD') return 405;
  return ['/', '/stepscope.html'].includes(url.replace(/\?.*/, '')) ? 200 : 404;
}

/** Serves one page from memory; no request ever reaches the disk. */
export async function servePage(page: Uint8Array, port: number): Promise<Server> {
  // Loading it would slow the start of every other command.
  const { createServer } = await import('node:http');
  const server = createServer((request, response) => {
    const status = statusOf(request);
    if (status === 200) response.writeHead(status, PAGE_HEADERS).end(page);
    else response.writeHead(status).end();
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  return server;
}
