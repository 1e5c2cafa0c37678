import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { kindOf, LIMITS, type GivenFile } from '../core/app';
import { problemOf } from './files';
import { InputError, warn } from './output';
import { isFile, isOwnOutput, readSiteFile, withIncludes, type SiteFile } from './read-folder';

const MOST_FILES = 1000;

/** A site's folder also holds what only root may read. That is passed over. */
function orPassOver<T>(path: string, read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    warn(`${path}: warning: Not read: ${problemOf(path, error)}`);
    return [];
  }
}

/** Follows links to files, as sites use them, but not to folders, which can loop. */
function* walk(folder: string): Generator<string> {
  const entries = orPassOver(folder, () => readdirSync(folder, { withFileTypes: true }));
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) yield* walk(path);
    else if (isFile(path) && !isOwnOutput(path)) yield path;
  }
}

function readAll(place: string, paths: Iterable<string>): GivenFile[] {
  const files: SiteFile[] = [];
  let [seen, characters] = [0, 0];
  for (const path of paths) {
    const read = orPassOver(path, () => [readSiteFile(path)]);
    files.push(...read);
    characters += read[0]?.text.length ?? 0;
    if (++seen > MOST_FILES || characters > LIMITS.fileBytes * 2)
      throw new InputError(
        `${place}: more than ${MOST_FILES} files or ${LIMITS.fileBytes / 5e5} MB. Name the folder that holds slurm.conf.`,
      );
  }
  const roots = files.filter(({ name, text }) => /\.conf$|^included$/.test(kindOf(name, text)));
  const included = roots.flatMap((root) => orPassOver(root.path, () => withIncludes(dirname(root.path), [root])));
  const byPath = new Map([...files, ...included].map((file) => [join(file.path), file]));
  return [...byPath].map(([name, { text }]) => ({ name, text }));
}

/**
 * What the command line names, as one import after another. A folder is one, and so are files of one folder that are
 * named in a row, as when they are chosen together in the window. Each brings the files that it includes.
 */
export function readGiven(paths: readonly string[]): GivenFile[][] {
  const groups: { folder: string; files: string[] | null }[] = [];
  for (const path of paths) {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) throw new InputError(`${path}: no such file or folder`);
    const last = groups.at(-1);
    if (found.isDirectory()) groups.push({ folder: path, files: null });
    else if (last?.files && last.folder === dirname(path)) last.files.push(path);
    else groups.push({ folder: dirname(path), files: [path] });
  }
  return groups.map(({ folder, files }) => readAll(folder, files ?? walk(folder)));
}
