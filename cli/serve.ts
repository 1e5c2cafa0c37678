import { readFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { CURRENT_RELEASE } from '../core/app';
import { releaseOption, type ReleaseOption } from './release-option';
import { LOOPBACK, servePage } from './serve-page';

const USUAL_PORT = 7837;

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
