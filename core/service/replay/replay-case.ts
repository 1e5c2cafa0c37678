import { cached, unique } from '../../base/lists';
import type { Environment } from '../../model/request';
import type { PlanCommand } from '../../plan/plan';
import type { ReleaseRules } from '../../releases/rules';
import { endJob } from '../../simulate/jobs/job-life';
import { hostOf, startingEnvironment } from '../../simulate/jobs/job-shell';
import { playCommand, resumeScheduler } from '../../simulate/play';
import type { JobRecord } from '../../simulate/records';
import { World } from '../../simulate/world';
import { loadCluster, type LoadedCluster } from '../../site/load/load-cluster';
import { refusesCommand } from '../../syntax/command/release-options';
import {
  COMPONENTS,
  JOB_VARIABLES,
  JOB_REFERENCE,
  RECORDING_SETTINGS,
  TASK_VARIABLES,
  type CaseAnswer,
  type RecordedCase,
  type RecordedJob,
  type RecordedResult,
  type RecordedStep,
  type RecordedWork,
} from './case-format';
import { describeQueue } from './describe-queue';
import { describeJob, describeStep, describeWillRun, unlessEmpty, type CoreTexts } from './describe-work';
import { readFakeGpus } from './fake-gpus';
import { RecordedClock } from './recorded-clock';

/** Slurm does not start without these, so a recording has them before the case's own lines. */
const CONTROLLER = 'ClusterName=lab\nSlurmctldHost=ctl\n';

function commandOf(
  world: World,
  entry: Exclude<RecordedCase['commands'][number], { wait: number }>,
  index: number,
): PlanCommand {
  if ('end' in entry) return { kind: 'end', id: String(index), target: String(entry.end), nodes: entry.nodes };
  const text = entry.run.replace(JOB_REFERENCE, (written, other: string) => {
    const job = hostOf(world, other);
    return job ? String(job.array?.job ?? job.id) : written;
  });
  return {
    kind: 'run',
    id: String(index),
    text,
    ...(entry.in !== undefined && { in: String(entry.in) }),
  };
}

/** A recording lets a step finish, but cancels a job. */
function cancelJobsOf(world: World, command: string): void {
  for (const key of world.reports.get(command)?.submitted ?? []) {
    const work = world.records.get(key);
    if (work?.kind === 'job' && work.tool !== 'srun') endJob(world, key, 'cancelled');
  }
}

/** A recording reads a job as soon as the controller has answered. It waits only for work that would show nothing yet. */
function waitsForScheduler(world: World, command: string): boolean {
  const key = world.reports.get(command)?.submitted[0] ?? '';
  const work = world.records.get(key);
  if (work?.kind !== 'job') return work?.state === 'failed';
  return work.state === 'pending' && work.reason === null && (work.tool === 'sbatch' || work.components.length > 1);
}

const placementOf = ({ job, step, components }: RecordedWork): string =>
  JSON.stringify([job?.state, job?.nodes, step?.state, step?.nodes, components?.map(placementOf)]);

function clusterOf(
  { files: own, hardware, slurm: release }: Pick<RecordedCase, 'files' | 'hardware' | 'slurm'>,
  turned?: Partial<ReleaseRules>,
): LoadedCluster {
  const files = { ...own, 'slurm.conf': CONTROLLER + RECORDING_SETTINGS + (own['slurm.conf'] ?? '') };
  const options = { folder: Object.keys(own), turned };
  const loaded = loadCluster({ files, hardware: [hardware], release }, options);
  const fake = own['fake_gpus.conf'];
  if (fake === undefined) return loaded;
  const gpus = readFakeGpus(fake, [...loaded.cluster.nodesByName.keys()]);
  return loadCluster({ files, hardware: [{ ...hardware, gpus }], release }, options);
}

