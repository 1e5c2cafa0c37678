import type { NodeIndex } from '../../../base/indexes';
import { DAY } from '../../../base/quantities';
import { fail, succeed, type Result } from '../../../base/result';
import type { Partition } from '../../../model/cluster';
import type { ReservationFields } from '../../../model/reservation';
import type { Controller } from '../controller';
import { secondsOf, timeOf } from '../times';
import { ERRORS } from '../../errors';
import { matchesFeatures, parseFeatures } from '../../features';
import { NodeSet } from '../../select/node-set';
import { RESERVATION_ERRORS } from './errors';
import { occurrenceAt, recurrencesOf, type Reservation } from './reservations';

/** A reservation that has no nodes yet. */
type Draft = Omit<Reservation, 'nodes' | 'covers' | 'counted'>;

/** Picks so many of the nodes as Slurm would for a job of one task on each; null where it cannot. */
export type NodePicker = (nodes: NodeSet, count: number, partition: Partition) => readonly NodeIndex[] | null;

/** A time may lie so far in the past. */
const LATENESS = 600;

const mayOverlap = ({ flags }: Pick<Reservation, 'flags'>): boolean =>
  flags.includes('maint') || flags.includes('overlap');

/** Recurring reservations repeat within a week. */
function meet(now: number, a: Reservation, b: Reservation): boolean {
  const from = Math.max(now, a.start, b.start);
  for (let time = now; time <= from + 8 * DAY;) {
    const [one, other] = [occurrenceAt(a, time), occurrenceAt(b, time)];
    if (!one || !other) return false;
    if (one.start < other.end && other.start < one.end) return true;
    time = Math.max(time, Math.min(one.end, other.end)) + 1;
  }
  return false;
}

const rivalsOf = ({ reservations, now }: Controller, own: Reservation): Reservation[] =>
  reservations.all.filter((other) => other.name !== own.name && meet(now, own, other));

/** The nodes on which jobs, other than the reservation's own, may still be running then. */
function busyAt({ running }: Controller, { name }: Draft, time: number): (readonly NodeIndex[])[] {
  return running.inOrder
    .filter(({ end, admitted }) => end > time && admitted.request.reservation !== name)
    .sort((a, b) => a.id - b.id)
    .map(({ nodes }) => nodes);
}

function onNamedNodes(
  controller: Controller,
  draft: Draft,
  named: readonly string[] | 'all',
): Result<Reservation, string> {
  const { cluster, now } = controller;
  const covers = named !== 'all' ? null : ((draft.flags.includes('part_nodes') ? draft.partition : null) ?? 'cluster');
  if (named !== 'all' && !named.every((name) => cluster.nodesByName.has(name))) return fail(ERRORS.nodeName);
  const names = new Set(named === 'all' ? [] : named);
  const chosen = cluster.nodes.filter(({ name }) => covers === 'cluster' || names.has(name)).map(({ index }) => index);
  const nodes = new NodeSet(cluster, covers && covers !== 'cluster' ? covers.nodes : chosen);
  const made: Reservation = { ...draft, nodes, covers, counted: null };
  const clashes = (other: Reservation): boolean => !mayOverlap(other) && nodes.overlaps(other.nodes);
  // Slurm adds the present time twice to a new reservation that floats, and so finds nothing in its way.
  const isChecked = !mayOverlap(made) && !made.flags.includes('time_float');
  if (isChecked && rivalsOf(controller, made).some(clashes)) return fail(RESERVATION_ERRORS.overlap);
  const busy = draft.flags.includes('ignore_jobs')
    ? []
    : busyAt(controller, draft, occurrenceAt(made, now)?.start ?? now);
  return busy.flat().some((node) => nodes.has(node)) ? fail(ERRORS.busy) : succeed(made);
}

/**
 * Nodes of the partition that are in service and in no other reservation, and whose jobs will have ended. With
 * `IGNORE_JOBS` it makes up the count from the nodes of one running job after another, and takes the lowest.
 */
