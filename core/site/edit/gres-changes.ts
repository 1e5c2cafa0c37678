import { sameData } from '../../base/data';
import { at, groupBy, sum, sumBy, unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { GresAmount } from '../../model/request';
import { parseGresList, setGresAmounts } from '../../syntax/config/gres-list';
import { findPair } from '../../syntax/config/statements';
import type { Values } from '../../syntax/config/text-edits';
import type { GresLine } from '../load/gres-lines';
import { detectorOfType, type LoadedType } from '../load/nodes';
import { spreadEvenly } from '../load/shared-gres';
import { inSlurmOrder, isForeign, listsDevices, type Device } from './devices';
import { linesFor, type Entry } from './file-runs';
import type { GresChange, Rewrite } from './gres-conf';
import type { Site } from './site';

/** What a node type has of every GRES. */
export interface Holdings {
  readonly devices: readonly Device[];
  readonly counted: readonly GresAmount[];
}

interface Change {
  readonly site: Site;
  readonly loaded: LoadedType;
  readonly before: Holdings;
  readonly after: Holdings;
}

/** What changes for one GRES name. */
interface NameChange {
  readonly name: string;
  /** What `Gres=` is to count; null where that stays. */
  readonly amounts: readonly GresAmount[] | null;
  readonly rewrites: readonly (readonly [GresLine, Rewrite])[];
  readonly added: readonly Values[];
}

const linesOf = ({ site, loaded }: Change, name: string): GresLine[] =>
  loaded.gresLines.filter((line) => line.name === name && !isForeign(site, loaded, line));

const amountsOf = (name: string, parts: readonly Omit<GresAmount, 'name'>[]): GresAmount[] =>
  [...groupBy(parts, ({ type }) => type)]
    .map(([type, alike]) => ({ name, type, count: sumBy(alike, ({ count }) => count) }))
    .filter(({ count }) => count > 0);

const ifChanged = (before: GresAmount[], after: GresAmount[]): GresAmount[] | null =>
  sameData(before, after) ? null : after;

/** `Links=` goes by Slurm's numbers for the devices, so it is written anew when those or the connections change. */
function withLinks({ loaded, before, after }: Change, name: string): Device[] {
  const [old, order] = [inSlurmOrder(loaded, before.devices, name), inSlurmOrder(loaded, after.devices, name)];
  const rowOf = (devices: readonly Device[], { id, links }: Device): string | null =>
    devices.some((device) => device.links !== null)
      ? devices.map((other) => (other.id === id ? -1 : (links?.get(other.id) ?? 0))).join(',')
      : null;
  const table = (devices: readonly Device[]): unknown => devices.map((device) => [device.id, rowOf(devices, device)]);
  const devices = after.devices.filter((device) => device.name === name);
  if (sameData(table(old), table(order)) || [...old, ...order].every(({ links }) => links === null)) return devices;
  return devices.map((device) =>
    device.spare ? device : { ...device, values: { ...device.values, Links: rowOf(order, device) } },
  );
}

function deviceChange(change: Change, name: string): Result<NameChange, string> {
  const { before, after, loaded } = change;
  const devices = withLinks(change, name);
  const unlisted = devices.filter(({ line }) => line === null);
  const detected = name === 'gpu' && detectorOfType(loaded) !== null;
  if (detected && unlisted.some(({ values }) => values.Links))
    return fail('AutoDetect finds these GPUs’ links on the node itself, so gres.conf cannot set them.');
  const isNew = ({ id }: Device): boolean => !before.devices.some((device) => device.id === id);
  // Slurm wants a File for every device or for none, so one that needs a line brings the rest with it.
  const lists = !detected && unlisted.some((device) => isNew(device) || device.values.Cores || device.values.Links);
  const entries = unlisted.map(({ files, values, type }) => ({ files, values: { ...values, Type: type } }));
  const rewrites = linesOf(change, name).flatMap((line): [GresLine, Rewrite][] => {
    if (!listsDevices(line)) return lists || devices.length === 0 ? [[line, []]] : [];
    const listed = devices.filter((device) => device.line === line).map(({ files, values }) => ({ files, values }));
    return [[line, linesFor(line, listed)]];
  });
  const counts = ({ devices: all }: Holdings): GresAmount[] =>
    amountsOf(
      name,
      all
        .filter((device) => device.name === name && !device.spare)
        .sort((a, b) => a.id - b.id)
        .map(({ type }) => ({ type, count: 1 })),
    );
  return succeed({
    name,
    amounts: ifChanged(counts(before), counts(after)),
    rewrites,
    added: lists ? linesFor(null, entries).map((values) => ({ Name: name, ...values })) : [],
  });
}

/** MPS and shards are spread evenly over the GPUs, unless lines with `File=` say how many are on each. */
function sharedChange(change: Change, name: string): NameChange {
  const { before, after, loaded } = change;
  const declared = parseGresList(findPair(loaded.record.pairs, 'gres')?.value ?? '');
  const typed = declared.some((item) => item.name === name && item.type !== null);
  const sharesOf = (gpu: Device): number => gpu.shares.get(name) ?? 0;
  const counts = (gpus: readonly Device[]): GresAmount[] =>
    amountsOf(
      name,
      gpus.map((gpu) => ({ type: typed ? gpu.type : null, count: sharesOf(gpu) })),
    );
  const [old, gpus] = [inSlurmOrder(loaded, before.devices, 'gpu'), inSlurmOrder(loaded, after.devices, 'gpu')];
  const [lines, amounts] = [linesOf(change, name), counts(gpus)];
  const result = { name, amounts: ifChanged(counts(old), amounts), rewrites: [], added: [] };
  const [line] = lines;
  const shares = gpus.map(sharesOf);
  const total = sum(shares);
  const entryOf = (gpu: Device, on: GresLine | undefined): Entry => ({
    files: gpu.files,
    shares: sharesOf(gpu),
    values: {
      ...((typed || on?.type) && { Type: gpu.values.Type === undefined ? (gpu.line?.type ?? gpu.type) : gpu.type }),
      ...(on?.cores && { Cores: gpu.values.Cores === undefined ? (gpu.line?.cores?.value ?? null) : gpu.values.Cores }),
    },
  });
  const untouched = ({ id, files, values, shares: own }: Device, place: number): boolean => {
    const was = old[place];
    return id === was?.id && files === was.files && own.get(name) === was.shares.get(name) && sameData(values, {});
  };
  if (gpus.length === old.length && gpus.every(untouched)) return result;
  if (total === 0) return { ...result, rewrites: lines.map((own) => [own, []]) };

  const shared = gpus.filter((gpu) => sharesOf(gpu) > 0);
  if (lines.some(({ devices }) => devices.length > 0)) {
    const lineOf = ({ id }: Device): GresLine => {
      const files = old.find((was) => was.id === Math.floor(id))?.files;
      return lines.find(({ devices }) => devices.some((own) => sameData(own, files))) ?? at(lines, lines.length - 1);
    };
    const isUncounted = (files: readonly string[]): boolean =>
      ![...old, ...gpus].some((gpu) => sameData(gpu.files, files));
    const entriesOn = (own: GresLine): Entry[] => [
      ...shared.filter((gpu) => lineOf(gpu) === own).map((gpu) => entryOf(gpu, own)),
      ...own.devices
        .filter(isUncounted)
        .map((files) => ({ files, values: {}, shares: Math.floor(own.count / own.devices.length) })),
    ];
    return { ...result, rewrites: lines.map((own) => [own, linesFor(own, entriesOn(own))]) };
  }
  const even = amounts.length === 1 && sameData(shares, spreadEvenly(total, shares));
  const Type = at(amounts, 0).type;
  const values = even
    ? [{ ...(typed && Type !== line?.type && { Type }), ...(result.amounts && { Count: String(total) }) }]
    : linesFor(
        line ?? null,
        shared.map((gpu) => entryOf(gpu, line)),
      );
  if (line) return { ...result, rewrites: [[line, values]] };
  const neededNone = even && old.some((gpu) => sharesOf(gpu) > 0);
  return neededNone ? result : { ...result, added: values.map((own) => ({ Name: name, ...own })) };
}

function countedChange(change: Change, name: string): NameChange {
  const of = ({ counted }: Holdings): GresAmount[] =>
    amountsOf(
      name,
      counted.filter((item) => item.name === name),
    );
  const [old, amounts, lines] = [of(change.before), of(change.after), linesOf(change, name)];
  if (sameData(old, amounts)) return { name, amounts: null, rewrites: [], added: [] };
  const countOf = (items: readonly GresAmount[], { type }: GresLine): number =>
    sumBy(items, (item) => (item.type === null || item.type === type ? item.count : 0));
  const rewrites = lines.flatMap((line): [GresLine, Rewrite][] => {
    const count = countOf(amounts, line);
    return count === countOf(old, line) ? [] : [[line, count > 0 ? [{ Count: String(count) }] : []]];
  });
  const isNew = (item: GresAmount): boolean =>
    !old.some(({ type }) => type === item.type) && lines.every((line) => countOf([item], line) === 0);
  const added = amounts
    .filter(isNew)
    .map(({ type, count }) => ({ Name: name, Type: type, Count: String(count), Flags: 'CountOnly' }));
  return { name, amounts, rewrites, added };
}

/** Turns the difference between what a type had and has into its `Gres=` and its lines of gres.conf. */
export function gresChanges(change: Change): Result<GresChange & { readonly values: Values }, string> {
  const { site, loaded, before, after } = change;
  const devices = [...before.devices, ...after.devices];
  const changes: NameChange[] = [];
  for (const name of unique(devices.map((device) => device.name))) {
    const own = deviceChange(change, name);
    if (!own.ok) return own;
    changes.push(own.value);
  }
  for (const name of unique(devices.flatMap(({ shares }) => [...shares.keys()])))
    changes.push(sharedChange(change, name));
  for (const name of unique([...before.counted, ...after.counted].map((item) => item.name)))
    changes.push(countedChange(change, name));

  const written = findPair(loaded.record.pairs, 'gres')?.value ?? '';
  const gres = changes.reduce(
    (text, { name, amounts }) => (amounts ? setGresAmounts(text, name, amounts) : text),
    written,
  );
  // Nodes that begin to declare a GRES must not take up the lines that were there for other nodes.
  const disowned = loaded.gresLines.filter(
    (line) => isForeign(site, loaded, line) && changes.some(({ name, amounts }) => name === line.name && amounts),
  );
  const values: Values = gres === written ? {} : { Gres: gres || null };
  return succeed({
    values,
    rewrites: new Map([...changes.flatMap(({ rewrites }) => rewrites), ...disowned.map((line) => [line, []] as const)]),
    added: changes.flatMap(({ added }) => added),
  });
}
