import * as Bits from '../../../../base/bitmap';
import { at, sum, sumBy, upTo } from '../../../../base/lists';
import { cpusPerCore } from '../../../../model/cluster';
import type { SocketCores } from '../offer/offer';
import type { Shape } from '../../shape';
import type { DevicePicker, Source } from './device-picker';
import type { SocketTasks } from './socket-tasks';

/** One GRES demand on one node whose cores are settled. */
export interface DeviceSite {
  readonly shape: Shape;
  readonly picker: DevicePicker;
  readonly cores: SocketCores;
  readonly tasks: SocketTasks | null;
}

const socketsWith = (counts: readonly number[]): number[] =>
  upTo(counts.length).filter((socket) => at(counts, socket) > 0);
const socketsWithout = (counts: readonly number[]): number[] =>
  upTo(counts.length).filter((socket) => at(counts, socket) === 0);
const coreCounts = ({ cores }: DeviceSite): number[] => cores.map(({ length }) => length);

/** Sockets without any of the job's cores, which enforced binding rules out. */
const farSockets = ({ shape }: DeviceSite, counts: readonly number[]): number[] =>
  shape.enforceBinding ? [] : socketsWithout(counts);

/** First each socket's own quota, then whatever is missing from `fallbacks` in turn. */
function takeByQuota(
  { picker }: DeviceSite,
  wanted: number,
  quotas: readonly number[],
  fallbacks: readonly Source[],
  byLinks?: boolean,
): boolean {
  const missing = (): number => wanted - picker.picked.length;
  quotas.forEach((quota, socket) => picker.take(socket, Math.min(quota, missing()), byLinks));
  for (const source of fallbacks) picker.take(source, missing(), byLinks);
  return missing() <= 0;
}

/** The GPUs that belong with the restricted cores that the job holds come before all others. */
export function takeForRestrictedCores({ shape, picker, cores }: DeviceSite): void {
  const { restricted } = picker.stock;
  if (restricted === null || shape.wholeNodes) return;
  cores.forEach((own, socket) =>
    picker.take(
      socket,
      Math.ceil(own.filter((core) => Bits.has(restricted, core)).length / picker.load.type.restrictedCoresPerGpu),
    ),
  );
}

/** Each socket gives devices in proportion to the job's cores on it. */
export function takePerNode(site: DeviceSite): boolean {
  const {
    stock: { demand },
    picked,
  } = site.picker;
  const counts = coreCounts(site);
  const perCore = (demand.perNode - picked.length) / sum(counts);
  return takeByQuota(
    site,
    demand.perNode,
    counts.map((count) => Math.floor(count * perCore)),
    ['anywhere', ...socketsWith(counts), ...farSockets(site, counts)],
  );
}

export function takePerSocket(site: DeviceSite): boolean {
  const { shape, picker } = site;
  const {
    demand: { perSocket },
    devicesBySocket,
  } = picker.stock;
  const asked = shape.request.socketsPerNode ?? 1;
  const counts = coreCounts(site);
  const held = socketsWith(counts).length;
  let added = 0;
  // Where the job's cores lie on more or fewer sockets than it asked for, Slurm counts the sockets with free devices.
  const used = counts.map((count, socket) => {
    const free = picker.freeAt(socket);
    if (asked === held || Bits.isEmpty(at(devicesBySocket, socket))) return count;
    if (asked < held) return count && free;
    return count || (held + added < asked && free >= perSocket ? ++added : 0);
  });
  const already = upTo(used.length).map(
    (socket) => picker.picked.filter((device) => Bits.has(at(devicesBySocket, socket), device)).length,
  );
  const quotas = used.map((count, socket) => (count > 0 ? Math.max(0, perSocket - at(already, socket)) : 0));
  const sockets = asked < held && socketsWith(used).length < asked ? 0 : socketsWith(used).length;
  return takeByQuota(site, sockets * perSocket, quotas, ['anywhere', ...socketsWith(used), ...farSockets(site, used)]);
}

export function takePerTask(site: DeviceSite, tasks: SocketTasks): boolean {
  const { perTask } = site.picker.stock.demand;
  return takeByQuota(
    site,
    tasks.total * perTask,
    tasks.bySocket.map((count) => count * perTask),
    ['anywhere', ...(site.shape.enforceBinding ? [] : tasks.bySocket.keys())],
  );
}

