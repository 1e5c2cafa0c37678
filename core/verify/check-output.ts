import * as Bits from '../base/bitmap';
import { expandHostlist } from '../base/hostlist';
import { LIMITS } from '../base/limits';
import { groupBy, unique } from '../base/lists';
import { formatRanges, parseRanges, tidyRanges } from '../base/ranges';
import { fail, succeed, type Result } from '../base/result';
import { counted } from '../base/units';
import type { NodeAllocation } from '../model/allocation';
import { isStandInUuid } from '../model/gpu-uuids';
import { unitsOf } from '../model/topology';
import type { Plan } from '../plan/plan';
import type { StepRecord, WorkKey } from '../simulate/records';
import type { Playback } from '../simulate/playback';
import { field, readEntries, type Entry } from './check-entries';
import {
  checkedRun,
  jobCheck,
  jobsToCheck,
  predict,
  predictedJob,
  predictOn,
  type CheckPlan,
  type JobCheck,
} from './check-plan';
import { fingerprint } from './check-script';
import { tasksOf } from '../explain/task-rows';

/** Where a task was, or was expected. */
export interface Sighting {
  readonly node: string;
  readonly cpus: string;
  /** `SLURM_STEP_GPUS`. */
  readonly gpus: string;
  /** `CUDA_VISIBLE_DEVICES`, or another vendor's like it. */
  readonly visible: string;
}

export interface CheckedTask {
  readonly rank: number;
  readonly predicted: Sighting | null;
  readonly real: Sighting | null;
  readonly differs: readonly (keyof Sighting)[];
}

type Outcome = 'running' | 'waiting' | 'refused';

export interface CheckedStep {
  readonly text: string;
  readonly predicted: Outcome;
  /** `missing` where the output ends before it. */
  readonly real: Outcome | 'missing';
  /** What srun complained of. */
  readonly error: string | null;
  readonly same: boolean;
  /** The output stops before all of it is told, and what there is does not differ. It is then not `same` either. */
  readonly cutOff: boolean;
  readonly tasks: readonly CheckedTask[];
}

export interface CheckResult {
  /** The job of the plan that the output is of. */
  readonly job: WorkKey;
  /** The release that the cluster runs. */
  readonly slurm: string;
  readonly verdict: string;
  /** What may account for a difference. */
  readonly notes: readonly string[];
  readonly steps: readonly CheckedStep[];
}

function hostsIn(text: string, limit?: number): string[] {
  const hosts = expandHostlist(text, limit);
  return hosts.ok ? hosts.value : [];
}

/** A check is made from the plan as it may be shared, which has stand-ins for UUIDs: each matches any UUID of its kind. */
function isSameList(ours: Sighting, theirs: Sighting): boolean {
  const [predicted, real] = [ours.visible.split(','), theirs.visible.split(',')];
  const isSame = (entry: string, other = ''): boolean =>
    isStandInUuid(entry) ? other.startsWith(entry.slice(0, 'GPU-'.length)) : entry === other;
  return predicted.length === real.length && predicted.every((entry, place) => isSame(entry, real[place]));
}

function compareTasks(
  step: StepRecord | undefined,
  seen: readonly Entry[],
  standsFor: ReadonlyMap<string, string>,
  isWhole: boolean,
): CheckedTask[] {
  const predicted = new Map(
    (step?.state === 'running' ? tasksOf(step) : []).map(({ rank, node, stepGpus, fromSlurm }) => [
      rank,
      { node, cpus: fromSlurm.effectiveCpus, gpus: stepGpus ?? '', visible: fromSlurm.visibleDevices ?? '' },
    ]),
  );
  const real = new Map(
    seen.map((entry) => [
      Number(field(entry, 'rank')),
      {
        node: field(entry, 'node'),
        // taskset writes two neighbours as 0,1 and the kernel as 0-1.
        cpus: tidyRanges(field(entry, 'cpus')) ?? field(entry, 'cpus'),
        gpus: field(entry, 'gpus'),
        visible: field(entry, 'visible'),
      },
    ]),
  );
  return unique([...predicted.keys(), ...real.keys()])
    .sort((a, b) => a - b)
    .map((rank) => {
      const [ours = null, theirs = null] = [predicted.get(rank), real.get(rank)];
      const renamed = theirs && { ...theirs, node: standsFor.get(theirs.node) ?? theirs.node };
      const compared = isWhole || theirs ? (['node', 'cpus', 'gpus', 'visible'] as const) : [];
      const differs = compared.filter((name) =>
        name === 'visible' && ours && theirs ? !isSameList(ours, theirs) : ours?.[name] !== renamed?.[name],
      );
      return { rank, predicted: ours, real: theirs, differs };
    });
}

