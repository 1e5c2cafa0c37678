import * as Bits from '../../../base/bitmap';
import { at, cached, filled, sum, sumBy } from '../../../base/lists';
import { fail, succeed, type Failure } from '../../../base/result';
import { counted } from '../../../base/units';
import type { LaunchHost } from '../launch';
import { notModelled, refuses, type Obstacle, type Reading } from '../outcomes';
import type { Asked } from './asked';
import { excess, type MpiCommand, type PlacedRank } from './mpi-command';
import { mapRanksOn, type MappedRank } from './map-ranks';
import { isAbove, partsOf, within, type Level } from './parts';
import { mappedLevel, mapsByPart, settle, type Policy } from './policy';
import { inRankOrder } from './rank-order';
import type { Release } from './releases';
import { inOrder, inTurn } from './share-out';

/** Works out something once for all the nodes that are alike. */
function perNode<Value>(find: (host: LaunchHost, count: number) => Value): (host: LaunchHost, count?: number) => Value {
  const known = new Map<string, Value>();
  return (host, count = 0) =>
    cached(known, `${host.node.type.index} ${host.cpus.toString(32)} ${count}`, () => find(host, count));
}

/** Whether the job's cgroup leaves some node without any CPU of one of its parts. */
function hidesParts(hosts: readonly LaunchHost[], level: Level): boolean {
  const hides = perNode((host) => {
    const whole = { ...host, cpus: Bits.of(host.node.type.hardware.osCpus) };
    return partsOf(host, level).length < partsOf(whole, level).length;
  });
  return hosts.some((host) => hides(host));
}

const noSlots = (ranks: number, slots: number, where: string): string =>
  `There are not enough slots: ${counted(ranks, 'rank')}, and ${where} ${counted(slots, 'slot')}, one for each task that the job asks for. Ask for more tasks with --ntasks or --ntasks-per-node.`;

function noCpus(host: LaunchHost, ranks: number, { cpusPerRank, cpu, bindTo }: Policy): string {
  const cpus = counted(partsOf(host, cpu).length, cpu === 'core' ? 'core' : 'hardware thread');
  const each = cpusPerRank === null ? `to a ${bindTo} each` : `with PE=${cpusPerRank}`;
  const threads = cpu === 'core' && host.node.type.threadsPerCore > 1;
  const advice = threads ? ' Slurm counts hardware threads, and Open MPI does so only with --use-hwthread-cpus.' : '';
  return `It cannot bind ${counted(ranks, 'rank')} ${each} on ${host.node.name}, where it finds ${cpus}.${advice}`;
}

/** How many ranks each node gets by ppr:N:PART, which has `room` for so many. */
function countsByPattern(
  { hosts }: MpiCommand,
  ranks: number,
  room: readonly number[],
  policy: Policy,
): Reading<number[]> {
  if (ranks > sum(room))
    return refuses(
      `-np ${ranks} is more than the ${sum(room)} that ${policy.perPart} for each ${policy.mapBy} come to.`,
    );
  const capped = hosts.map(({ slots }, place) => Math.min(slots, at(room, place)));
  const keepsToSlots = policy.release.bindsAsItMaps && !policy.oversubscribe && ranks <= sum(capped);
  const counts = inOrder(ranks, keepsToSlots ? capped : room);
  const short = hosts.findIndex(({ slots }, place) => at(counts, place) > slots);
  if (short < 0 || policy.oversubscribe) return succeed(counts);
  const { node, slots } = at(hosts, short);
  return refuses(noSlots(at(counts, short), slots, `${node.name} has`));
}

/** How many ranks each node gets by its slots. What is beyond them is spread evenly. */
function countsBySlots(job: MpiCommand, ranks: number, policy: Policy): Reading<number[]> {
  const { hosts, launcher } = job;
  const { release, mapBy, oversubscribe, span } = policy;
  const slots = hosts.map((host) => host.slots);
  const beyond = ranks - sum(slots);
  if (beyond > 0 && !oversubscribe) return refuses(noSlots(ranks, sum(slots), 'the job has'));
  if (oversubscribe && release.bindsAsItMaps && hosts.length > 1)
    return notModelled(`${launcher} --oversubscribe on several nodes with ${release.name}`);
  const isLargePart = mapsByPart(policy) && isAbove(mappedLevel(policy), 'core');
  // Open MPI 5 then spends turns on parts that it cannot use, and moves on to the next node early.
  if (release.bindsAsItMaps && beyond < 0 && hosts.length > 1 && isLargePart && hidesParts(hosts, mappedLevel(policy)))
    return notModelled(`${launcher} mapping fewer ranks than slots by ${mapBy}, in a job that has no core of some,`);
  if (beyond > 0) {
    const extra = inTurn(beyond, filled(hosts.length, beyond));
    return succeed(slots.map((own, place) => own + at(extra, place)));
  }
  const mappedRanks = perNode((host, most) => mapRanksOn(host, most, policy).length);
  const bindable = release.bindsAsItMaps ? hosts.map((host) => mappedRanks(host, host.slots)) : slots;
  if (job.ranks === null && policy.cpusPerRank !== null && sum(bindable) > 0) return succeed(bindable);
  // Where they cannot all be bound, the first node that is short says why.
  const room = sum(bindable) < ranks ? slots : bindable;
  if (mapBy === 'node') {
    const counts = inTurn(ranks, room);
    const isEven = counts.every((count) => Math.abs(count - at(counts, 0)) <= 1);
    return isEven || !release.bindsAsItMaps
      ? succeed(counts)
      : notModelled(`${launcher} --map-by node on nodes with unlike slots`);
  }
  if (!span || !mapsByPart(policy)) return succeed(inOrder(ranks, room));
  const parts = perNode((host) => partsOf(host, mappedLevel(policy)).length);
  return succeed(
    inTurn(
      ranks,
      room,
      hosts.map((host) => parts(host)),
    ),
  );
}

