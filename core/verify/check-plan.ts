import { formatHostlist } from '../base/hostlist';
import { fail, succeed, type Result } from '../base/result';
import { isRead } from '../export/options';
import { sharePlayed } from '../export/share-plan';
import type { Allocation } from '../model/allocation';
import { isTyped } from '../model/options';
import type { Plan, PlanCommand } from '../plan/plan';
import { startingEnvironment } from '../simulate/jobs/job-shell';
import { isLive, type JobRecord, type StepRecord, type WorkKey } from '../simulate/records';
import { playPlan, type Playback } from '../simulate/playback';
import type { World } from '../simulate/world';
import { loadForPlay } from '../site/modernise';
import { findCommand } from '../syntax/command/edit-flags';
import { OPTIONS_OF } from '../syntax/command/option-table';
import { readDirectives } from '../syntax/shell/directives';
import { flagWord, namedFlags, shellWord, type NamedFlag } from '../export/shell-text';

export interface CheckableJob {
  readonly key: WorkKey;
  readonly id: string;
  readonly text: string;
}

/** Starts a step with a probe for its program, or ends one. Steps are numbered from 1. */
export type CheckAction = { readonly start: number; readonly command: string } | { readonly end: number };

/** One job of a plan, made fit to be repeated on a real cluster: a batch job in which no two steps race. */
export interface JobCheck {
  readonly flags: readonly NamedFlag[];
  readonly actions: readonly CheckAction[];
}

export interface CheckPlan extends JobCheck {
  /** Just those actions played on an idle cluster; a step's command has its number for an id. */
  readonly prediction: World;
}

const MOST_STEPS = 200;

/** Options about when and how often a job runs, and where its output goes. */
const NOT_FOR_THE_JOB = new Set([
  'array',
  'dependency',
  'hold',
  'begin',
  'wrap',
  'output',
  'error',
  'input',
  'job-name',
  'time',
  'time-min',
  'wait',
  'immediate',
  'chdir',
  'mail-type',
  'mail-user',
]);
const NOT_FOR_A_STEP = new Set(['jobid', 'multi-prog', 'job-name', 'time', 'async', 'dependency', 'hold', 'immediate']);

/** A step inside a step inherits from a task, which a check does not run. */
const isRepeated = ({ intent, parent }: StepRecord): boolean => intent !== null && parent === null;

function stepsOf(world: World, job: WorkKey): StepRecord[] {
  return [...world.records.values()]
    .filter((record) => record.kind === 'step')
    .filter((step) => step.job === job && isRepeated(step));
}

function checkable({ world }: Playback): JobRecord[] {
  const withSteps = new Set(
    [...world.records.values()].flatMap((record) => (record.kind === 'step' && isRepeated(record) ? [record.job] : [])),
  );
  return world.jobs.filter(
    ({ key, allocation, components }) => allocation && components.length === 1 && withSteps.has(key),
  );
}

function play(plan: Plan): Playback {
  const loaded = loadForPlay(plan.cluster);
  return playPlan(loaded.playable ? plan : { ...plan, commands: [] }, loaded);
}

export const listCheckableJobs = (plan: Plan): CheckableJob[] =>
  checkable(play(plan)).map(({ key, label, origin }) => ({ key, id: label, text: origin.text }));

function jobFlags({ origin, script }: JobRecord): NamedFlag[] {
  const asTyped = origin.line === null && !origin.command.text.includes('$');
  const typed = findCommand(asTyped ? origin.command.text : origin.text)?.flags ?? [];
  const written = namedFlags([...(readDirectives(script ?? '').components[0] ?? []), ...typed]);
  return written.filter(
    ({ name }) => !NOT_FOR_THE_JOB.has(name) && OPTIONS_OF.sbatch.some((spec) => spec.name === name),
  );
}

/** The step's options as Slurm read them, and the input variables that the script had set for it. */
function stepCommand(world: World, job: JobRecord, { intent, environment, origin }: StepRecord): string {
  const inherited = job.tool === 'srun' ? environment : startingEnvironment(world, job);
  const variables = Object.entries(environment).filter(
    ([name, value]) => /^(SLURM|SRUN)_/.test(name) && isRead(name) && inherited[name] !== value,
  );
  // Options such as --gpu-bind are read into another, which would not take the same text.
  const source = (origin.line === null ? undefined : origin.command.script) ?? origin.command.text;
  const written = [findCommand(origin.text), findCommand(source, origin.span)].flatMap((found) => found?.flags ?? []);
  const spelling = (name: string): string =>
    written.findLast(({ spec }) => spec.target?.option === name)?.spec.name ?? name;
  // For a lone srun, --exclusive was about its job.
  const skipped = (name: string): boolean => NOT_FOR_A_STEP.has(name) || (job.tool === 'srun' && name === 'exclusive');
  const flags = Object.entries(intent?.options ?? {}).flatMap(([name, setting]) =>
    isTyped(setting) && !skipped(name) ? [flagWord({ name: spelling(name), value: setting.text })] : [],
  );
  return [...variables.map(([name, value]) => `${name}=${shellWord(value)}`), 'srun', ...flags].join(' ');
}

