import { sameData } from '../../base/data';
import { formatHostlist } from '../../base/hostlist';
import { findPair } from '../../syntax/config/statements';
import { pairsOf, type Values } from '../../syntax/config/text-edits';
import type { GresLine } from '../load/gres-lines';

/** One device on a line of gres.conf, with the values that the line is to have for it. */
export interface Entry {
  readonly files: readonly string[];
  readonly values: Values;
  /** On a line of MPS or shards, the shares on this GPU. */
  readonly shares?: number;
}

interface Stretch extends Omit<Entry, 'files'> {
  readonly devices: (readonly string[])[];
}

/** Without what the line says already, and in one order, so that devices which agree can be told. */
function differences(line: GresLine | null, values: Values): Values {
  const written = (key: string): string | null => pairsOf(line?.statement.pairs ?? [], key).at(-1)?.value ?? null;
  const keys = ['Type', 'Cores', 'Links'].filter((key) => key in values && values[key] !== written(key));
  return Object.fromEntries(keys.map((key) => [key, values[key] ?? null]));
}

function valuesOf(line: GresLine | null, { devices, values, shares }: Stretch): Values {
  const { Type, ...rest } = values;
  const [first = []] = devices;
  const sameFiles = sameData(devices, line?.devices);
  const files =
    first.length > 1
      ? { File: null, MultipleFiles: first.join(',') }
      : { File: formatHostlist(devices.flat()), MultipleFiles: null };
  const count = devices.length * (shares ?? 1);
  const counts = shares !== undefined || findPair(line?.statement.pairs ?? [], 'count') !== undefined;
  const sameCount = sameFiles && (shares === undefined || shares === Math.floor((line?.count ?? 0) / devices.length));
  return {
    ...(Type !== undefined && { Type }),
    ...(!sameFiles && files),
    ...rest,
    ...(counts && !sameCount && { Count: String(count) }),
  };
}

/** The lines that list these devices, as changes to `line`. Neighbours that agree share one; a MIG instance has its own. */
export function linesFor(line: GresLine | null, entries: readonly Entry[]): Values[] {
  const runs: Stretch[] = [];
  for (const { files, shares, values: wanted } of entries) {
    const values = differences(line, wanted);
    const last = runs.at(-1);
    const single = files.length === 1 && last?.devices[0]?.length === 1;
    if (single && last.shares === shares && sameData(last.values, values)) last.devices.push(files);
    else runs.push({ devices: [files], values, shares });
  }
  return runs.map((run) => valuesOf(line, run));
}
