import type { Partition } from '../../model/cluster';
import type { Pending } from '../../model/pending-reason';
import type { PriorityFactors } from '../../model/priority';
import type { AdmittedJob } from '../../slurm/controller/admit-job';
import type { Rank, RankedTicket } from '../rank';
import type { JobRecord, WorkKey } from '../records';
import type { World } from '../world';

/** A job that has not been accepted yet. */
export interface Newcomer {
  readonly serial: number;
  /** In the partition that it names first. */
  readonly priority: number;
}

export function rankNewcomer({ priorities, nextJobId, now }: World, admitted: AdmittedJob): Newcomer {
  const { request, partitions } = admitted;
  const serial = priorities.nextSerial(admitted);
  const first = partitions.find(({ name }) => name === request.partitions[0]) ?? partitions[0];
  const ranked = { id: nextJobId, admitted, serial, eligibleSince: null, testedCpus: null };
  return { serial, priority: first ? priorities.of(ranked, first, now) : 0 };
}

const prioritiesOf = ({ priorities, now }: World, rank: Rank, before: readonly number[] = []): number[] =>
  rank.admitted.partitions.map((partition, place) => priorities.of(rank, partition, now, before[place]));

/** The job's place in the queue, with its priority worked out afresh. Without a `serial` it keeps the one that it has. */
export function ticketFor(world: World, job: JobRecord, admitted: AdmittedJob, serial?: number): RankedTicket {
  const { key, id, array, clock, components } = job;
  const known = world.ranks.get(key);
  const rank: Rank = {
    id,
    admitted,
    serial: serial ?? known?.serial ?? 0,
    eligibleSince: known?.eligibleSince ?? null,
    testedCpus: known?.testedCpus ?? null,
    freeSince: known?.freeSince ?? null,
  };
  world.ranks.set(key, rank);
  return {
    key,
    id: array?.job ?? id,
    task: array?.index ?? null,
    submitted: job.queuedAt ?? clock.submitted,
    admitted,
    priorities: prioritiesOf(world, rank),
    isComponent: components.length > 1,
    rank,
    rankedAt: world.now,
  };
}

/** Takes in what a pass has found in the job's way, and gives since when nothing has been. */
export function noteHindrance(world: World, key: WorkKey, hindrance: Pending | null): number {
  const { ranks, priorities, now } = world;
  const rank = ranks.get(key);
  if (!rank) return now;
  const isFree = hindrance === null || hindrance.reason === 'JobArrayTaskLimit';
  if (!isFree || (rank.freeSince !== null && rank.eligibleSince !== null)) return rank.freeSince ?? now;
  const freeSince = rank.freeSince ?? Math.max(world.job(key).notBefore || now, world.job(key).clock.submitted);
  const eligibleSince = priorities.startsAccruing(rank.id, rank.admitted, freeSince, now);
  const { id, admitted, serial, testedCpus } = rank;
  ranks.set(key, { id, admitted, serial, eligibleSince, testedCpus, freeSince });
  return freeSince;
}

export function noteTestedCpus({ ranks }: World, key: WorkKey, testedCpus: number): void {
  const rank = ranks.get(key);
  if (rank && rank.testedCpus !== testedCpus) ranks.set(key, { ...rank, testedCpus });
}

/** One pass of the decay thread. */
export function recalculatePriorities(world: World): void {
  const { priorities, policy, scheduler, ranks, now } = world;
  policy.decay(now);
  if (!priorities.changesWithTime) return;
  priorities.recalculate(now);
  scheduler.queue.reorder((ticket) => {
    const rank = ranks.get(ticket.key) ?? ticket.rank;
    return { ...ticket, rank, rankedAt: now, priorities: prioritiesOf(world, rank, ticket.priorities) };
  });
}

/** What `sprio` shows of a pending job in one of its partitions. */
export function priorityFactorsOf(world: World, key: WorkKey, partition: Partition): PriorityFactors | null {
  const ticket = world.scheduler.queue.ticketOf(key);
  return ticket ? world.priorities.factors(ticket.rank, partition, ticket.rankedAt) : null;
}
