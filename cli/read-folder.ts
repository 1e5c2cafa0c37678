import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { decodeText, includesIn, LIMITS, type GivenFile, type Result } from '../core';

export interface SiteFile extends GivenFile {
  /** Where it was read, for messages. */
  readonly path: string;
}

const CONFIG_NAMES = ['slurm.conf', 'gres.conf', 'cgroup.conf'];

const isFile = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;

export function readSiteFile(path: string, name = basename(path)): SiteFile {
  if (statSync(path).size > LIMITS.fileBytes)
    throw new Error(`${path} is over the limit of ${LIMITS.fileBytes / 1e6} MB.`);
  return { name, path, text: decodeText(readFileSync(path)) };
}

/** A copy of a site's folder keeps its absolute paths, so what lies in the folder comes before what they name. */
function findIncluded(folder: string, written: string): string[] {
  const [before = '', after] = basename(written).split(/\*|%c/);
  const matches = (name: string): boolean =>
    after === undefined
      ? name === before
      : name.startsWith(before) && name.endsWith(after) && !CONFIG_NAMES.includes(name);
  const parts = dirname(written).split('/');
  const places = [
    ...parts.map((_, skipped) => join(folder, ...parts.slice(skipped))),
    folder,
    resolve(folder, dirname(written)),
  ];
  for (const place of places.filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory())) {
    const found = readdirSync(place)
      .filter(matches)
      .map((name) => join(place, name))
      .filter(isFile);
    if (found.length > 0) return found;
  }
  return [];
}

/** The path from the site's folder, or only the name of a file outside it. */
function nameIn(folder: string, path: string): string {
  const parts = relative(folder, path).split(sep);
  return parts[0] === '..' ? basename(path) : parts.join('/');
}

export function withIncludes(folder: string, roots: readonly SiteFile[]): SiteFile[] {
  const files = new Map(roots.map((file) => [resolve(file.path), file]));
  // A map's iterator also visits what is added on the way, and each path once.
  for (const { text } of files.values()) {
    for (const written of includesIn(text)) {
      for (const path of findIncluded(folder, written))
        if (!files.has(resolve(path))) files.set(resolve(path), readSiteFile(path, nameIn(folder, path)));
    }
  }
  return [...files.values()];
}

function readSite(given: string): SiteFile[] {
  const isFolder = statSync(given).isDirectory();
  const folder = isFolder ? given : dirname(given);
  const present = readdirSync(folder).filter((name) => !name.startsWith('.') && isFile(join(folder, name)));
  const roots = CONFIG_NAMES.flatMap((name) =>
    present
      .filter((own) => own.toLowerCase() === name)
      .slice(0, 1)
      .map((own) => readSiteFile(join(folder, own), name)),
  );
  if (!isFolder && !CONFIG_NAMES.includes(basename(given).toLowerCase()))
    return withIncludes(folder, [readSiteFile(given)]);
  if (roots.some(({ name }) => name === 'slurm.conf')) return withIncludes(folder, roots);
  return present
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).size <= LIMITS.fileBytes)
    .map((path) => readSiteFile(path));
}

/**
 * A folder's slurm.conf, gres.conf and cgroup.conf with the files that they include; `path` may also name one of them.
 * Without a slurm.conf it gives every file, since hardware listings can describe a cluster too.
 */
export function readSiteFolder(path: string): Result<SiteFile[], string> {
  try {
    return { ok: true, value: readSite(path) };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    return { ok: false, problem: code === 'ENOENT' ? `${path} does not exist.` : message };
  }
}
