import {
  copiesIn,
  createAutosave,
  entryOf,
  keepSpare,
  readCopy,
  toStore,
  type Copy,
  type FilePlace,
  type FoundCopy,
  type OpenedFile,
  type Startup,
  type UnsavedWork,
  type Work,
} from '../../../core/app';
import type { RecoveryCopies } from '../host';
import { idsInUse, lastShown, markInUse, pageStore as store, setShown, unlessBlocked } from './page-storage';

/** The handle of a download of which no copy could be kept. */
const NOT_KEPT = 'not kept';

export interface TabRecovery {
  start(): Promise<Startup>;
  keep(place: FilePlace, unsaved: UnsavedWork | null): void;
  noteEdit(): void;
  /** Gives the handle of the plan's place: the id of the copy. */
  keepDownloaded(name: string, work: Work): string;
  readonly copies: RecoveryCopies;
}

const causeOf = (error: unknown): string =>
  error instanceof DOMException && error.name === 'QuotaExceededError'
    ? 'this browser’s storage is full'
    : 'this browser blocks storage';

/** Tells the plans apart that one address has carried, as it does under `stepscope serve`. */
function fingerprint(text: string): number {
  let hash = 0;
  for (let place = 0; place < text.length; place++) hash = (Math.imul(hash, 31) + text.charCodeAt(place)) | 0;
  return hash;
}

const asCopy = (copy: FoundCopy): Copy => ({ ...copy, handle: copy.kind === 'downloaded' ? copy.id : null });

const promised = <Value>(task: () => Value): Promise<Value> => Promise.resolve().then(task);

/** Each load of the page writes under an id of its own, so that no tab can overwrite another's work. */
export function createTabRecovery(opened: OpenedFile | null, report: (message: string) => void): TabRecovery {
  const ownId = store.newId();
  const carried = fingerprint(opened?.text ?? '');
  const downloads = new Map<string, string>();
  /** The copies of open tabs. A duplicated tab starts from one, and leaves it in place. */
  let inUse = new Set<string | undefined>();
  let latest: { place: FilePlace; unsaved: UnsavedWork | null } = { place: { name: '', handle: null }, unsaved: null };
  let lastTaken: string | null = null;
  let awaitsEdit = false;

  function write(work: UnsavedWork | null): void {
    if (!work) return unlessBlocked(() => store.remove(ownId), undefined);
    const taken = work.takenFrom === lastTaken || inUse.has(work.takenFrom ?? '') ? null : work.takenFrom;
    const old = taken === null ? null : store.read(taken);
    // There may be no room for both.
    if (taken !== null) store.remove(taken);
    try {
      store.write(ownId, JSON.stringify(toStore('unsaved', latest.place.name, work, Date.now(), carried)));
    } catch (error) {
      if (taken !== null && old !== null) store.write(taken, old);
      throw error;
    }
    lastTaken = work.takenFrom;
    setShown(ownId);
  }

  const autosave = createAutosave(
    write,
    (error) => report(`No recovery copy can be kept: ${causeOf(error)}. Save the plan before you close the page.`),
    globalThis,
  );

  /** Storage can be cleared from outside. False where the work is not stored. */
  function flush(): boolean {
    if (latest.unsaved && unlessBlocked(() => store.read(ownId), null) === null) autosave.set(latest.unsaved);
    return autosave.flush();
  }

  function isSafeToLeave(): boolean {
    if (!flush() || awaitsEdit) return false;
    const { place, unsaved } = latest;
    return unsaved !== null || place.handle === null || unlessBlocked(() => store.ids(), []).includes(place.handle);
  }

  markInUse(ownId);
  addEventListener('beforeunload', (event) => {
    if (!isSafeToLeave()) event.preventDefault();
  });
  addEventListener('storage', ({ newValue }) => newValue ?? flush());
  document.addEventListener('visibilitychange', flush);

  async function findCopies(): Promise<{ all: FoundCopy[]; free: FoundCopy[] }> {
    inUse = (await idsInUse()).add(ownId);
    const all = unlessBlocked(() => copiesIn(store), []);
    return { all, free: all.filter(({ id }) => !inUse.has(id)) };
  }

  return {
    async start() {
      const shown = lastShown();
      const { all, free } = await findCopies();
      const left = free.find(({ kind }) => kind === 'unsaved') ?? free.find(({ kind }) => kind === 'downloaded');
      const copy = shown === '' ? undefined : (all.find(({ id }) => id === shown) ?? left);
      const continuesOpened = copy !== undefined && (copy.file ?? carried) === carried;
      return { opened, recovered: copy ? asCopy(copy) : null, continuesOpened };
    },
    keep(place, unsaved) {
      latest = { place, unsaved };
      awaitsEdit = false;
      autosave.set(unsaved);
      if (unsaved && unsaved.takenFrom !== lastTaken) autosave.flush();
      if (!unsaved) setShown(place.handle ?? '');
    },
    noteEdit: () => {
      awaitsEdit = true;
    },
    keepDownloaded(name, work) {
      // This copy takes the place of the tab's own, and there may be no room for both.
      autosave.set(null);
      try {
        const id = keepSpare(store, toStore('downloaded', name, work, Date.now(), carried));
        const superseded = downloads.get(work.lineage);
        if (superseded) store.remove(superseded);
        downloads.set(work.lineage, id);
        return id;
      } catch (error) {
        report(`Check that ${name} was downloaded. No recovery copy can be kept: ${causeOf(error)}.`);
        return NOT_KEPT;
      }
    },
    copies: {
      list: async () => (await findCopies()).free.map(entryOf),
      read: (id) => promised(() => asCopy(readCopy(store, id))),
      discard: (id) => promised(() => store.remove(id)),
      keepReplaced: (work) =>
        promised(() => keepSpare(store, toStore('replaced', '', work, Date.now()))).catch((cause: unknown) => {
          const warning = 'Undo brings the replaced cluster back only until you leave the page';
          throw new Error(`${warning}: ${causeOf(cause)}.`, { cause });
        }),
    },
  };
}
