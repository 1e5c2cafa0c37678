import { commaList } from '../base/spelling';
import type { PreemptMode } from '../model/scheduling';

const MODES: ReadonlyMap<string, PreemptMode> = new Map([
  ['off', 'off'],
  ['cancel', 'cancel'],
  ['requeue', 'requeue'],
  ['suspend', 'suspend'],
  ['on', 'suspend'],
]);

/** The one word of a `PreemptMode` that says what becomes of a preempted job, if it has one. */
export const preemptModeIn = (text: string | undefined): PreemptMode | null =>
  commaList(text?.toLowerCase()).flatMap((word) => MODES.get(word) ?? [])[0] ?? null;
