import { carriedPlan, pageWith } from '../carried-plan';
import { readDropped } from '../dropped-files';
import type { Host, OpenedFile } from '../host';
import { createAutosave } from '../shared/autosave';
import { planFileName } from '../shared/file-rules';
import { supervise, windowService } from '../shared/supervisor';
import { download, openFiles } from './browser-files';
import { spawnWebThread } from './web-thread';

// Pages opened from disk share one store, and an exported lesson must not open on another page's work.
const RECOVERY_KEY = `stepscope:unsaved:${location.pathname}`;

function recover(): OpenedFile | null {
  try {
    const { name, text } = JSON.parse(localStorage.getItem(RECOVERY_KEY) ?? '{}') as Record<string, unknown>;
    return typeof name === 'string' && typeof text === 'string' ? { name, text, handle: null } : null;
  } catch {
    return null;
  }
}

function keep(work: OpenedFile | null): void {
  if (work) localStorage.setItem(RECOVERY_KEY, JSON.stringify(work));
  else localStorage.removeItem(RECOVERY_KEY);
}

export function createBrowserHost(): Host {
  let report: (message: string) => void = () => undefined;
  const autosave = createAutosave(keep, () =>
    report('This browser has no room for a recovery copy. Save the plan before you close the page.'),
  );
  // Work that is stored comes back on the next visit, so leaving needs a warning only when it is not.
  addEventListener('beforeunload', (event) => {
    if (!autosave.flush()) event.preventDefault();
  });
  document.addEventListener('visibilitychange', () => autosave.flush());

  return {
    kind: 'browser',
    service: windowService(spawnWebThread),
    startWorker: () => supervise(spawnWebThread),
    start: () => Promise.resolve({ opened: carriedPlan(), recovered: recover() }),
    openFiles,
    readDropped: (data) => readDropped(data),
    savePlan(text, place) {
      const name = planFileName(place.name);
      download({ name, data: text });
      return Promise.resolve({ name, handle: null });
    },
    exportFiles(files) {
      files.forEach(download);
      return Promise.resolve(true);
    },
    pageWith,
    setDocument({ name }, unsaved) {
      document.title = `${unsaved === null ? '' : '• '}${name} – Stepscope`;
      autosave.set(unsaved === null ? null : { name, handle: null, text: unsaved });
    },
    setMenu: () => undefined,
    onOpen: () => undefined,
    onProblem: (listener) => (report = listener),
    async copy(text) {
      try {
        await navigator.clipboard.writeText(text);
      } catch (cause) {
        throw new Error('This browser does not let the page copy. Select the text and copy it yourself.', { cause });
      }
    },
  };
}
