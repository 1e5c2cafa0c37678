import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** The bundle of `main.ts`. */
export const programIn = (folder: string): string => join(folder, 'cli', 'main.cjs');

/** Bytecode suits only the engine that made it. */
export const bytecodeIn = (folder: string): string =>
  join(folder, 'cli', `node-${process.versions.node}-${process.platform}-${process.arch}.bytecode`);

type Program = (load: NodeJS.Require, folder: string) => void;

/** Runs the command, from the build's bytecode if this engine takes it: compiling is a fifth of a short run. */
export function runProgram(folder: string): Script {
  const [filename, bytecode] = [programIn(folder), bytecodeIn(folder)];
  const script = new Script(`(function (require, __dirname) {${readFileSync(filename, 'latin1')}\n})`, {
    filename,
    ...(existsSync(bytecode) && { cachedData: readFileSync(bytecode) }),
  });
  (script.runInThisContext() as Program)(createRequire(filename), folder);
  return script;
}
