import { bisectLeft } from 'd3-array';
import { at } from '../base/lists';
import { taskIntervalIn } from '../syntax/config/numbers';
import { conditionsOf } from '../slurm/controller/dependencies';
import { otherClustersNote } from './other-clusters';
import { POLICY_NOTES } from './policy-notes';
import { PREEMPTION_NOTES } from './preemption-notes';
import { elapsed, isLive, type AnyRecord, type JobRecord, type Phase, type StepRecord } from './records';
import type { World } from './world';

/** What to say of a job or a step as it finally stood, where its outcome rests on something that is not modelled. */
type Check<Record> = (record: Record, world: World) => string | null;

const phasesOf = (world: World, { key }: AnyRecord): readonly Phase[] => world.history.get(key) ?? [];

function endTime(world: World, record: AnyRecord): number {
  const phases = phasesOf(world, record);
  const end = phases[phases.findLastIndex((phase) => isLive(phase.record)) + 1];
  return world.events[end?.event ?? -1]?.time ?? Infinity;
}

/** MinJobAge=0 keeps every job. */
const forgottenAt = (world: World, job: JobRecord): number =>
  endTime(world, job) + (world.cluster.settings.minJobAge || Infinity);

const awaitsForgottenJob: Check<JobRecord> = (job, world) => {
  const forgotten = conditionsOf(job)
    .flatMap(({ type, job: id }) => (type.endsWith('ok') ? (world.jobWithId(id) ?? []) : []))
    .find((other) => other.array === null && forgottenAt(world, other) < job.clock.submitted);
  if (!forgotten || job.restarts > 0) return null;
  return `MinJobAge is not modelled: Slurm forgets a job ${world.cluster.settings.minJobAge} seconds after its end, and then refuses afterok and afternotok on it.`;
};

/** Slurm may send the signal up to a minute early. */
const isSignalled: Check<JobRecord> = (job, world) => {
  const signal = job.submission?.intent.options.signal?.value;
  if (signal === undefined || job.timeLimit === Infinity || job.clock.started === null) return null;
  const warning = Number(/@(\d+)/.exec(signal)?.[1] ?? 60) + 60;
  const reaches = elapsed(job.clock, endTime(world, job)) > job.timeLimit * 60 - warning;
  return reaches
    ? '--signal is not modelled: the job runs on to its end, where the signal may stop its programs.'
    : null;
};

const blocksScript: Check<JobRecord> = ({ tool, origin, submission }) =>
  tool === 'sbatch' && origin.line !== null && submission?.intent.options.wait
    ? 'sbatch --wait is not modelled: the script goes on at once, where it would wait for the job to end.'
    : null;

const lacksX11: Check<JobRecord> = ({ submission }, { cluster }) =>
  submission?.intent.options.x11 && !cluster.standIns && !cluster.settings.prologFlags.includes('x11')
    ? '--x11 is not modelled: without PrologFlags=X11, Slurm refuses the job.'
    : null;

const isSampledTooSeldom: Check<JobRecord> = ({ submission }, { cluster }) => {
  const given = submission?.intent.options['acctg-freq'];
  const asked = given ? taskIntervalIn(given.value) : null;
  const { taskSampleInterval } = cluster.settings;
  return asked !== null && taskSampleInterval > 0 && (asked === 0 || asked > taskSampleInterval)
    ? '--acctg-freq is not modelled: Slurm refuses a job with a memory limit that samples its tasks less often than JobAcctGatherFrequency.'
    : null;
};

const isTooLong: Check<JobRecord> = ({ script, origin }, { cluster }) => {
  const exceeds = (option: string, length: number): boolean =>
    cluster.settings.schedulerParameters.some(
      (word) => word.startsWith(`${option}=`) && length > Number(word.slice(option.length + 1)),
    );
  if (exceeds('max_script_size', script?.length ?? 0))
    return 'max_script_size is not modelled: Slurm refuses so long a script.';
  return exceeds('max_submit_line_size', origin.text.length)
    ? 'max_submit_line_size is not modelled: Slurm refuses so long a command.'
    : null;
};

const outlivesFirstTask: Check<StepRecord> = ({ finishedOn, intent }, { cluster }) => {
  if (finishedOn.length === 0) return null;
  const seconds = Number(intent?.options.wait?.value ?? cluster.settings.waitTime);
  return seconds > 0
    ? `WaitTime and srun --wait are not modelled: Slurm ends this step ${seconds} seconds after its first task exits.`
    : null;
};

const ofAdmitted =
  (note: (typeof POLICY_NOTES)[number]): Check<JobRecord> =>
  ({ submission }, { cluster }) =>
    submission && note(submission.admitted, cluster);

const JOB_CHECKS = [
  awaitsForgottenJob,
  isSignalled,
  blocksScript,
  lacksX11,
  isSampledTooSeldom,
  isTooLong,
  ofAdmitted(({ request }, cluster) => otherClustersNote(request, cluster)),
  ...POLICY_NOTES.map(ofAdmitted),
  ...PREEMPTION_NOTES,
];

/** The first job that arrives while Slurm knows of MaxJobCount others, ended ones included until it forgets them. */
function jobOverCount(world: World): JobRecord | undefined {
  const { maxJobCount } = world.cluster.settings;
  if (world.jobKeys.size <= maxJobCount) return undefined;
  const { jobs } = world;
  const arrival = (job: JobRecord): number => at(phasesOf(world, job), 0).record.clock.submitted;
  const lastArrival = arrival(at(jobs, jobs.length - 1));
  const early = jobs.filter(({ clock }) => (clock.started ?? 0) <= lastArrival);
  const forgotten = Float64Array.from(early, (job) => forgottenAt(world, job)).sort();
  return jobs.find(
    (job, earlier) => earlier >= maxJobCount && earlier - bisectLeft(forgotten, arrival(job)) >= maxJobCount,
  );
}

/**
 * Names what a played plan relies on and the picture leaves out, where saying so for every plan would be noise: a
 * default, or a common option that seldom matters. Each thing is said once, at the first command that it bears on.
 */
export function noteWhatPlayLeftOut(world: World): void {
  const said = new Set<string>();
  function say({ origin }: AnyRecord, message: string | null): void {
    if (message === null || said.has(message)) return;
    said.add(message);
    const { diagnostics, scriptDiagnostics } = world.report(origin.command.id);
    const list = origin.line === null ? diagnostics : scriptDiagnostics;
    list.push({ severity: 'not-modelled', code: 'not-modelled', span: origin.span, message });
  }
  for (const record of world.records.values()) {
    if (record.kind === 'step') say(record, outlivesFirstTask(record, world));
    else for (const check of JOB_CHECKS) say(record, check(record, world));
  }
  const over = jobOverCount(world);
  const { maxJobCount } = world.cluster.settings;
  if (over) say(over, `MaxJobCount is not modelled: Slurm takes no more jobs while it knows of ${maxJobCount}.`);
}
