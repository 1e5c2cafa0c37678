import { groupBy } from '../../base/lists';
import { Moment } from '../../simulate/playback';
import type { JobRecord, Phase } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { clock, jobsNamed } from '../phrases';

type Preemption = NonNullable<JobRecord['preemption']>;

function fateOf({ state, ending, cutoff, tool }: JobRecord, { mode, isUnderWay }: Preemption): string | null {
  if (state === 'suspended') return mode === 'suspend' ? 'suspended until its cores are free again' : null;
  if (state === 'running' && isUnderWay && cutoff !== null && mode !== 'suspend')
    return `runs on through its grace time, until ${clock(cutoff)} (GraceTime)`;
  if (state === 'pending') return 'was requeued: it starts again from the beginning (PreemptMode=REQUEUE)';
  if (ending !== 'preempted') return null;
  if (mode === 'cancel') return 'was cancelled (PreemptMode=CANCEL)';
  return mode === 'requeue'
    ? `was cancelled, as ${tool === 'sbatch' ? 'it may not be requeued (--no-requeue, or JobRequeue=0)' : 'only a batch job can be requeued'}`
    : 'was cancelled';
}

/** Who last preempted a job, and what came of it; nothing for one that never was. */
export function preemptedWords({ world }: Moment, job: JobRecord): string[] {
  const { preemption, state } = job;
  if (!preemption) return [];
  const by = `Job ${world.jobWithId(preemption.by)?.label ?? preemption.by}`;
  const fate = fateOf(job, preemption);
  const when = `preempted it at ${clock(preemption.time)}`;
  if (fate === null) return [`${by} had ${when}.`];
  return [`${by} ${when}, and it ${state === 'suspended' ? 'is ' : ''}${fate}.`];
}

/** Each time that a job was preempted, told as of when it had given way, and with when it next ran. */
export function preemptionsIn(world: World, phases: readonly Phase[]): { text: string; phase: Phase }[] {
  const marked = phases.filter((phase): phase is Phase<JobRecord> => 'preemption' in phase.record && phase.record.preemption !== null);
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

export function graceWords(victims: readonly JobRecord[]): string {
  const until = Math.max(...victims.map(({ cutoff }) => cutoff ?? 0));
  return `It has preempted ${jobsNamed(victims)}, which may run on until ${clock(until)} (GraceTime).`;
}
