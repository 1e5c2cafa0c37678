import { join } from 'node:path';
import { app, clipboard, Menu } from 'electron';
import { messageOf, type FilePlace, type MenuEntry, type OpenedFile, type Startup } from '../core/app';
import { CHANNELS } from './channels';
import { guardClosing } from './close-guard';
import { removeDrafts } from './files/disk';
import { FileDialogs } from './files/file-dialogs';
import { Places } from './files/places';
import { Preferences } from './files/preferences';
import { createRecovery } from './files/recovery';
import { openGateway } from './gateway';
import { menuTemplate } from './menu';
import type { Emit, Payload } from './protocol';
import { APP_URL } from './security';
import type { Threads } from './threads';
import { createWindow } from './window';

/** A page that crashes again this soon would only go on crashing. */
const RELOAD_PAUSE_MS = 10_000;

export interface Planner {
  /** Brings the window forward, on the plan at `path` if there is one. */
  show(path: string | undefined): void;
}

/** Opens the window and answers its requests. */
export function openPlanner(threads: Threads, firstPath: string | undefined): Planner {
  const preferences = new Preferences(join(app.getPath('userData'), 'preferences.json'));
  const window = createWindow(preferences);
  const page = window.webContents;
  const emit: Emit = (name, value) => {
    if (!window.isDestroyed()) page.send(CHANNELS.event, name, value);
  };
  const report = (message: string): void => emit('problem', message);
  const places = new Places();
  const dialogs = new FileDialogs(window, places, preferences);
  const recovery = createRecovery(app.getPath('userData'), places, report);
  const guard = guardClosing(window, {
    save: () => emit('command', 'save'),
    discard: () => recovery.keep({ name: '', handle: null }, null),
  });
  let entries: readonly MenuEntry[] = [];
  let currentPath = firstPath;
  let started = false;
  let lastCrash = 0;

  function read(path: string): Promise<OpenedFile | null> {
    return places.open(path).catch((error: unknown) => {
      report(messageOf(error));
      return null;
    });
  }

  function open(path: string): void {
    void read(path).then((file) => file && emit('open', file));
  }

  function showMenu(): void {
    const { recent } = preferences.current;
    const run = (id: string): void => emit('command', id);
    Menu.setApplicationMenu(Menu.buildFromTemplate(menuTemplate({ entries, recent, run, open, clearRecent })));
  }

  function clearRecent(): void {
    preferences.change({ recent: [] });
    app.clearRecentDocuments();
    showMenu();
  }

  async function start(): Promise<Startup> {
    started = true;
    const opened = currentPath ? await read(currentPath) : null;
    const recovered = recovery.recover(currentPath);
    return {
      opened,
      recovered,
      continuesOpened: opened !== null && recovered !== null && places.isSame(opened, recovered),
    };
  }

  function setDocument({ place, title, unsaved }: Payload<'setDocument'>): void {
    const name = place.name || title;
    currentPath = places.find(place)?.path;
    if (currentPath && preferences.current.recent[0] !== currentPath) {
      preferences.addRecent(currentPath);
      app.addRecentDocument(currentPath);
      showMenu();
    }
    window.setTitle(`${unsaved === null ? '' : '• '}${name} – Stepscope`);
    window.setDocumentEdited(unsaved !== null);
    recovery.keep(place, unsaved);
    guard.setUnsaved(unsaved === null ? null : name);
  }

  async function savePlan({ text, place }: Payload<'savePlan'>): Promise<FilePlace | null> {
    let saved: FilePlace | null = null;
    recovery.flush();
    try {
      saved = await dialogs.savePlan(text, place);
      return saved;
    } finally {
      if (!saved) guard.stayOpen();
    }
  }

  function setMenu(menu: Payload<'setMenu'>): void {
    if (JSON.stringify(menu.entries) === JSON.stringify(entries)) return;
    entries = menu.entries;
    showMenu();
  }

  openGateway(
    page,
    {
      start,
      call: ({ thread, ...call }) => threads.call(thread, call),
      stopThread: ({ thread }) => threads.stop(thread),
      openFiles: ({ what }) => dialogs.open(what),
      savePlan,
      isSameFile: ({ one, other }) => places.isSame(one, other),
      exportFiles: ({ files }) => dialogs.export(files),
      setDocument,
      noteEdit: ({ name }) => guard.setUnsaved(name),
      listCopies: () => recovery.list(),
      readCopy: ({ id }) => recovery.read(id),
      discardCopy: ({ id }) => recovery.discard(id),
      keepReplaced: ({ work }) => recovery.keepReplaced(work),
      setMenu,
      copy: ({ text }) => clipboard.writeText(text),
    },
    (path) => places.open(path),
  );
  page.on('did-navigate', () => threads.stopAll());
  page.on('render-process-gone', () => {
    recovery.flush();
    if (Date.now() - lastCrash < RELOAD_PAUSE_MS) return app.exit(1);
    lastCrash = Date.now();
    setImmediate(() => void window.loadURL(APP_URL));
  });
  app.on('before-quit', () => recovery.flush());
  // Windows logs out without quitting the app.
  window.on('session-end', () => recovery.flush());
  showMenu();
  void window.loadURL(APP_URL);
  for (const folder of [app.getPath('userData'), preferences.current.lastWrittenIn])
    if (folder) void removeDrafts(folder);

  return {
    show(path) {
      if (window.isMinimized()) window.restore();
      window.focus();
      if (path && started) open(path);
      else if (path) currentPath = path;
    },
  };
}
