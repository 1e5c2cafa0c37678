import type { Controller } from '../controller/controller';
import type { FeatureChoice, JobInPartition } from '../controller/job-in-partition';
import type { NotPlaced } from '../controller/test-job';
import type { JobTrial } from '../controller/try-job';
import { NodeSet } from '../select/node-set';
import type { JobTable, PendingJob } from './job-table';
import type { Turn } from './queue-order';

// What the main scheduler and backfill do alike with a job's turn.

export const choicesIn = ({ prefers }: Turn, job: JobInPartition): readonly FeatureChoice[] =>
  prefers ? job.preferred : job.constrained;

export function trialOf(
  turn: Turn,
  job: JobInPartition,
  minutes: number,
  promised: readonly NodeSet[],
  testedCpus: number | null = null,
): JobTrial {
  const { admitted, priority, reservation, isMagnetic } = turn;
  return {
    admitted,
    job,
    priority,
    reservation,
    isMagnetic,
    minutes,
    promised,
    testedCpus,
    choices: choicesIn(turn, job),
  };
}

/** `bf_min_prio_reserve`, `MinPrioThreshold` and `bf_min_age_reserve`: no nodes are kept for a job below these. */
export function mayReserve({ cluster, policy, now }: Controller, turn: Turn, { eligibleSince }: PendingJob): boolean {
  const { minAgeReserve, minPriorityReserve } = cluster.settings.scheduling.backfill;
  const least = policy.leastPriorityToReserve(turn.admitted, turn.partition) || minPriorityReserve;
  return turn.priority >= least && now - eligibleSince >= minAgeReserve;
}

/** What is left of a try in which the job did not start. If it has preempted, gives the nodes of the jobs that are now ending. */
export function followUp(
  { cluster, running }: Controller,
  jobs: JobTable,
  key: string,
  verdict: NotPlaced,
): NodeSet | null {
  const { victims, testedCpus } = verdict;
  if (testedCpus !== undefined) jobs.noteTestedCpus(key, testedCpus);
  if (!victims || !jobs.preempt(key, victims)) return null;
  const nodes = new Set(victims.filter(({ id }) => !running.get(id)).flatMap((victim) => victim.nodes));
  return new NodeSet(
    cluster,
    [...nodes].sort((a, b) => a - b),
  );
}

/** Slurm keeps an array's waiting tasks as one job, so once one has failed in some way the rest are not tried in it. */
export const arrayKeyOf = ({ ticket, place }: Turn): string | null =>
  ticket.task === null ? null : `${ticket.id} ${place}`;

/** Names the job record that Slurm has for the turn's job. */
export const recordKeyOf = ({ ticket: { key, id, task, submitted } }: Turn): string =>
  task === null ? key : `${id} at ${submitted}`;