/** Plays a recorded case and answers in the form in which it was recorded. Time passes only in a `wait`. */
export function replayCase(
  { id, files, hardware, slurm, clock, decay = false, commands }: RecordedCase,
  look: 'at-once' | 'after-a-pass' = 'at-once',
  turned?: Partial<ReleaseRules>,
): CaseAnswer {
  const { cluster, refused } = clusterOf({ files, hardware, slurm }, turned);
  if (refused) return { id, config: 'refused', results: [] };
  const world = new World({ cluster, files });
  const recordedClock = new RecordedClock(world, decay);
  world.typist = 'root';
  const started = new Map<string, Environment>();
  const coreTexts: CoreTexts = new Map();
  const environmentOf = (job: JobRecord) => (): Environment =>
    cached(started, job.key, () => startingEnvironment(world, job));

  function describePart(path: string, observe: readonly string[], leads: boolean): RecordedWork {
    // An array is recorded by its first task.
    const [job, step] = [hostOf(world, path), world.records.get(`s:${path}`)];
    // A lone srun has no step until its job has started.
    const shown = step?.kind === 'step' && (!job || job.clock.started !== null);
    const work: { job?: RecordedJob; step?: RecordedStep } = {};
    const environment = job && leads && !clock ? environmentOf(job) : null;
    if (job) work.job = describeJob(job, environment, JOB_VARIABLES.concat(observe), coreTexts);
    if (shown) work.step = describeStep(step, TASK_VARIABLES.concat(observe));
    return work;
  }

  function describe(command: string): RecordedWork {
    const entry = commands[Number(command)];
    const observe = (entry && 'run' in entry ? entry.observe : null) ?? [];
    const first = describePart(command, observe, true);
    if (!observe.includes(COMPONENTS) || (clock && first.job?.state === 'rejected')) return first;
    // A command that is refused is refused as a whole.
    const submitted = first.step?.state === 'rejected' ? [] : world.report(command).submitted;
    const tasks = submitted.filter((key) => key !== world.arrayHeads.get(command));
    const others = unique(tasks.flatMap((key) => /[+_]\d+$/.exec(key) ?? []));
    if (first.job?.state === 'rejected' && !first.step) return first;
    return { ...first, components: others.map((suffix) => describePart(command + suffix, observe, false)) };
  }

  const lastSeen = new Map<string, RecordedWork>();
  let looked = 0;
  function changesSince(ended: string | null, justSeen?: string): Record<string, RecordedWork> {
    const touched = unique(
      world.events
        .slice(looked)
        .flatMap(({ changed }) => changed.map((key) => world.records.get(key)?.origin.command.id ?? '')),
    );
    looked = world.events.length;
    return Object.fromEntries(
      touched.flatMap((command) => {
        if (command === justSeen) return [];
        const [before, now] = [lastSeen.get(command), describe(command)];
        lastSeen.set(command, now);
        return before && command !== ended && placementOf(before) !== placementOf(now) ? [[command, now]] : [];
      }),
    );
  }

  const results = commands.map((entry, index): RecordedResult => {
    if ('wait' in entry) {
      recordedClock.wait(entry.wait);
      return unlessEmpty('changed', changesSince(null));
    }
    const queue = 'run' in entry ? describeQueue(world, entry.run) : null;
    if (queue) return queue;
    const command = commandOf(world, entry, index);
    // By the time of the next submission the scheduler has seen the last, and a job's reason can take it out of the way.
    if (command.kind === 'run' && world.schedulerPaused) resumeScheduler(world);
    world.schedulerPaused = look === 'at-once' && !clock;
    if (command.kind === 'end' && command.nodes === undefined) cancelJobsOf(world, command.target);
    playCommand(world, command);
    const report = world.reports.get(command.id);
    if (command.kind === 'run' && /^(sudo -u \S+ )?sbatch .*--test-only/.test(command.text))
      return { willRun: report?.expectedStart ? describeWillRun(world, report.expectedStart) : null };
    const controls = command.kind === 'run' && /^\s*(scontrol|scancel)\b/.test(command.text);
    if (command.kind === 'end' || controls || waitsForScheduler(world, command.id)) {
      resumeScheduler(world);
      if (!clock) recordedClock.awaitBackfill();
    }
    const refusedByShell = command.kind === 'run' && !controls && report?.diagnostics.some(refusesCommand);
    const refused = refusedByShell
      ? { [command.in === undefined && !/--jobid/.test(command.text) ? 'job' : 'step']: { state: 'rejected' } }
      : null;
    const own: RecordedWork = refused ? { ...describe(command.id), ...refused } : describe(command.id);
    lastSeen.set(command.id, own);
    if (!clock && command.kind !== 'end' && !controls && own.step?.state !== 'failed') return own;
    const changed = changesSince(command.kind === 'end' ? command.target : null, command.id);
    if (!controls && Object.keys(changed).length === 0) return own;
    return { ...own, ...(controls && { ok: !report?.failed }), ...unlessEmpty('changed', changed) };
  });
  return { id, config: 'accepted', results };
}
