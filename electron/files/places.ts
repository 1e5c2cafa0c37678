import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { FilePlace, OpenedFile } from '../../core/app';
import { readText, realPath, removeDrafts } from './disk';

export interface KnownFile {
  readonly path: string;
  /** When the file last changed, as of reading or writing it here. */
  readonly modified: number | null;
}

export function modifiedAt(path: string): number | null {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return null;
  }
}

/** The page holds handles and never paths, so it can write only to files that the user chose. */
export class Places {
  readonly #files = new Map<string, KnownFile>();

  grant(path: string, modified = modifiedAt(path), handle: string = randomUUID()): FilePlace {
    this.#files.set(handle, { path, modified });
    return { name: basename(path), handle };
  }

  find({ handle }: FilePlace): KnownFile | null {
    return this.#files.get(handle ?? '') ?? null;
  }

  isSame(one: FilePlace, other: FilePlace): boolean {
    const [first, second] = [this.find(one), this.find(other)];
    return first !== null && second !== null && realPath(first.path) === realPath(second.path);
  }

  async open(path: string): Promise<OpenedFile> {
    void removeDrafts(dirname(realPath(path)));
    const place = this.grant(path);
    return { ...(await readText(path)), ...place };
  }
}
