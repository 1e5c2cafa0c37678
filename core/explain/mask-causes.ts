import * as Bits from '../base/bitmap';
import { formatRanges } from '../base/ranges';
import { counted } from '../base/units';
import { DEFAULT_CPU_BINDING } from '../model/binding';
import { isInherited, isTyped, type OptionName, type OptionValues, type Options } from '../model/options';
import type { JobRecord, StepRecord } from '../simulate/records';
import { Moment } from '../simulate/playback';
import type { World } from '../simulate/world';
import { launchStep, type Launch } from '../slurm/task/launch-step';
import { createStep } from '../slurm/stepmgr/create-step';
import { omit } from '../slurm/client/conflicts';
import { readIntent, type Intent } from '../slurm/client/intent';
import { buildStepRequest } from '../slurm/client/step-request';
import { writeFlag } from '../syntax/command/edit-flags';
import { listed } from './phrases';

/** Each neighbour is placed and bound anew. */
const MOST_NODES_TRIED = 64;

const BINDERS = ['cpu-bind', 'hint', 'threads-per-core', 'ntasks-per-core'] as const;

const setting = <Name extends OptionName>(name: Name, text: string, value: OptionValues[Name]): Options => ({
  [name]: { value, text, origin: { from: 'flag', span: { start: 0, end: 0 } } },
});

/** Options that are often taken for one another. */
const NEIGHBOURS: readonly (readonly [flag: string, options: Options])[] = [
  ['--cpu-bind=cores', setting('cpu-bind', 'cores', { ...DEFAULT_CPU_BINDING, level: 'cores' })],
  ['--cpu-bind=threads', setting('cpu-bind', 'threads', { ...DEFAULT_CPU_BINDING, level: 'threads' })],
  ['--hint=nomultithread', setting('hint', 'nomultithread', ['nomultithread'])],
  ['--threads-per-core=1', setting('threads-per-core', '1', 1)],
  ['--ntasks-per-core=1', setting('ntasks-per-core', '1', 1)],
];

function flagOf({ options }: Intent, name: OptionName): string {
  const { origin, text = '' } = options[name] ?? {};
  return `${writeFlag(name, text || true)}${origin?.from === 'variable' ? ` (from ${origin.variable})` : ''}`;
}

/** The option that named the unit of binding, in the order in which srun lets them override each other. */
function binderOf({ options, use }: Intent): OptionName | undefined {
  if (use.hint !== null) return 'hint';
  if (options['cpu-bind']?.value.level) return 'cpu-bind';
  // A job's --hint reaches its steps as the limit on threads that it stands for.
  if (isInherited(options.hint) && isInherited(options['threads-per-core'])) return 'hint';
  return (['threads-per-core', 'ntasks-per-core'] as const).find((name) => options[name]);
}

function decider(intent: Intent, { decisions }: Launch): string | null {
  const choice = decisions.find(({ kind }) => kind !== 'gres-bound');
  const binder = binderOf(intent);
  const each =
    intent.cpusPerTask === null ? 'one CPU' : `${counted(intent.cpusPerTask, 'CPU')} (-c${intent.cpusPerTask})`;
  if (choice?.kind === 'bound-together' && choice.why === 'no-match')
    return `No option names a binding, and at ${each} a task the counts match neither the step’s sockets, cores nor threads, so all tasks share one mask`;
  if (choice?.kind !== 'bound-by-level') return null;
  const { level, why } = choice;
  const unit = level === 'ldoms' ? 'NUMA domains' : level;
  const oneThread = intent.use.threadsPerCore === 1 ? ', one to a core' : '';
  const effect =
    level === 'threads'
      ? `binds each task to just its ${each}${oneThread}`
      : `gives each task ${each}${oneThread}, and widens its mask to whole ${unit}`;
  if (why === 'asked' && binder) return `${flagOf(intent, binder)} ${effect}`;
  if (why === 'counts-match')
    return `No option names a binding. At ${each} a task the counts match the step’s ${unit}, so Slurm binds to those`;
  return why === 'asked' ? null : `The site’s default binding ${effect}`;
}