/** Keeps the best-linked pair's first device, and those with the most links to it. */
function keepBestLinked(picker: DevicePicker, count: number): void {
  const all = picker.picked.toSorted((a, b) => a - b);
  const pairs = all.flatMap((first) =>
    all.filter((second) => second > first).map((second) => ({ first, links: picker.linksBetween(first, second) })),
  );
  const hub = pairs.sort((a, b) => b.links - a.links)[0]?.first;
  if (hub === undefined || all.length <= count) return;
  const weakest = all
    .filter((device) => device !== hub)
    .sort((a, b) => picker.linksBetween(hub, a) - picker.linksBetween(hub, b));
  const dropped = new Set(weakest.slice(0, all.length - count));
  picker.picked = all.filter((device) => !dropped.has(device));
}

/** A node's first helping of GRES asked for the whole job: as much as its cores serve, of `spare` at most. */
export function takeTowardsTotal(site: DeviceSite, spare: number): void {
  const { shape, picker } = site;
  const { demand, total } = picker.stock;
  const counts = coreCounts(site);
  const cpus = sum(counts) * Math.min(cpusPerCore(picker.load.type), shape.request.threadsPerCore ?? Infinity);
  const cpusEach = demand.cpusEach || demand.tasksEach * shape.cpusPerTask;
  const most = Math.min(spare < 0 ? Infinity : spare, total, cpusEach ? Math.floor(cpus / cpusEach) : Infinity);
  const before = picker.picked.length;
  if (before > 0 && most <= before) return;
  // With links to weigh, it takes every device in reach and then drops the worst.
  const wanted = most - before > 1 && picker.linked ? 65_534 : Math.max(1, most - before);
  const perCore = Math.fround(wanted / sum(counts));
  takeByQuota(
    site,
    before + wanted,
    counts.map((count) => Math.floor(Math.fround(count * perCore))),
    ['anywhere', ...socketsWith(counts)],
    false,
  );
  for (const socket of farSockets(site, counts)) picker.take(socket, before + 1 - picker.picked.length, false);
  if (picker.linked) keepBestLinked(picker, most);
}

/** What the first helpings left missing comes from any socket. */
export function takeRemainder({ picker, cores }: DeviceSite, missing: number): number {
  if (picker.linked) picker.restartLinks();
  let left = missing;
  for (const source of [...cores.keys(), 'anywhere' as const]) left -= picker.take(source, left);
  return left;
}

/** Shares come from one GPU, beside the job's cores if possible, unless the site lets a job span several. */
export function takeShared(site: DeviceSite): boolean {
  const { shape, picker, tasks } = site;
  const { perNode, perTask } = picker.stock.demand;
  const { multipleSharingGres, leastLoadedSharedGres: leastLoaded } = shape.settings.select;
  const sources = (counts: readonly number[]): Source[] => [
    ...socketsWith(counts),
    'anywhere',
    ...farSockets(site, counts),
  ];
  const oneGpu = { oneGpu: true, freshGpu: false, leastLoaded };
  if (perNode) {
    const missing = picker.takeShares(sources(coreCounts(site)), perNode, oneGpu);
    return (
      missing === 0 ||
      (multipleSharingGres && picker.takeShares(sources(coreCounts(site)), missing, { ...oneGpu, oneGpu: false }) === 0)
    );
  }
  if (!perTask || !tasks) return false;
  if (!multipleSharingGres) return picker.takeShares(sources(tasks.bySocket), perTask * tasks.total, oneGpu) === 0;
  const rules = { ...oneGpu, freshGpu: shape.request.gresFlags.includes('one-task-per-sharing') };
  let left = tasks.total;
  tasks.bySocket.forEach((count, socket) => {
    const from = sources(tasks.bySocket.map((_, other) => (other === socket ? 1 : 0)));
    for (let served = 0; served < count && left > 0 && picker.takeShares(from, perTask, rules) === 0; served++) left--;
  });
  return left === 0;
}

/** For a GRES without topology only the count is settled here. */
export function countWithoutTopology(site: DeviceSite, free: number, spare: number): number {
  const { perNode, perSocket, perTask } = site.picker.stock.demand;
  return (
    perNode ||
    perSocket * sumBy(site.cores, ({ length }) => Math.min(1, length)) ||
    perTask * (site.tasks?.total ?? 0) ||
    Math.min(free, spare < 0 ? Infinity : spare)
  );
}
