import { closeSync, openSync, readdirSync, readSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { decodeText, isBatchScript, kindOf } from '../core/app';
import { problemOf } from './files';
import { InputError } from './output';
import { isFile } from './read-folder';

/** A user's folder also holds data, so only the opening of a file is read to learn what it is. */
const OPENING_BYTES = 65_536;

export interface Input {
  readonly path: string;
  /** Why it cannot be read, where that is known already. */
  readonly problem?: string;
}

export interface Inputs {
  readonly inputs: readonly Input[];
  /** How many files in the folders are neither batch scripts nor plans. */
  readonly passedOver: number;
}

function openingOf(path: string): string {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(OPENING_BYTES);
    return decodeText(bytes.subarray(0, readSync(file, bytes)));
  } finally {
    closeSync(file);
  }
}

function isWanted(path: string): boolean {
  const text = openingOf(path);
  const isPlan = /\.stepscope$/i.test(path) || (/\.json$/i.test(path) && kindOf(path, text) === 'plan');
  return isPlan || isBatchScript(path, text);
}

/** Null stands for a file that is passed over. Links to folders are not followed, since they can loop. */
function walk(folder: string): (Input | null)[] {
  const orProblem = (path: string, read: () => (Input | null)[]): (Input | null)[] => {
    try {
      return read();
    } catch (error) {
      return [{ path, problem: problemOf(path, error) }];
    }
  };
  return orProblem(folder, () =>
    readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith('.'))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap((entry) => {
        const path = join(folder, entry.name);
        if (entry.isDirectory()) return walk(path);
        return orProblem(path, () => [isFile(path) && isWanted(path) ? { path } : null]);
      }),
  );
}

/** The files that are named, and the batch scripts and plans in and under the folders. Each comes once, by its first name. */
export function findInputs(paths: readonly string[]): Inputs {
  const found = paths.flatMap((path) => {
    const entry = path === '-' ? null : statSync(path, { throwIfNoEntry: false });
    if (entry === undefined) throw new InputError(`${path}: no such file or folder`);
    return entry?.isDirectory() ? walk(path) : [{ path }];
  });
  const byFile = new Map<string, Input>();
  for (const input of found.filter((one) => one !== null)) {
    const identity = isFile(input.path) ? realpathSync(input.path) : input.path;
    if (!byFile.has(identity)) byFile.set(identity, input);
  }
  return { inputs: [...byFile.values()], passedOver: found.filter((one) => one === null).length };
}