const firstMask = (launch: Launch | null): string | null => {
  const task = launch?.tasks[0]?.[0];
  return task ? formatRanges(Bits.members(task.effectiveCpus)) : null;
};

/** What the step's first rank would get with other options, in its job as the step found it. */
function maskWith({ cluster }: World, job: JobRecord, step: StepRecord, options: Options): string | null {
  const { allocation, usage } = job;
  const { settings } = cluster;
  const intent = readIntent(options, 'srun', settings);
  if (!intent.ok || !allocation || !usage) return null;
  const context = { job: allocation, ownsJob: false, memoryGiven: true, environment: step.environment, settings };
  const request = buildStepRequest(intent.value, context);
  const answer = request.ok ? createStep(request.value, { cluster, job: allocation, usage, isUp: () => true }) : null;
  const launch = answer?.outcome === 'created' ? launchStep(answer.placement, allocation, settings) : null;
  return launch?.ok ? firstMask(launch.value) : null;
}

function neighbours(world: World, step: StepRecord, intent: Intent): string[] {
  const start = world.history.get(step.key)?.find(({ record }) => record.state === 'running');
  const job = start && new Moment(world, start.event).job(step.job);
  const own = firstMask(step.launch);
  const { options } = intent;
  if (!job || (step.placement?.nodes.length ?? 0) > MOST_NODES_TRIED || maskWith(world, job, step, options) !== own)
    return [];
  const binder = binderOf(intent);
  const written = binder && writeFlag(binder, options[binder]?.text || true);
  // What the step inherits stays, whatever is written on its line.
  const bare = omit(options, ...BINDERS.filter((name) => isTyped(options[name])));
  const tries: (readonly [string, Options])[] = [
    ...NEIGHBOURS.filter(([flag]) => flag !== written).map(([flag, other]) => [flag, { ...bare, ...other }] as const),
    ...(step.request?.whole ? [['--exact', { ...options, ...setting('exact', '', true) }] as const] : []),
    ...(options.exact && intent.cpusPerTask === null ? [['no --exact', omit(options, 'exact')] as const] : []),
  ];
  const byMask = new Map<string, string[]>();
  for (const [flag, changed] of tries) {
    const mask = maskWith(world, job, step, changed);
    if (mask !== null) byMask.set(mask, [...(byMask.get(mask) ?? []), flag]);
  }
  const clauses = [...byMask]
    .sort(([a], [b]) => Number(a === own) - Number(b === own))
    .map(([mask, flags]) => `${mask === own ? 'the same' : mask} with ${listed(flags, 6).replace(' and ', ' or ')}`);
  return [...byMask.keys()].some((mask) => mask !== own) ? [`It would have ${clauses.join('; ')}.`] : [];
}

/** Which option decided a step's masks, and what the options that are taken for it would give. */
export function maskCauses(world: World, step: StepRecord): string[] {
  const { intent, launch, request } = step;
  const cause = intent && launch && request?.kind === 'tasks' ? decider(intent, launch) : null;
  if (!intent || cause === null) return [];
  const { options, use } = intent;
  const ignored = isTyped(options.hint) && use.hint === null ? ` ${flagOf(intent, 'hint')} is ignored beside it.` : '';
  const whole = request?.whole ? ' With neither --exact nor -c, the step has all of the job’s CPUs on its nodes.' : '';
  const mask = firstMask(launch) ?? '';
  const rank = `Rank ${step.firstRank + (step.placement?.nodes[0]?.ranks[0] ?? 0)} has ${/[,-]/.test(mask) ? 'CPUs' : 'CPU'} ${mask}.`;
  return [`${cause}.${ignored}${whole}`, ...neighbours(world, step, intent).map((others) => `${rank} ${others}`)];
}

/** Whether the step or its job was written with an option that is about masks. */
export const namesBinding = ({ intent }: StepRecord): boolean =>
  BINDERS.some((name) => intent?.options[name] !== undefined);
