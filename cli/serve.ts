import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { CURRENT_RELEASE } from '../core/app';
import { releaseOption, type ReleaseOption } from './release-option';

const LOOPBACK = '127.0.0.1';
const USUAL_PORT = 7837;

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

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

async function serve({ port, slurm }: ReleaseOption & { port?: number }): Promise<void> {
  try {
    const page = await readFile(join(import.meta.dirname, 'stepscope.html'));
    // The browser keeps unsaved work by address, so the same port is used whenever it is free.
    const server = await (port === undefined
      ? servePage(page, USUAL_PORT).catch(() => servePage(page, 0))
      : servePage(page, port));
    const query = slurm === undefined ? '' : `?slurm=${slurm}`;
    console.log(`Stepscope is at http://${LOOPBACK}:${(server.address() as AddressInfo).port}/${query}`);
    console.error('Only this machine can reach it. Press Ctrl+C to stop.');
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: 'stepscope.html is missing; build it with "npm run build"',
      EADDRINUSE: `port ${port} is in use; choose another with --port`,
      EACCES: `you may not use port ${port}; choose one above 1023 with --port`,
    };
    console.error(`stepscope: cannot serve: ${causes[(error as NodeJS.ErrnoException).code ?? ''] ?? String(error)}.`);
    process.exitCode = 1;
  }
}

export function addServeCommand(program: Command): void {
  program
    .command('serve')
    .description('serve the app to a browser on this machine')
    .option('-p, --port <number>', `the port, or 0 for any free one (default: ${USUAL_PORT} if free)`, parsePort)
    .addOption(releaseOption(CURRENT_RELEASE))
    .action(serve);
}
