import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import {
  copiesIn,
  createAutosave,
  entryOf,
  keepSpare,
  readCopy,
  toStore,
  type Copy,
  type CopyEntry,
  type CopyStore,
  type FilePlace,
  type FoundCopy,
  type StoredCopy,
  type UnsavedWork,
  type Work,
} from '../../core/app';
import { causeOf, onceFree, realPath, writeWhole } from './disk';
import { modifiedAt, type KnownFile, type Places } from './places';

/** A plan can hold a site's passwords. */
const OWNER_ONLY = 0o600;

const fileSchema = z.object({ path: z.string(), modified: z.number().nullable() }).nullable().catch(null);

export interface Recovery {
  keep(place: FilePlace, unsaved: UnsavedWork | null): void;
  /** The work to go on with, which is that on the file at `path` if there is any. */
  recover(path: string | undefined): Copy | null;
  flush(): void;
  list(): CopyEntry[];
  read(id: string): Copy;
  discard(id: string): void;
  keepReplaced(work: Work): void;
}

function textAt(path: string): string | null {
  try {
    return fs.readFileSync(path, 'utf8');
  } catch {
    return null;
  }
}

/** Differs after each write. */
function stampOf(path: string): string | null {
  const facts = fs.statSync(path, { throwIfNoEntry: false });
  return facts ? `${facts.ino} ${facts.mtimeMs}` : null;
}

const remove = (path: string): void => onceFree(() => fs.rmSync(path, { force: true }));

/**
 * Copies of work, apart from the user's own file, which only Save changes. The window's own is `unsaved.json`, and
 * each other is a `copy-ID.json` beside it.
 */
export function createRecovery(profile: string, places: Places, report: (message: string) => void): Recovery {
  const ownPath = join(profile, 'unsaved.json');
  const pathOf = (id: string): string => join(profile, `copy-${id}.json`);
  const store: CopyStore = {
    spareCharacters: 50e6,
    newId: () => randomBytes(12).toString('hex'),
    ids: () => fs.readdirSync(profile).flatMap((name) => /^copy-([a-z\d]+)\.json$/.exec(name)?.[1] ?? []),
    read: (id) => textAt(pathOf(id)),
    write: (id, text) => writeWhole(pathOf(id), text, OWNER_ONLY),
    remove: (id) => remove(pathOf(id)),
  };
  // Outlives a crash of the page even where the disk takes nothing.
  let latest: StoredCopy | null = null;
  let takenFrom: string | null = null;
  let written: string | null = null;

  /** What this run did not write is an earlier run's, or that of an app on another host with the same home. */
  function setOthersAside(): void {
    const found = stampOf(ownPath);
    if (found !== null && found !== written) onceFree(() => fs.renameSync(ownPath, pathOf(store.newId())));
  }

  function write(copy: StoredCopy | null): void {
    setOthersAside();
    if (copy) writeWhole(ownPath, JSON.stringify(copy), OWNER_ONLY);
    else remove(ownPath);
    written = stampOf(ownPath);
    if (takenFrom !== null) store.remove(takenFrom);
  }

  const reportFailure = (error: unknown): void =>
    report(`No recovery copy can be kept: ${causeOf(error)}. Save the plan somewhere else.`);
  const autosave = createAutosave(write, reportFailure, globalThis);

  function asCopy({ file, ...copy }: FoundCopy): Copy {
    const known = fileSchema.parse(file);
    return { ...copy, handle: known && places.grant(known.path, lastSeen(known, copy.text)).handle };
  }

  /** A save that was killed just after its write has not made the file another's. */
  const lastSeen = ({ path, modified }: KnownFile, text: string): number | null =>
    textAt(path) === text ? modifiedAt(path) : modified;

  function findUnsaved(): FoundCopy[] {
    try {
      setOthersAside();
      return copiesIn(store).filter(({ kind }) => kind === 'unsaved');
    } catch (error) {
      report(`Unsaved work in ${profile} cannot be recovered: ${causeOf(error)}.`);
      return [];
    }
  }

  return {
    keep(place, unsaved) {
      const isNewlyTaken = unsaved !== null && unsaved.takenFrom !== takenFrom;
      if (unsaved) takenFrom = unsaved.takenFrom;
      latest = unsaved && toStore('unsaved', place.name, unsaved, Date.now(), places.find(place));
      autosave.set(latest);
      if (isNewlyTaken) autosave.flush();
    },
    recover(path) {
      if (latest) return asCopy({ ...latest, id: takenFrom ?? store.newId() });
      const unsaved = findUnsaved();
      const isOnPath = ({ file }: FoundCopy): boolean => {
        const known = fileSchema.parse(file);
        return known !== null && path !== undefined && realPath(known.path) === realPath(path);
      };
      const copy = unsaved.find(isOnPath) ?? unsaved[0];
      return copy ? asCopy(copy) : null;
    },
    flush: () => void autosave.flush(),
    list: () => copiesIn(store).map(entryOf),
    read: (id) => asCopy(readCopy(store, id)),
    discard: (id) => store.remove(id),
    keepReplaced(work) {
      try {
        keepSpare(store, toStore('replaced', '', work, Date.now()));
      } catch (cause) {
        const warning = 'Undo brings the replaced cluster back only until you close the window';
        throw new Error(`${warning}: ${causeOf(cause)}.`, { cause });
      }
    },
  };
}
