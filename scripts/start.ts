import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { fail } from '../core/base/result';
import { getElectron } from './get-runtimes';
import { DIST } from './paths';
import { npmRun, run } from './processes';
import { hasDisplay, ROOT_FLAGS } from './runtimes';

/** A failure later than this is the end of a session, not a window that never opened. */
const OPENING_MS = 10_000;

function serveBecause(reason: string): void {
  console.error(`No window can be opened: ${reason}. Serving the same app to your browser instead.`);
  process.exitCode = run([process.execPath, join(DIST, 'stepscope.cjs'), 'serve']) ? 0 : 1;
}

function openWindow(electron: string): void {
  const typedIn = process.env.INIT_CWD ?? '.';
  const args = process.argv.slice(2).map((word) => (word.startsWith('-') ? word : resolve(typedIn, word)));
  // An editor's terminal may set this, and Electron would then behave as plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const began = Date.now();
  const { status, signal } = spawnSync(electron, [join(DIST, 'electron'), ...ROOT_FLAGS, ...args], {
    stdio: 'inherit',
    env,
  });
  if (status === 0 || signal === 'SIGINT' || signal === 'SIGTERM') return;
  if (Date.now() - began < OPENING_MS) serveBecause('Electron stopped as it started');
  else process.exitCode = status ?? 1;
}

if (!npmRun('build -- cli electron')) process.exit(1);
const electron = hasDisplay() ? getElectron('use') : fail('there is no display');
if (electron.ok) openWindow(electron.value);
else serveBecause(electron.problem);
