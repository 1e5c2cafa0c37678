import type { CopyEntry, Work } from './contract';
import { isPlanFileName } from './file-rules';

/** Of each kind but `unsaved`, which stays until the user saves or discards it. */
const MOST_SPARE = 20;
const DAMAGED = 'A damaged copy';

/** Where a host keeps its recovery copies. */
export interface CopyStore {
  /** How much text the copies of each kind but `unsaved` may hold. The newest stays whatever its size. */
  readonly spareCharacters: number;
  /** One that no copy has had: small letters and digits. */
  newId(): string;
  ids(): string[];
  read(id: string): string | null;
  write(id: string, text: string): void;
  remove(id: string): void;
}

export interface StoredCopy extends Work, Omit<CopyEntry, 'id'> {
  /** What the host knows of the plan's file. */
  readonly file: unknown;
}

export type FoundCopy = StoredCopy & { readonly id: string };

export const toStore = (
  kind: CopyEntry['kind'],
  name: string,
  work: Work,
  keptAt: number,
  file: unknown = null,
): StoredCopy => ({
  kind,
  name,
  title: work.title,
  keptAt,
  lineage: work.lineage,
  file,
  text: work.text,
  lesson: work.lesson,
});

function fieldsOf(stored: string): Partial<Record<keyof StoredCopy, unknown>> {
  try {
    return Object(JSON.parse(stored)) as object;
  } catch {
    return {};
  }
}

const textOr = <Other>(value: unknown, other: Other): string | Other => (typeof value === 'string' ? value : other);

/**
 * A damaged copy is given as it stands, for the user to salvage. Release 0.1.0 stored only `text`, `file` and a
 * `name`, which was the title where the plan had no file.
 */
function parseCopy(id: string, stored: string): FoundCopy {
  const { kind, name: storedName, title, keptAt, lineage, file = null, text, lesson } = fieldsOf(stored);
  const name = textOr(storedName, DAMAGED);
  return {
    id,
    kind: kind === 'downloaded' || kind === 'replaced' ? kind : 'unsaved',
    name: title !== undefined || file !== null || isPlanFileName(name) ? name : '',
    title: textOr(title, name),
    keptAt: typeof keptAt === 'number' ? keptAt : 0,
    lineage: textOr(lineage, id),
    file,
    text: textOr(text, stored),
    lesson: textOr(lesson, null),
  };
}

export function readCopy(store: CopyStore, id: string): FoundCopy {
  const stored = store.read(id);
  if (stored === null) throw new Error('That copy is no longer here: another window has opened or discarded it.');
  return parseCopy(id, stored);
}

const isWhole = ({ title }: FoundCopy): boolean => title !== DAMAGED;

/** Newest first, and damaged ones last. */
export const copiesIn = (store: CopyStore): FoundCopy[] =>
  store
    .ids()
    .flatMap((id) => {
      const stored = store.read(id);
      return stored === null ? [] : [parseCopy(id, stored)];
    })
    .sort((a, b) => b.keptAt - a.keptAt || Number(isWhole(b)) - Number(isWhole(a)));

export const entryOf = ({ id, kind, name, title, lineage, keptAt }: FoundCopy): CopyEntry => ({
  id,
  kind,
  name,
  title,
  lineage,
  keptAt,
});

/** Stores a copy that is only a precaution, and then lets the oldest of its kind go. Gives its id. */
export function keepSpare(store: CopyStore, copy: StoredCopy): string {
  const older = copiesIn(store).filter(({ kind }) => kind === copy.kind);
  const id = store.newId();
  store.write(id, JSON.stringify(copy));
  let [count, characters] = [1, copy.text.length];
  for (const { id: olderId, text, lineage } of older) {
    const isRepeat = text === copy.text && lineage === copy.lineage;
    if (isRepeat || count >= MOST_SPARE || characters + text.length > store.spareCharacters) {
      store.remove(olderId);
      continue;
    }
    count += 1;
    characters += text.length;
  }
  return id;
}
