import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type * as z from 'zod';
import type { OpenedFile } from '../../renderer/host/host';
import { isHidden, readChosen, type FoundFile } from '../../renderer/host/shared/file-rules';
import { messageOf } from '../../renderer/host/shared/service-calls';

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'your disk quota is used up',
  EFBIG: 'the disk does not take a file this large',
  EACCES: 'you do not have permission',
  EPERM: 'you do not have permission',
  EROFS: 'the disk is read-only',
  ENOENT: 'the file or its folder is no longer there',
  EISDIR: 'that is a folder',
};

export const causeOf = (error: unknown): string =>
  CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);

/**
 * The file holds all of the old content or all of the new, whenever the app or the disk gives out. The usual package
 * for this, write-file-atomic, ignores a short write, and so puts half a file in place when the disk fills.
 */
export function writeWhole(path: string, data: string | Uint8Array): void {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  // Renaming would replace a file that its owner has made read-only.
  if (old) fs.accessSync(path, fs.constants.W_OK);
  const target = old ? fs.realpathSync(path) : path;
  const draft = join(dirname(target), `.stepscope-${randomUUID()}`);
  try {
    fs.writeFileSync(draft, Buffer.from(data), { flag: 'wx', flush: true, mode: old?.mode });
    if (old && fs.statSync(draft).mode !== old.mode) fs.chmodSync(draft, old.mode);
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/** For the app's own files: null where there is none, or it is not what the schema says. */
export function readJson<Value>(path: string, schema: z.ZodType<Value>): Value | null {
  try {
    return schema.parse(JSON.parse(fs.readFileSync(path, 'utf8')));
  } catch {
    return null;
  }
}

export async function readText(path: string): Promise<OpenedFile> {
  const name = basename(path);
  const refuse = (cause: unknown): never => {
    throw new Error(`${name} cannot be opened: ${causeOf(cause)}.`, { cause });
  };
  const facts = await stat(path).catch(refuse);
  if (!facts.isFile()) refuse('it is not a file');
  return readChosen({ name, size: facts.size, read: () => readFile(path).catch(refuse) });
}

/** Follows links to files, as sites use them, but not to folders, which can loop. */
export async function* walk(folder: string, prefix = ''): AsyncGenerator<FoundFile> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    if (isHidden(entry.name)) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) yield* walk(path, `${prefix}${entry.name}/`);
    const facts = await stat(path).catch(() => null);
    if (facts?.isFile()) yield { name: prefix + entry.name, size: facts.size, read: () => readFile(path) };
  }
}
