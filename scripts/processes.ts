import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { ROOT } from './paths';

/** Runs a program in the project's folder, and tells whether it succeeded. */
export const run = ([program = '', ...args]: readonly string[], options: SpawnSyncOptions = {}): boolean =>
  spawnSync(program, args, { cwd: ROOT, stdio: 'inherit', ...options }).status === 0;

/** On Windows npm is a batch file, which only a shell can start. */
export const npmRun = (script: string): boolean => run([`npm run --silent ${script}`], { shell: true });