/** A step that has to wait is withdrawn, and asked for again at the point where it started. */
function actionsOf(world: World, job: JobRecord): CheckAction[] {
  let count = 0;
  const changes = stepsOf(world, job.key).flatMap((step) => {
    const phases = world.history.get(step.key) ?? [];
    const [tried, started] = [
      phases.find(({ record }) => record.kind === 'step' && record.intent),
      phases.find(({ record }) => record.state === 'running'),
    ];
    const ended = started && phases.find(({ event, record }) => event > started.event && !isLive(record));
    return [
      ...(tried && tried !== started ? [{ step, event: tried.event, change: 'try' }] : []),
      ...(started ? [{ step, event: started.event, change: 'start' }] : []),
      ...(ended ? [{ step, event: ended.event, change: 'end' }] : []),
    ];
  });
  const numbers = new Map<WorkKey, number>();
  const actions = changes
    .sort((a, b) => a.event - b.event || Number(b.change === 'end') - Number(a.change === 'end'))
    .flatMap(({ step, change }): CheckAction[] => {
      if (change === 'end') return [{ end: numbers.get(step.key) ?? 0 }];
      numbers.set(step.key, ++count);
      const start = { start: count, command: stepCommand(world, job, step) };
      return change === 'try' ? [start, { end: count }] : [start];
    });
  return actions.slice(0, actions.findLastIndex((action) => 'start' in action) + 1);
}

/** The plan as it may be shared, from which its checks are made. */
export function checkedRun(plan: Plan): Result<Playback, string> {
  const { original, shared } = sharePlayed(plan, true);
  return original.loaded.playable
    ? succeed(shared)
    : fail('The configuration has errors, so there is nothing to check.');
}

/** With the job named `first` at the head. */
export const jobsToCheck = (playback: Playback, first?: WorkKey): JobRecord[] =>
  checkable(playback).toSorted((a, b) => Number(b.key === first) - Number(a.key === first));

const NOTHING_TO_CHECK = 'There is nothing to check: it takes a job that starts, has a step, and is not heterogeneous.';

export function jobCheck(playback: Playback, job: JobRecord): Result<JobCheck, string> {
  const [flags, actions] = [jobFlags(job), actionsOf(playback.world, job)];
  const steps = actions.filter((action) => 'start' in action).length;
  if (steps > MOST_STEPS) return fail(`A check can hold at most ${MOST_STEPS} steps, and this job makes ${steps}.`);
  return succeed({ flags, actions });
}

export function predict({ plan, loaded }: Playback, check: JobCheck): CheckPlan {
  const commands = check.actions.map((action): PlanCommand =>
    'start' in action
      ? { kind: 'run', id: String(action.start), text: action.command, in: 'job' }
      : { kind: 'end', id: `end ${action.end}`, target: String(action.end) },
  );
  const submit: PlanCommand = { kind: 'run', id: 'job', text: ['sbatch', ...check.flags.map(flagWord)].join(' ') };
  return { ...check, prediction: playPlan({ ...plan, commands: [submit, ...commands] }, loaded).world };
}

export const predictedJob = ({ prediction }: CheckPlan): Allocation | null => prediction.job('j:job').allocation;

/**
 * Under switches or blocks, steps and ranks follow where the job's nodes lie. So a job that ran elsewhere is predicted
 * again with all other nodes ruled out. Null if that does not put it on just those nodes.
 */
export function predictOn(playback: Playback, check: JobCheck, hosts: readonly string[]): CheckPlan | null {
  const used = new Set(hosts);
  const others = playback.loaded.cluster.nodes.flatMap(({ name }) => (used.has(name) ? [] : name));
  const flags = check.flags.filter(({ name }) => name !== 'switches');
  const pinned = predict(playback, { ...check, flags: [...flags, { name: 'exclude', value: formatHostlist(others) }] });
  const nodes = predictedJob(pinned)?.nodes ?? [];
  return nodes.length === used.size && nodes.every(({ node }) => used.has(node.name)) ? pinned : null;
}

export function planCheck(plan: Plan, key?: WorkKey): Result<CheckPlan, string> {
  const playback = checkedRun(plan);
  if (!playback.ok) return playback;
  const job = checkable(playback.value).find((other) => key === undefined || other.key === key);
  const check = job ? jobCheck(playback.value, job) : fail(NOTHING_TO_CHECK);
  return check.ok ? succeed(predict(playback.value, check.value)) : check;
}