/** Whether `scontrol -d show job` gave a node other cores or GPUs than we did. */
function heldOtherwise({ node, cores, gres }: NodeAllocation, entry: Entry): boolean {
  const realCpus = parseRanges(field(entry, 'cpu_ids'), LIMITS.cpusPerNode) ?? [];
  const realCores = realCpus.map((cpu) => Math.floor(cpu / node.type.threadsPerCore));
  const realGpus = [...field(entry, 'gres').matchAll(/(?:^|,)gpu[^,(]*\(IDX:([\d,-]+)\)/gi)].map(([, ids]) => ids);
  const gpus = gres.flatMap(({ name, devices }) => (name === 'gpu' ? Bits.members(devices) : []));
  return (
    formatRanges(realCores) !== formatRanges(Bits.members(cores)) || tidyRanges(realGpus.join()) !== formatRanges(gpus)
  );
}

function notesOn(
  entries: readonly Entry[],
  held: readonly NodeAllocation[],
  hosts: readonly string[],
  release: string,
  moved: string | null,
): string[] {
  const slurm = field(entries[0], 'slurm');
  // scontrol lists each of the job's nodes once.
  const lines = new Map<string, Entry>();
  let listed = 0;
  for (const entry of entries.filter(({ kind }) => kind === 'job')) {
    const names = hostsIn(field(entry, 'nodes'), hosts.length - listed);
    listed += names.length;
    for (const name of names) lines.set(name, entry);
  }
  const otherShare = held.some((part, place) => {
    const entry = lines.get(hosts[place] ?? '');
    return entry && heldOtherwise(part, entry);
  });
  const notes: [boolean, string][] = [
    [
      !slurm.startsWith(release),
      `Your cluster runs Slurm ${slurm || 'of an unknown release'}, and the prediction is for ${release}.`,
    ],
    [
      hosts.length > 0 && hosts.length !== held.length,
      `The job got ${counted(hosts.length, 'node')}, and ${held.length} on the plan’s idle cluster.`,
    ],
    [moved !== null, moved ?? ''],
    [
      otherShare,
      'The job itself got other cores or GPUs than on the plan’s idle cluster, and its steps inherit that. Other jobs may have been on its nodes, or the plan’s configuration may not be your cluster’s.',
    ],
    [entries.every(({ kind }) => kind !== 'done'), 'The output stops before the end of the check.'],
  ];
  return notes.flatMap(([applies, note]) => (applies ? [note] : []));
}

const OUTCOMES: readonly Outcome[] = ['running', 'waiting', 'refused'];

function verdictOn(steps: readonly CheckedStep[], slurm: string): string {
  const told = steps.filter(({ cutOff }) => !cutOff).length;
  const wrong = steps.filter(({ same, cutOff }) => !same && !cutOff).length;
  const rest = `The output is cut off, so ${counted(steps.length - told, 'step')} could not be compared.`;
  if (told === 0) return rest;
  const all = told === steps.length ? `all ${told} steps` : `the first ${told} steps`;
  const one = steps.length === 1 ? 'the one step' : 'the first step';
  const found =
    wrong === 0
      ? `Slurm ${slurm} did as predicted in ${told === 1 ? one : all}.`
      : `Slurm ${slurm} differs from the prediction in ${wrong} of ${counted(told, 'step')}.`;
  return told === steps.length ? found : `${found} ${rest}`;
}

/** The prediction to set beside an output, and what to say if the job ran on other nodes than it would when alone. */
function predictionFor(
  playback: Playback,
  check: JobCheck,
  hosts: readonly string[],
): { planned: CheckPlan; moved: string | null } {
  const planned = predict(playback, check);
  const job = predictedJob(planned);
  if (!job || hosts.length === 0 || job.nodes.every(({ node }, place) => node.name === hosts[place]))
    return { planned, moved: null };
  const elsewhere = 'The job ran on other nodes than in the plan';
  const matched = `${elsewhere}, so nodes are matched by their order in the job.`;
  if (unitsOf(job.partition.topology).length === 0) return { planned, moved: matched };
  const pinned = predictOn(playback, check, hosts);
  if (pinned) return { planned: pinned, moved: `${elsewhere}, so the prediction is for the nodes that it got.` };
  return { planned, moved: `${matched} They may lie on other switches or blocks, which steps and ranks follow.` };
}

function compareEntries(playback: Playback, check: JobCheck, entries: readonly Entry[]): Omit<CheckResult, 'job'> {
  const listing = entries.find(({ kind }) => kind === 'nodes');
  const hosts = hostsIn(field(listing, 'list'));
  const { planned, moved } = predictionFor(playback, check, hosts);
  const { prediction, actions } = planned;
  const held = predictedJob(planned)?.nodes ?? [];
  const standsFor = new Map(hosts.map((host, place) => [host, held[place]?.node.name ?? '']));
  const byStep = groupBy(entries, (entry) => `${entry.kind} ${field(entry, 'step')}`);

  const steps = actions
    .filter((action) => 'start' in action)
    .map(({ start, command }): CheckedStep => {
      const record = prediction.history.get(`s:${start}`)?.[0]?.record;
      const step = record?.kind === 'step' ? record : undefined;
      const [entry] = byStep.get(`step ${start}`) ?? [];
      const predicted = OUTCOMES.find((outcome) => outcome === step?.state) ?? 'refused';
      const real = OUTCOMES.find((outcome) => outcome === field(entry, 'state').toLowerCase()) ?? 'missing';
      const seen = byStep.get(`task ${start}`) ?? [];
      // Only the last step in the output can have lost tasks.
      const isLast = entries.at(-1) === (seen.at(-1) ?? entry);
      const isWhole =
        entry !== undefined && (!isLast || real !== 'running' || seen.length === Number(field(seen[0], 'of') || NaN));
      const tasks = compareTasks(step, seen, standsFor, isWhole);
      const agrees = (real === predicted || real === 'missing') && tasks.every(({ differs }) => differs.length === 0);
      const error = entry?.after.find((line) => /error|fatal/.test(line))?.trim() ?? null;
      return { text: command, predicted, real, error, tasks, same: agrees && isWhole, cutOff: agrees && !isWhole };
    });
  const slurm = field(entries[0], 'slurm');
  const notes = notesOn(entries, held, hosts, playback.world.cluster.settings.release, moved);
  return { slurm, verdict: verdictOn(steps, slurm), steps, notes };
}

/** The output says which commands it is of, and so which job. Where several have the same, `likely` is taken. */
export function compareOutput(plan: Plan, output: string, likely?: WorkKey): Result<CheckResult, string> {
  const run = checkedRun(plan);
  if (!run.ok) return run;
  const entries = readEntries(output);
  if (!entries.ok) return entries;
  for (const job of jobsToCheck(run.value, likely)) {
    const check = jobCheck(run.value, job);
    if (check.ok && fingerprint(check.value) === field(entries.value[0], 'plan').toLowerCase())
      return succeed({ job: job.key, ...compareEntries(run.value, check.value, entries.value) });
  }
  return fail('This output is from a check of other commands. Export the script again, and run that.');
}
