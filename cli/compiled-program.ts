import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** The entry points. `replay` needs only the simulator, so it has a bundle of half the size to itself. */
export type ProgramName = 'main' | 'replay-main';

export const programFor = (command: string | undefined): ProgramName => (command === 'replay' ? 'replay-main' : 'main');

/** The build writes it in ASCII. */
export const programIn = (folder: string, name: ProgramName): string => join(folder, 'cli', `${name}.cjs`);

/** Bytecode suits only the engine that made it. */
export const bytecodeIn = (folder: string, name: ProgramName): string =>
  join(folder, 'cli', `${name}-node-${process.versions.node}-${process.platform}-${process.arch}.bytecode`);

type Program = (load: NodeJS.Require, folder: string) => void;

/** Runs the command, from the build's bytecode if this engine takes it: compiling is a fifth of a short run. */
export function runProgram(folder: string, name: ProgramName): Script {
  const [filename, bytecode] = [programIn(folder, name), bytecodeIn(folder, name)];
  const script = new Script(`(function (require, __dirname) {${readFileSync(filename, 'latin1')}\n})`, {
    filename,
    ...(existsSync(bytecode) && { cachedData: readFileSync(bytecode) }),
  });
  (script.runInThisContext() as Program)(createRequire(filename), folder);
  return script;
}
