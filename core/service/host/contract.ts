/** Where a plan is kept. Only the host knows the path behind it. */
export interface FilePlace {
  readonly name: string;
  readonly handle: string | null;
}

export interface OpenedFile extends FilePlace {
  readonly text: string;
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

export interface Startup {
  /** The plan that the app was started with, or that an exported page carries. */
  readonly opened: OpenedFile | null;
  /** The work to go on with. */
  readonly recovered: Copy | null;
  /** Whether `recovered` is work on `opened`. */
  readonly continuesOpened: boolean;
}
