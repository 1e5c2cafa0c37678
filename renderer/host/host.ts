import type {
  Copy,
  CopyEntry,
  FilePlace,
  MenuEntry,
  OpenedFile,
  Service,
  Startup,
  UnsavedWork,
  Work,
} from '../../core/app';

export type RemoteService = {
  readonly [Method in keyof Service]: (request: Parameters<Service[Method]>[0]) => Promise<ReturnType<Service[Method]>>;
};

/** A worker of its own for long work. Stopping it rejects the calls that are under way. */
export interface SideWorker {
  readonly service: RemoteService;
  stop(): void;
}

export interface ExportedFile {
  readonly name: string;
  readonly data: string | Uint8Array<ArrayBuffer>;
}

export interface RecoveryCopies {
  /** Those that no open window is working on, newest first. */
  list(): Promise<CopyEntry[]>;
  read(id: string): Promise<Copy>;
  discard(id: string): Promise<unknown>;
  keepReplaced(work: Work): Promise<unknown>;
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
