import * as z from 'zod';
import type { Copy, CopyEntry, FilePlace, OpenedFile, Reply, Startup } from '../core/app';

const word = z.string().max(4096);
const place = z.object({ name: word, handle: word.nullable() });
const copyId = z.string().regex(/^[a-z\d]{1,64}$/);
const work = z.object({ title: z.string(), text: z.string(), lineage: word, lesson: z.string().nullable() });
const menuEntry = z.object({
  id: word,
  label: word,
  menu: z.enum(['File', 'Edit', 'View', 'Run', 'Help']),
  group: word,
  keys: word.optional(),
  enabled: z.boolean(),
});

/** All that the page may ask of the main process. No request names a path. */
export const REQUESTS = {
  start: z.object({}),
  call: z.object({ thread: z.int(), method: word, request: z.unknown().optional(), samePlan: z.boolean().optional() }),
  stopThread: z.object({ thread: z.int() }),
  openFiles: z.object({ what: z.enum(['plan', 'files', 'folder']) }),
  savePlan: z.object({ text: z.string(), place }),
  isSameFile: z.object({ one: place, other: place }),
  exportFiles: z.object({
    files: z.array(z.object({ name: word, data: z.union([z.string(), z.instanceof(Uint8Array)]) })).max(1000),
  }),
  setDocument: z.object({
    place,
    title: z.string(),
    unsaved: work.extend({ takenFrom: copyId.nullable() }).nullable(),
  }),
  noteEdit: z.object({ name: z.string() }),
  listCopies: z.object({}),
  readCopy: z.object({ id: copyId }),
  discardCopy: z.object({ id: copyId }),
  keepReplaced: z.object({ work }),
  setMenu: z.object({ entries: z.array(menuEntry).max(500) }),
  copy: z.object({ text: z.string() }),
};

export type RequestName = keyof typeof REQUESTS;
export type Payload<Name extends RequestName> = z.infer<(typeof REQUESTS)[Name]>;

/** `unknown` where the page waits only for success. */
export interface Responses {
  start: Startup;
  call: Reply;
  stopThread: unknown;
  openFiles: OpenedFile[];
  savePlan: FilePlace | null;
  isSameFile: boolean;
  exportFiles: boolean;
  setDocument: unknown;
  noteEdit: unknown;
  listCopies: CopyEntry[];
  readCopy: Copy;
  discardCopy: unknown;
  keepReplaced: unknown;
  setMenu: unknown;
  copy: unknown;
}

export type Handlers = {
  readonly [Name in RequestName]: (payload: Payload<Name>) => Responses[Name] | Promise<Responses[Name]>;
};

/** What the main process tells the page unasked. */
export interface Events {
  command: string;
  open: OpenedFile;
  problem: string;
}

export type Emit = <Name extends keyof Events>(name: Name, value: Events[Name]) => void;

/** `window.stepscope`. */
export interface Bridge {
  request<Name extends RequestName>(name: Name, payload: Payload<Name>): Promise<Reply<Responses[Name]>>;
  /** Null for a file that is not on disk. */
  openDropped(file: File): Promise<Reply<OpenedFile | null>>;
  /** Takes the place of the listener before. What came while there was none is delivered now. */
  listen<Name extends keyof Events>(name: Name, listener: (value: Events[Name]) => void): void;
}
