import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { readdir, readFile, stat, unlink } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type * as z from 'zod';
import { isHidden, messageOf, readChosen, type FoundFile, type OpenedFile } from '../../core/app';

const CAUSES: Readonly<Record<string, string>> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'your disk quota is used up',
  EFBIG: 'the disk does not take a file this large',
  EACCES: 'you do not have permission',
  EPERM: 'you do not have permission',
  EROFS: 'the disk is read-only',
  ENOENT: 'the file or its folder is no longer there',
  EBUSY: 'another program is using it',
  EISDIR: 'that is a folder',
};

export const causeOf = (error: unknown): string =>
  CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);

const DRAFT_NAME = /^\.stepscope-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;
const HELD_CODES = ['EPERM', 'EACCES', 'EBUSY'];
/** In milliseconds, and two and a half seconds in all. */
const PAUSES = [10, 20, 40, 80, 160, 320, 640, 1280];

/** On Windows a virus scanner or an indexer opens each new file, and until it lets go none can be moved or removed. */
export function onceFree(change: () => void): void {
  for (const pause of PAUSES) {
    try {
      return change();
    } catch (error) {
      if (!HELD_CODES.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  change();
}

/** With its links followed, and in the disk's own letter case, as far as it exists. */
export function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** Whether a link takes `name` to somewhere that is not in `folder`. */
export function leadsOutOf(folder: string, name: string): boolean {
  const way = relative(realPath(folder), realPath(join(folder, name)));
  return way.split(sep)[0] === '..' || isAbsolute(way);
}

/**
 * The file holds all of the old content or all of the new, whenever the app or the disk gives out. The usual package
 * for this, write-file-atomic, ignores a short write, and so puts half a file in place when the disk fills.
 * `mode` is for a file that is new.
 */
export function writeWhole(path: string, data: string | Uint8Array, mode?: number): void {
  const old = fs.statSync(path, { throwIfNoEntry: false });
  // Renaming would replace a file that its owner has made read-only.
  if (old) fs.accessSync(path, fs.constants.W_OK);
  const target = old ? fs.realpathSync(path) : path;
  const folder = dirname(target);
  // On Windows, making a drive's root fails even with `recursive`.
  if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true });
  const draft = join(folder, `.stepscope-${randomUUID()}`);
  try {
    fs.writeFileSync(draft, Buffer.from(data), { flag: 'wx', flush: true, mode: old?.mode ?? mode });
    if (old && fs.statSync(draft).mode !== old.mode) fs.chmodSync(draft, old.mode);
    onceFree(() => fs.renameSync(draft, target));
  } catch (error) {
    if (fs.existsSync(draft)) onceFree(() => fs.unlinkSync(draft));
    throw error;
  }
}

/** Removes what `writeWhole` left when an earlier run was killed. A newer draft may be another app's, in use. */
export async function removeDrafts(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => []);
  const removals = names
    .filter((name) => DRAFT_NAME.test(name))
    .map(async (name) => {
      const path = join(folder, name);
      if ((await stat(path)).mtimeMs < performance.timeOrigin) await unlink(path);
    });
  await Promise.allSettled(removals);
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
