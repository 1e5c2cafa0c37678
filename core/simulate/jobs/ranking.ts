import { at } from '../../base/lists';
import type { Partition } from '../../model/cluster';
import type { Pending, PendingReason } from '../../model/pending-reason';
import type { PriorityFactors } from '../../model/priority';
import type { AdmittedJob } from '../../slurm/controller/admit-job';
import { firstNamed } from '../../slurm/priority/multifactor';
import type { Rank, RankedTicket } from '../rank';
import type { JobRecord, WorkKey } from '../records';
import type { World } from '../world';

/** A job that has not been accepted yet. */
export interface Newcomer {
  readonly serial: number;
  /** In the partition that it names first. */
  readonly priority: number;
}

/** One that is held takes its place in priority/basic's count only when it is released. */
export function rankNewcomer({ priorities, nextJobId, now }: World, admitted: AdmittedJob): Newcomer {
  const { hold, priority: given } = admitted.request;
  const serial = hold ? 0 : priorities.nextSerial(admitted);
  const ranked = { id: nextJobId, admitted, serial, given, eligibleSince: null, testedCpus: null };
  return { serial, priority: priorities.of(ranked, firstNamed(admitted), now) };
}

const prioritiesOf = ({ priorities, now }: World, rank: Rank, before: readonly number[] = []): number[] =>
  rank.admitted.partitions.map((partition, place) => priorities.of(rank, partition, now, before[place]));

/** Of a job that was just submitted or requeued. Unless limits are enforced, nothing can now move the start of its age. */
function firstRank({ priorities, now }: World, job: JobRecord, admitted: AdmittedJob, serial: number): Rank {
  const freeSince = job.notBefore > now ? job.notBefore : null;
  const starts = { 'from-submission': job.queuedAt ?? now, 'from-eligibility': freeSince, 'while-eligible': null };
  const eligibleSince = starts[priorities.ageCounts];
  const given = admitted.request.priority;
  return {
    id: job.id,
    admitted,
    serial,
    given,
    eligibleSince,
    testedCpus: null,
    freeSince,
    isAccruing: eligibleSince !== null,
  };
}

/** A job that is updated keeps its serial. One that is released has a new one, and loses its `--priority`. */
function laterRank({ priorities }: World, rank: Rank, admitted: AdmittedJob, serial?: number): Rank {
  if (serial === undefined) return { ...rank, admitted };
  return {
    ...rank,
    admitted,
    given: null,
    serial: rank.given === null ? serial : priorities.nextSerial(admitted, null),
  };
}

/** The job's place in the queue, with its priority worked out afresh. Without a `serial` it keeps the one that it has. */
export function ticketFor(world: World, job: JobRecord, admitted: AdmittedJob, serial?: number): RankedTicket {
  const { key, id, array, clock, components } = job;
  const known = world.ranks.get(key);
  const rank = known ? laterRank(world, known, admitted, serial) : firstRank(world, job, admitted, serial ?? 0);
  world.ranks.set(key, rank);
  return {
    key,
    id: array?.job ?? id,
    task: array?.index ?? null,
    submitted: job.queuedAt ?? clock.submitted,
    admitted,
    priorities: prioritiesOf(world, rank),
    isComponent: components.length > 1,
    components,
    rank,
    rankedAt: world.now,
  };
}

/** A job that waits for one of these keeps the `EligibleTime` that it has. */
const MERE_DELAYS = new Set<PendingReason | null>(['BeginTime', 'Reservation']);

/** An `EligibleTime` that has come is wiped out. Where limits are enforced the job's age goes too, but not for its array's limit. */
function setBack({ priorities, now }: World, rank: Rank, { reason }: Pending): Rank {
  if (rank.freeSince === null || rank.freeSince > now || MERE_DELAYS.has(reason)) return rank;
  if (priorities.ageCounts !== 'while-eligible' || reason === 'JobArrayTaskLimit') return { ...rank, freeSince: null };
  priorities.stopsAccruing(rank.id);
  return { ...rank, freeSince: null, eligibleSince: null, isAccruing: false };
}

