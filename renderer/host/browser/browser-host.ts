import { carriedPlan, pageWith } from '../carried-plan';
import { readDropped } from '../dropped-files';
import type { Host } from '../host';
import { planFileName } from '../../../core/app';
import { supervise, windowService } from '../supervisor';
import { download, openFiles } from './browser-files';
import { createTabRecovery } from './tab-recovery';
import { spawnWebThread } from './web-thread';

export function createBrowserHost(): Host {
  let report: (message: string) => void = () => undefined;
  const opened = carriedPlan();
  const recovery = createTabRecovery(opened, (message) => report(message));

  return {
    kind: 'browser',
    service: windowService(spawnWebThread),
    startWorker: () => supervise(spawnWebThread),
    start: () => recovery.start(),
    openFiles,
    readDropped: (data) => readDropped(data),
    savePlan(work, place) {
      const name = planFileName(place.name);
      download({ name, data: work.text });
      return Promise.resolve({ name, handle: recovery.keepDownloaded(name, work) });
    },
    // A download is a new file.
    isSameFile: () => Promise.resolve(false),
    exportFiles(files) {
      files.forEach(download);
      return Promise.resolve(true);
    },
    pageWith,
    setDocument(place, title, unsaved) {
      document.title = `${unsaved === null ? '' : '• '}${place.name || title} – Stepscope`;
      recovery.keep(place, unsaved);
    },
    noteEdit: () => recovery.noteEdit(),
    copies: recovery.copies,
    setMenu: () => undefined,
    onOpen: () => undefined,
    onProblem: (listener) => {
      report = listener;
    },
    async copy(text) {
      try {
        await navigator.clipboard.writeText(text);
      } catch (cause) {
        throw new Error('This browser does not let the page copy. Select the text and copy it yourself.', { cause });
      }
    },
  };
}
