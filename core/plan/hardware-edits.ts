import { defined, sameData } from '../base/data';
import { unique } from '../base/lists';
import type { HardwareEdit, HardwareFacts } from './plan';

type Hardware = readonly HardwareFacts[];

/** Later entries override earlier ones, so once one is added at the end, so are all that follow it. */
export function hardwareEditsBetween(before: Hardware, after: Hardware): HardwareEdit[] {
  const kept = new Map<number, HardwareFacts>();
  let last = -1;
  for (const entry of after) {
    last = before.findIndex(({ nodes }, place) => place > last && nodes === entry.nodes);
    if (last < 0) break;
    kept.set(last, entry);
  }
  const changes = before.flatMap((from, place) =>
    sameData(from, kept.get(place)) ? [] : [defined({ kind: 'hardware' as const, from, to: kept.get(place) })],
  );
  return [...changes, ...after.slice(kept.size).map((to) => ({ kind: 'hardware' as const, to }))];
}

/** A change to an entry that has gone still says what is true of its nodes. */
export function applyHardwareEdit(hardware: Hardware, { from, to }: HardwareEdit): Hardware {
  const place = hardware.findIndex((entry) => sameData(entry, from));
  return hardware.toSpliced(place < 0 ? hardware.length : place, 1, ...(to ? [to] : []));
}

/** The same edit for hardware that has changed under it: the fields that it leaves alone are the new ones. */
export function carryHardwareEdit(before: Hardware, after: Hardware, edit: HardwareEdit): HardwareEdit {
  const { from, to } = edit;
  if (!from || after.some((entry) => sameData(entry, from))) return edit;
  const changed = after.filter((entry) => !before.some((old) => sameData(old, entry)));
  const now = changed.find(({ nodes }) => nodes === from.nodes) ?? (changed.length === 1 ? changed[0] : undefined);
  if (!now) return edit;
  if (!to) return { kind: 'hardware', from: now };
  const fields = unique([...Object.keys(from), ...Object.keys(to)]) as (keyof HardwareFacts)[];
  const own = fields.filter((field) => !sameData(from[field], to[field])).map((field) => [field, to[field]] as const);
  return { kind: 'hardware', from: now, to: defined({ ...now, ...Object.fromEntries(own) }) };
}