function onAnyNodes(
  controller: Controller,
  draft: Draft,
  { nodeCount: count, features }: Pick<ReservationFields, 'nodeCount' | 'features'>,
  pick: NodePicker,
  own?: NodeSet,
): Result<Reservation, string> {
  const { cluster, partitions, pool, now } = controller;
  const partition = draft.partition ?? cluster.partitions.find(({ isDefault }) => isDefault);
  if (count === null) return fail(ERRORS.nodeName);
  if (!partition) return fail(ERRORS.noDefaultPartition);
  const expression = features === null ? null : parseFeatures(features);
  if (features !== null && !expression) return fail(ERRORS.feature);
  const usable = partitions
    .nodesOf(partition)
    .inService(pool.states)
    .filter((node) => !own?.has(node))
    .filter((node) => !expression || matchesFeatures(expression, pool.loadOn(node).type.features));
  const made: Reservation = { ...draft, partition, nodes: usable, covers: null, counted: { features } };
  const unreserved = rivalsOf(controller, made).reduce((left, { nodes }) => left.without(nodes), usable);
  const jobs = busyAt(controller, draft, (occurrenceAt(made, now)?.start ?? now) - 1);
  const ignoresJobs = draft.flags.includes('ignore_jobs');
  const takesLowest = ignoresJobs && cluster.settings.rules.reservationPicksAsAtItsStart;
  for (const nodes of mayOverlap(draft) ? [unreserved, usable] : [unreserved]) {
    for (let ignored = 0; ignored <= (ignoresJobs ? jobs.length : 0); ignored++) {
      const tolerated = new Set(jobs.slice(0, ignored).flat());
      const busy = new Set(jobs.flat());
      const free = nodes.filter((node) => tolerated.has(node) || !busy.has(node));
      const picked =
        free.size < count ? null : takesLowest ? free.members.slice(0, count) : pick(free, count, partition);
      if (picked) return succeed({ ...made, nodes: nodes.only(picked) });
    }
  }
  return fail(ERRORS.busy);
}

/**
 * Unless it is `STATIC_ALLOC` or for maintenance, a reservation for a count of nodes finds others for as many as it can of
 * those that are down or drained. It keeps the lowest of the rest.
 */
export function withNodesReplaced(controller: Controller, reservation: Reservation, pick: NodePicker): Reservation {
  const { nodes, counted, flags } = reservation;
  if (!counted || flags.includes('static_alloc') || flags.includes('maint')) return reservation;
  if (!occurrenceAt(reservation, controller.now)) return reservation;
  const working = nodes.inService(controller.pool.states);
  const lost = nodes.without(working).members;
  for (let nodeCount = lost.length; nodeCount > 0; nodeCount--) {
    const found = onAnyNodes(controller, reservation, { ...counted, nodeCount }, pick, nodes);
    if (!found.ok) continue;
    const all = [...working.members, ...lost.slice(0, lost.length - nodeCount), ...found.value.nodes.members];
    return { ...reservation, nodes: nodes.only(all.sort((a, b) => a - b)) };
  }
  return reservation;
}

function timesOf(
  fields: ReservationFields,
  now: number,
  before?: Reservation,
): Pick<Reservation, 'start' | 'end'> | null {
  const start = fields.start ? timeOf(fields.start, now) : (before?.start ?? now);
  const length = fields.duration === null ? null : secondsOf(fields.duration);
  const end = fields.end ? timeOf(fields.end, now) : start + (length ?? (before ? before.end - before.start : -1));
  const isLate = (fields.start && start < now - LATENESS) || end < now - LATENESS;
  return isLate || end < start ? null : { start, end };
}

/** `scontrol create reservation`, or `scontrol update` of one that stands as `before`. The problem is Slurm's error. */
export function makeReservation(
  controller: Controller,
  fields: ReservationFields,
  pick: NodePicker,
  before?: Reservation,
): Result<Reservation, string> {
  const { cluster, reservations, now } = controller;
  const times = timesOf(fields, now, before);
  if (!times) return fail(RESERVATION_ERRORS.early);
  const named = cluster.partitions.find(({ name }) => name === fields.partition);
  if (fields.partition !== null && !named) return fail(ERRORS.partitionName);
  const users = fields.users ?? before?.users ?? [];
  const accounts = fields.accounts ?? before?.accounts ?? [];
  const [firstAdmitted] = [...accounts, ...users];
  if (firstAdmitted === undefined) return fail(RESERVATION_ERRORS.forNobody);
  const name = fields.name ?? `${firstAdmitted.replace(/^-/, '')}_${reservations.made + 1}`;
  if (!before && reservations.named(name, now)) return fail(RESERVATION_ERRORS.duplicate);
  const flags = [...new Set([...(before?.flags ?? []), ...(fields.flags ?? [])])];
  const floats = flags.includes('time_float');
  if (recurrencesOf({ flags }).length > (floats ? 0 : 1)) return fail(ERRORS.unsupported);
  const shift = floats ? now : 0;
  const partition = named ?? before?.partition ?? null;
  const draft = { name, start: times.start - shift, end: times.end - shift, partition, users, accounts, flags };
  if (fields.nodes !== null) return onNamedNodes(controller, draft, fields.nodes);
  if (!before || fields.nodeCount !== null) return onAnyNodes(controller, draft, fields, pick);
  const kept = before.nodes.members.map((node) => cluster.nodes[node]?.name ?? '');
  const made = onNamedNodes(controller, draft, before.covers ? 'all' : kept);
  return made.ok ? succeed({ ...made.value, counted: before.counted }) : made;
}
