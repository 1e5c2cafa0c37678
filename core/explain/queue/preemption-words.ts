import { groupBy, maxBy } from '../../base/lists';
import { Moment } from '../../simulate/playback';
import type { JobRecord, Phase } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { clock, jobsNamed } from '../phrases';

type Preemption = NonNullable<JobRecord['preemption']>;

function fateOf(job: JobRecord, { mode }: Preemption): string | null {
  const { state, ending, cutoff, tool } = job;
  if (mode === 'suspend') return state === 'suspended' ? 'it is suspended until its cores are free again' : null;
  if (isInGrace(job)) return `it may run on until ${clock(cutoff ?? 0)} (GraceTime)`;
  if (state === 'pending') return 'it was requeued, to start again from the beginning';
  if (ending !== 'preempted') return null;
  if (mode !== 'requeue') return 'it was cancelled (PreemptMode=CANCEL)';
  return `it was cancelled, as ${tool === 'sbatch' ? 'it may not be requeued (--no-requeue, or JobRequeue=0)' : 'only a batch job can be requeued'}`;
}

/** When a job that was requeued or has ended gave up its nodes. */
function leftAt(moment: Moment, { key, state, clock: { submitted } }: JobRecord): number | undefined {
  if (state === 'pending') return submitted;
  return state === 'ended' ? moment.world.events[moment.phase(key)?.event ?? -1]?.time : undefined;
}

/** Who last preempted a job, and what came of it; nothing for one that never was. */
export function preemptedWords(moment: Moment, job: JobRecord): string[] {
  const { preemption } = job;
  if (!preemption) return [];
  const { by, time } = preemption;
  const deed = `Job ${moment.world.jobWithId(by)?.label ?? by} preempted it at ${clock(time)}`;
  const fate = fateOf(job, preemption);
  const grace = (leftAt(moment, job) ?? time) - time;
  if (fate === null) return [`${deed}.`];
  return [grace > 0 ? `${deed}. After a grace time of ${clock(grace)} ${fate}.` : `${deed}, and ${fate}.`];
}

/** Each time that a job was preempted, told as of when it had given way, and with when it next ran. */
export function preemptionsIn(world: World, phases: readonly Phase[]): { text: string; phase: Phase }[] {
  const marked = phases.filter(
    (phase): phase is Phase<JobRecord> => 'preemption' in phase.record && phase.record.preemption !== null,
  );
  return [...groupBy(marked, ({ record }) => record.preemption?.time).values()].flatMap((same) => {
    const phase = same.find(({ record }) => record.state !== 'running') ?? same[0];
    if (!phase) return [];
    const again = marked.find(({ event, record }) => event > phase.event && record.state === 'running');
    const next = again ? [`It runs again at ${clock(world.events[again.event]?.time ?? 0)}.`] : [];
    return [{ phase, text: [...preemptedWords(new Moment(world, phase.event + 1), phase.record), ...next].join(' ') }];
  });
}

/** Those that the job was the last to preempt. */
export const victimsOf = (moment: Moment, { id }: JobRecord): JobRecord[] =>
  moment.world.cluster.settings.scheduling.preempt.plugin === 'none'
    ? []
    : moment.jobs.filter(({ preemption }) => preemption?.by === id);

export const isInGrace = ({ state, preemption }: JobRecord): boolean =>
  state === 'running' && preemption?.isUnderWay === true && preemption.mode !== 'suspend';

export const endOfGrace = (victims: readonly JobRecord[]): number => maxBy(victims, ({ cutoff }) => cutoff ?? 0);

export const graceWords = (victims: readonly JobRecord[]): string =>
  `It has preempted ${jobsNamed(victims)}, which may run on until ${clock(endOfGrace(victims))} (GraceTime).`;

/** The jobs that a pending one has preempted, and now waits for. */
export const victimsInGrace = (world: World, job: JobRecord): JobRecord[] =>
  world.preemptedAt.has(job.key) ? victimsOf(new Moment(world, Infinity), job).filter(isInGrace) : [];
