import type { Service } from '../../core/app';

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

/** A plan as a recovery copy holds it. */
export interface Work {
  readonly title: string;
  readonly text: string;
  /** The same for every copy of one plan, from when it was opened. */
  readonly lineage: string;
  /** The text of the lesson that it started as. */
  readonly lesson: string | null;
}

export interface UnsavedWork extends Work {
  /** The copy that it was recovered from, which goes once this is stored. */
  readonly takenFrom: string | null;
}

export interface CopyEntry {
  readonly id: string;
  /** A page cannot tell whether a download arrived. `replaced` is a plan just before its cluster was replaced. */
  readonly kind: 'unsaved' | 'downloaded' | 'replaced';
  /** Of its file; empty where it has none. */
  readonly name: string;
  readonly title: string;
  readonly lineage: string;
  /** Milliseconds since 1970; 0 where unknown. */
  readonly keptAt: number;
}

export interface Copy extends CopyEntry, Work, FilePlace {}

export interface RecoveryCopies {
  /** Those that no open window is working on, newest first. */
  list(): Promise<CopyEntry[]>;
  read(id: string): Promise<Copy>;
  discard(id: string): Promise<unknown>;
  keepReplaced(work: Work): Promise<unknown>;
}

export interface Startup {
  /** The plan that the app was started with, or that an exported page carries. */
  readonly opened: OpenedFile | null;
  /** The work to go on with. */
  readonly recovered: Copy | null;
  /** Whether `recovered` is work on `opened`. */
  readonly continuesOpened: boolean;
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
  savePlan(work: Work, place: FilePlace): Promise<FilePlace | null>;
  isSameFile(one: FilePlace, other: FilePlace): Promise<boolean>;
  exportFiles(files: readonly ExportedFile[]): Promise<boolean>;
  /** The whole app as one page that opens on this plan. */
  pageWith(planText: string): Promise<string>;
  /** For the title, recovery and the prompt on closing. `unsaved` is null once the plan is saved. */
  setDocument(place: FilePlace, title: string, unsaved: UnsavedWork | null): void;
  /** There is an edit that `setDocument` has yet to bring, so closing must ask. */
  noteEdit(name: string): void;
  readonly copies: RecoveryCopies;
  /** `run` also gets `save` when the user chooses to save on closing; the window closes once the plan is saved. */
  setMenu(entries: readonly MenuEntry[], run: (id: string) => void): void;
  /** A recent file, or one that the system hands over. */
  onOpen(listener: (file: OpenedFile) => void): void;
  /** Trouble that no call is waiting to hear of, such as a failed autosave. */
  onProblem(listener: (message: string) => void): void;
  copy(text: string): Promise<void>;
}
