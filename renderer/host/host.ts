import type { Service } from '../../core';

export type RemoteService = {
  readonly [Method in keyof Service]: (request: Parameters<Service[Method]>[0]) => Promise<ReturnType<Service[Method]>>;
};

/** A worker of its own for long work. Stopping it rejects the calls that are under way. */
export interface SideWorker {
  readonly service: RemoteService;
  stop(): void;
}

/** Where a plan is kept. Only the host knows the path behind it. */
export interface FilePlace {
  readonly name: string;
  readonly handle: string | null;
}

export interface OpenedFile extends FilePlace {
  readonly text: string;
}

export interface ExportedFile {
  readonly name: string;
  readonly data: string | Uint8Array<ArrayBuffer>;
}

export type MenuName = 'File' | 'Edit' | 'View' | 'Run' | 'Help';

export interface MenuEntry {
  readonly id: string;
  readonly label: string;
  readonly menu: MenuName;
  /** Entries of one group stand together, between separators. */
  readonly group: string;
  /** As Electron writes it, such as `CmdOrCtrl+S`. Menus only show it: the page handles the key. */
  readonly keys?: string;
  readonly enabled: boolean;
}

export interface Startup {
  /** The plan that the app was started with, or that an exported page carries. */
  readonly opened: OpenedFile | null;
  /** Unsaved work from a run that did not end cleanly. */
  readonly recovered: OpenedFile | null;
}

/** What differs between the desktop app and the single page. Failures reject with a message fit to show. */
export interface Host {
  readonly kind: 'desktop' | 'browser';
  readonly service: RemoteService;
  startWorker(): SideWorker;
  start(): Promise<Startup>;
  /** Empty where the user cancelled. A folder gives the text files in it, named by their paths within it. */
  openFiles(what: 'plan' | 'files' | 'folder'): Promise<OpenedFile[]>;
  readDropped(data: DataTransfer): Promise<OpenedFile[]>;
  /** Asks where, unless `place.handle` says. Null where the user cancelled. */
  savePlan(text: string, place: FilePlace): Promise<FilePlace | null>;
  exportFiles(files: readonly ExportedFile[]): Promise<boolean>;
  /** The whole app as one page that opens on this plan. */
  pageWith(planText: string): Promise<string>;
  /** For the title, recovery and the prompt on closing. `unsaved` is the plan's text, or null once it is saved. */
  setDocument(place: FilePlace, unsaved: string | null): void;
  /** `run` also gets `save` when the user chooses to save on closing; the window closes once the plan is saved. */
  setMenu(entries: readonly MenuEntry[], run: (id: string) => void): void;
  /** A recent file, or one that the system hands over. */
  onOpen(listener: (file: OpenedFile) => void): void;
  /** Trouble that no call is waiting to hear of, such as a failed autosave. */
  onProblem(listener: (message: string) => void): void;
  copy(text: string): Promise<void>;
}