function bindAll({ hosts, launcher }: MpiCommand, counts: readonly number[], policy: Policy): Reading<MappedRank[][]> {
  const { release, isBoundByDefault, cpusPerRank, overload } = policy;
  const bound = perNode((host, count) => mapRanksOn(host, count, policy));
  const unbound = perNode((host, count) => mapRanksOn(host, count, { ...policy, bindTo: 'none' }));
  const mayLeaveUnbound = isBoundByDefault && cpusPerRank === null && !release.bindsAsItMaps;
  const isOversubscribed = hosts.some(({ slots }, place) => at(counts, place) > slots);
  const mappedRanks = hosts.map((host, place) => {
    const count = at(counts, place);
    const own = bound(host, count);
    return mayLeaveUnbound && (isOversubscribed || own.length < count) ? unbound(host, count) : own;
  });
  const short = mappedRanks.findIndex(({ length }, place) => length < at(counts, place));
  if (short < 0) return succeed(mappedRanks);

  if (overload || policy.oversubscribe) return notModelled(`${launcher} binding more ranks than there are CPUs`);
  const cause = noCpus(at(hosts, short), at(counts, short), policy);
  if (!isBoundByDefault || cpusPerRank !== null) return refuses(cause);
  return fail({
    unknown: `Some releases of ${release.name} refuse this ${launcher} and others leave ranks unbound, so none are shown. ${cause}`,
  });
}

/** Open MPI 5 tests ppr:N:PART against all the parts of a node, even those outside the job's cgroup. */
function objectionToPattern(
  { hosts, launcher }: MpiCommand,
  perPart: number,
  policy: Policy,
): Failure<Obstacle> | null {
  const { mapBy, cpusPerRank, oversubscribe, isBoundByDefault } = policy;
  const pattern = `${launcher} with ${perPart} for each ${mapBy}`;
  if (hidesParts(hosts, mappedLevel(policy))) return notModelled(`${pattern}, in a job that has no core of some,`);
  // A whole node need only have a CPU for each, as -np may start fewer.
  const tested = mapBy === 'node' ? { ...policy, cpusPerRank: null } : policy;
  if (oversubscribe || mapRanksOn(at(hosts, 0), perPart, tested).length === perPart) return null;
  if (isBoundByDefault && cpusPerRank === null) return notModelled(`${pattern}, which has fewer CPUs,`);
  return refuses(
    `One ${mapBy} has too few CPUs to bind ${counted(perPart, 'rank')}${cpusPerRank ? ` with PE=${cpusPerRank}` : ''}.`,
  );
}

/** What stands in the way of a policy on this hardware, before any rank is mapped. */
function objection(job: MpiCommand, policy: Policy): Failure<Obstacle> | null {
  const { hosts, launcher, programs } = job;
  const { release, perPart, cpusPerRank, mapBy, bindTo, cpu } = policy;
  const first = at(hosts, 0);
  const level = mappedLevel(policy);
  if (bindTo === 'hwthread' && cpu === 'core' && hosts.some(({ node }) => node.type.threadsPerCore > 1))
    return notModelled(`${launcher} --bind-to hwthread without --use-hwthread-cpus`);
  // Open MPI 5 starts at the first part again for each program.
  if (programs > 1 && (perPart !== null || (release.bindsAsItMaps && mapsByPart(policy) && isAbove(level, 'core'))))
    return notModelled(`${launcher} with several programs, mapped by ${mapBy},`);
  if (perPart !== null) return release.bindsAsItMaps ? objectionToPattern(job, perPart, policy) : null;
  const size = within(partsOf(first, cpu), at(partsOf(first, level), 0)).length;
  if (cpusPerRank === null || !mapsByPart(policy) || size >= cpusPerRank) return null;
  return refuses(`PE=${cpusPerRank} is more than one ${mapBy} holds. Use --map-by slot:PE=${cpusPerRank}.`);
}

/** Where one release of Open MPI puts each rank, by rank. */
export function placeRanks(job: MpiCommand, asked: Asked, release: Release): Reading<PlacedRank[]> {
  const { hosts } = job;
  const { perPart, mapBy } = asked;
  const parts = perNode((host) => partsOf(host, mappedLevel({ mapBy: mapBy ?? 'slot' })).length);
  const room = perPart === null ? null : hosts.map((host) => perPart * parts(host));
  const ranks = job.ranks ?? (room ? sum(room) : sumBy(hosts, ({ slots }) => slots));
  // Open MPI 4 chooses its defaults before it has counted slots or small parts, as if for very few ranks.
  const isCounted =
    job.ranks !== null || (room !== null && (mapBy === 'node' || mapBy === 'socket')) || release.bindsAsItMaps;
  const settled = settle(asked, release, isCounted ? ranks : 0, job.launcher);
  if (!settled.ok) return settled;
  const policy = settled.value;
  const obstacle = excess(ranks, job) ?? objection(job, policy);
  if (obstacle) return obstacle;
  const counts = room ? countsByPattern(job, ranks, room, policy) : countsBySlots(job, ranks, policy);
  const mappedRanks = counts.ok ? bindAll(job, counts.value, policy) : counts;
  return mappedRanks.ok ? succeed(inRankOrder(mappedRanks.value, hosts, policy)) : mappedRanks;
}
