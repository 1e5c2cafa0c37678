import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { decodeText, LIMITS } from '../core/index';
import { InputError } from './output';

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EISDIR: 'this is a folder, and a file is needed',
  EACCES: 'permission denied',
  ENOSPC: 'the disk is full',
};

export function failure(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new InputError(`${path}: ${CAUSES[code] ?? message}`);
}

/** A file's text in whichever encoding it was saved; `-` is standard input. */
export function readText(path: string, mostBytes: number = LIMITS.fileBytes): string {
  try {
    if (path !== '-' && statSync(path).size > mostBytes) {
      throw new InputError(`${path}: a file can be at most ${mostBytes / 1e6} MB`);
    }
    return decodeText(readFileSync(path === '-' ? 0 : path)).replace(/^\uFEFF/, '');
  } catch (error) {
    throw failure(path, error);
  }
}

export function writeText(path: string, text: string): void {
  try {
    writeFileSync(path, text);
  } catch (error) {
    throw failure(path, error);
  }
}
