import { fstatSync, readFileSync, statSync, writeFileSync, type BigIntStats } from 'node:fs';
import { resolve } from 'node:path';
import { decodeText, LIMITS } from '../core/app';
import { InputError } from './output';

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'this is a folder, and a file is needed',
  ENOTDIR: 'a part of this path is a file, and not a folder',
  EEXIST: 'a part of this path is a file, and not a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ELOOP: 'its symbolic links go round in a circle',
  ENAMETOOLONG: 'this name is too long',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

/** Whether the system refused something that was asked of a path. */
export const isFileError = (error: unknown): error is NodeJS.ErrnoException & { path: string } =>
  error instanceof Error && 'syscall' in error && 'path' in error;

export function failure(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new InputError(`${path}: ${CAUSES[code] ?? message}`);
}

/** The cause alone, for a message that names the file itself. */
export const problemOf = (path: string, error: unknown): string =>
  failure(path, error).message.replace(`${path}: `, '');

/** The files that this command has read: each one's name, by its identity. */
const inputs = new Map<string, string>();

export const forgetInputs = (): void => inputs.clear();

/** The same through any link. Null for a terminal or a pipe, which loses nothing by being written to. */
const identityOf = (found: BigIntStats): string | null => (found.isFile() ? `${found.dev}:${found.ino}` : null);

/** A file's bytes; `-` is standard input. It is then safe from `writeText`. */
export function readBytes(path: string, mostBytes: number = LIMITS.fileBytes): Buffer {
  try {
    const found = path === '-' ? fstatSync(0, { bigint: true }) : statSync(path, { bigint: true });
    if (found.size > mostBytes) throw new InputError(`${path}: a file can be at most ${mostBytes / 1e6} MB`);
    const identity = identityOf(found);
    if (identity !== null) inputs.set(identity, path === '-' ? 'standard input' : path);
    return readFileSync(path === '-' ? 0 : path);
  } catch (error) {
    throw failure(path, error);
  }
}

/** A file's text in whichever encoding it was saved. */
export const readText = (path: string, mostBytes?: number): string =>
  decodeText(readBytes(path, mostBytes)).replace(/^\uFEFF/, '');

/** Refuses to go on if one of these is a file that was read, or two are one file. */
export function checkOutputs(paths: readonly string[]): void {
  const taken = new Set<string>();
  for (const path of paths) {
    const found = statSync(path, { bigint: true, throwIfNoEntry: false });
    const identity = found ? identityOf(found) : resolve(path);
    if (identity === null) continue;
    const input = inputs.get(identity);
    const same = input === path ? 'this is' : `this is the same file as ${input},`;
    if (input !== undefined)
      throw new InputError(`${path}: ${same} one of the command’s inputs, so nothing was written. Name another file`);
    if (taken.has(identity)) throw new InputError(`${path}: two outputs name this file, so nothing was written`);
    taken.add(identity);
  }
}

export function writeText(path: string, text: string): void {
  try {
    checkOutputs([path]);
    writeFileSync(path, text);
  } catch (error) {
    throw failure(path, error);
  }
}