function setFree(world: World, key: WorkKey, rank: Rank): Rank {
  if (rank.isAccruing && rank.freeSince !== null) return rank;
  const { priorities, now } = world;
  const { id, admitted, serial, given, testedCpus } = rank;
  const { order, array } = world.job(key);
  const freeSince = rank.freeSince ?? now;
  const eligibleSince = rank.isAccruing
    ? rank.eligibleSince
    : priorities.startsAccruing({ id, order, array: array?.job ?? null }, admitted, freeSince);
  return { id, admitted, serial, given, eligibleSince, testedCpus, freeSince, isAccruing: true };
}

/** The places under `MaxJobsAccrue` that are open go to the jobs that have waited longest. */
function fillPlaces({ priorities, ranks, jobKeys, now }: World): void {
  for (const id of priorities.newlyAccruing()) {
    const key = jobKeys.get(id) ?? '';
    const rank = ranks.get(key);
    if (rank) ranks.set(key, { ...rank, eligibleSince: now });
  }
}

/** Takes in what a pass has found in the job's way, and gives since when nothing has been. */
export function noteHindrance(world: World, key: WorkKey, hindrance: Pending | null): number {
  const { ranks, now } = world;
  const before = ranks.get(key);
  if (!before) return now;
  const rank = hindrance ? setBack(world, before, hindrance) : setFree(world, key, before);
  if (rank !== before) ranks.set(key, rank);
  fillPlaces(world);
  return rank.freeSince ?? now;
}

/** Slurm keeps an array's waiting tasks as one job, under the array's own id. */
function recordOf({ jobKeys }: World, { key, array, restarts }: JobRecord): WorkKey {
  return (array && restarts === 0 ? jobKeys.get(array.job) : key) ?? key;
}

export function noteTestedCpus(world: World, key: WorkKey, testedCpus: number): void {
  for (const own of new Set([key, recordOf(world, world.job(key))])) {
    const rank = world.ranks.get(own);
    if (rank && rank.testedCpus !== testedCpus) world.ranks.set(own, { ...rank, testedCpus });
  }
}

/**
 * The CPUs that stand for a job's size once the scheduler has seen it: those last found for it or for a task of its array,
 * or else its least, as its partition's memory limit raises them.
 */
function sizedRank(world: World, key: WorkKey, rank: Rank): Rank {
  const job = world.job(key);
  const { admitted } = rank;
  const firstTask = job.array && job.restarts === 0 ? world.jobWithId(job.array.job + 1) : null;
  const testedCpus =
    world.ranks.get(recordOf(world, job))?.testedCpus ??
    rank.testedCpus ??
    (firstTask?.array?.job === job.array?.job ? firstTask?.allocation?.cpus : null) ??
    world.partitions.jobIn(admitted, at(admitted.partitions, admitted.partitions.length - 1)).shape.minCpus;
  return testedCpus === rank.testedCpus ? rank : { ...rank, testedCpus };
}

/** One pass of the decay thread. */
export function recalculatePriorities(world: World): void {
  const { priorities, policy, scheduler, ranks, cluster, now } = world;
  policy.decay(now);
  if (!priorities.changesWithTime) return;
  priorities.recalculate(now);
  const countsSize = cluster.settings.scheduling.priority.weights.jobSize > 0;
  scheduler.queue.reorder((ticket) => {
    const latest = ranks.get(ticket.key) ?? ticket.rank;
    const rank = countsSize ? sizedRank(world, ticket.key, latest) : latest;
    return { ...ticket, rank, rankedAt: now, priorities: prioritiesOf(world, rank, ticket.priorities) };
  });
}

/** What `sprio` shows of a pending job in one of its partitions. */
export function priorityFactorsOf(world: World, key: WorkKey, partition: Partition): PriorityFactors | null {
  const ticket = world.scheduler.queue.ticketOf(key);
  return ticket ? world.priorities.factors(ticket.rank, partition, ticket.rankedAt) : null;
}

/** `sprio` leaves out a job that is held, and without `ACCRUE_ALWAYS` one that is not yet eligible. Under priority/basic it lists none. */
export function isInSprio({ ranks, priorities, cluster, now }: World, { key, held }: JobRecord): boolean {
  const rank = ranks.get(key);
  if (!rank || held || cluster.settings.scheduling.priority.plugin === 'basic') return false;
  return priorities.ageCounts === 'from-submission' || (rank.freeSince ?? Infinity) <= now;
}
