import { getsOwnSignal } from './jobs/preempt';
import type { JobRecord } from './records';
import type { World } from './world';

type Note = (job: JobRecord, world: World) => string | null;

const wasEver = ({ history }: World, { key }: JobRecord, holds: (job: JobRecord) => boolean): boolean =>
  history.get(key)?.some(({ record }) => record.kind === 'job' && holds(record)) ?? false;

const isEnded = ({ preemption }: JobRecord): boolean => preemption !== null && preemption.mode !== 'suspend';

const leavesAtOnce: Note = (job) =>
  isEnded(job)
    ? 'A preempted job is taken to free its nodes at once. Slurm first waits for its programs to exit, for up to KillWait, and for the Epilog.'
    : null;

const startsAfresh: Note = (job) =>
  job.restarts > 0 && isEnded(job)
    ? 'A requeued job is taken to do all its work again: checkpoints are not modelled.'
    : null;

const diesOfSignal: Note = (job, world) => {
  if (!isEnded(job)) return null;
  if (getsOwnSignal(world, job))
    return 'send_user_signal is not modelled: the job runs on until it is preempted, where its --signal may stop its programs.';
  const wasWarned = world.allStepsOf(job).some(({ ending }) => ending === 'preempted');
  return wasWarned
    ? 'Steps are taken to die of the SIGTERM that begins a grace time. One that catches it can run until the GraceTime is over.'
    : null;
};

const takesTurns: Note = (job, world) => {
  const { gang, timeSlice } = world.cluster.settings.scheduling.preempt;
  return gang && wasEver(world, job, ({ suspension }) => suspension?.cause === 'time-slice')
    ? `Time slices are taken to end every ${timeSlice} seconds from the start of the plan, and to cost a job no time.`
    : null;
};

const preemptsPiecemeal: Note = (job, world) =>
  job.components.length > 1 && wasEver(world, job, ({ decisions }) => decisions.at(-1)?.kind === 'preempts')
    ? 'Preemption by a heterogeneous job is modelled in part: where a later component has to preempt, Slurm starts and requeues the earlier ones, and the job may start much later.'
    : null;

/** What is assumed about a job that preempts, is preempted or takes turns. */
export const PREEMPTION_NOTES = [leavesAtOnce, startsAfresh, diesOfSignal, takesTurns, preemptsPiecemeal];
