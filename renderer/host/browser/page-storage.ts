import type { CopyStore } from '../../../core/app';
import { newId } from '../new-id';

// Pages opened from disk share one store, and an exported lesson must not open on another page's work.
const PAGE = location.pathname;
const PREFIX = `stepscope:copy:${PAGE} `;
const SHOWN_KEY = `stepscope:shown:${PAGE}`;

/** Release 0.1.0 kept one copy for all tabs. */
const SHARED = { id: 'shared', key: `stepscope:unsaved:${PAGE}` };

const keyOf = (id: string): string => (id === SHARED.id ? SHARED.key : PREFIX + id);

/** Each call throws where the browser blocks storage. */
export const pageStore: CopyStore = {
  // A browser gives a site about five million characters.
  spareCharacters: 1e6,
  newId,
  ids: () =>
    Object.keys(localStorage).flatMap((key) => {
      if (key === SHARED.key) return [SHARED.id];
      return key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : [];
    }),
  read: (id) => localStorage.getItem(keyOf(id)),
  write: (id, text) => localStorage.setItem(keyOf(id), text),
  remove: (id) => localStorage.removeItem(keyOf(id)),
};

/** For what a page does unasked. That storage is blocked is said once there is something to lose. */
export function unlessBlocked<Value>(task: () => Value, otherwise: Value): Value {
  try {
    return task();
  } catch {
    return otherwise;
  }
}

/** The copy that this tab showed before it was reloaded or duplicated: empty for none, and null in a new tab. */
export const lastShown = (): string | null => unlessBlocked(() => sessionStorage.getItem(SHOWN_KEY), null);

export const setShown = (id: string): void => unlessBlocked(() => sessionStorage.setItem(SHOWN_KEY, id), undefined);

/** The browser lets a lock go when its tab closes or crashes. A page that is served without TLS has none. */
export function markInUse(id: string): void {
  if (isSecureContext) navigator.locks.request(id, () => new Promise(() => undefined)).catch(() => undefined);
}

export async function idsInUse(): Promise<Set<string | undefined>> {
  const locks = isSecureContext ? await navigator.locks.query().catch(() => null) : null;
  return new Set(locks?.held?.map(({ name }) => name));
}
