import { Option, type Command } from 'commander';
import {
  comparisonCsv,
  counted,
  createService,
  formatMetric,
  formatSpan,
  metricsWorthShowing,
  type ClusterPick,
  type Comparison,
  type Difference,
  type Plan,
  type QueueFork,
  type Service,
  type StartChance,
  type TopologyFork,
  type Variant,
  type VariantOutcome,
  type WaitTable,
  type WantedFailure,
} from '../core/app';
import {
  addWorkloadOptions,
  describeWorkload,
  FAILURE_FORM,
  namesWorkload,
  orFail,
  readFailure,
  shownDiff,
  wholeNumber,
  workloadOf,
  type WorkloadOptions,
} from './compare-options';
import { addPlanOptions, loadCluster, loadPlan, type PlanOptions } from './load-plan';
import { EXIT, paint, print, printable, printJson, table, warn } from './output';

interface CompareOptions extends PlanOptions, WorkloadOptions {
  readonly with?: readonly string[];
  readonly withPreemptible?: boolean;
  readonly withGpuLimit?: readonly number[];
  readonly withBlockSizes?: readonly string[];
  readonly withSegment?: readonly string[];
  readonly withSwitches?: readonly string[];
  readonly withNoTopology?: boolean;
  readonly withFailed?: readonly WantedFailure[];
  readonly csv?: boolean;
  readonly showChanges?: boolean;
  readonly first?: string;
  readonly json?: boolean;
}

const [DIFFERENCES_SHOWN, RANKS_SHOWN, WAITS_SHOWN] = [8, 4, 10];

function differenceLines({ text, outcomes, ranks, rankCount }: Difference, names: readonly string[]): string[] {
  const width = Math.max(...names.map(({ length }) => length));
  const byVariant = (indent: string, words: readonly string[]): string[] =>
    names.map((name, column) => printable(`${indent}${name.padEnd(width)}  ${words[column]}`));
  const unlisted = rankCount - RANKS_SHOWN;
  return [
    paint('bold', text),
    ...byVariant('  ', outcomes),
    ...ranks
      .slice(0, RANKS_SHOWN)
      .flatMap(({ rank, placedTasks }) => [`  Rank ${rank}`, ...byVariant('    ', placedTasks)]),
    ...(unlisted > 0 ? [`  And ${counted(unlisted, 'more rank')}.`] : []),
  ];
}

const verdictLines = ({ name, verdict, failureCost }: VariantOutcome): string[] =>
  verdict
    ? [
        `${name}: ${verdict.text}`,
        ...[...(failureCost ? [failureCost] : []), ...verdict.notes].map((note) => `  ${note}`),
      ].map(printable)
    : [];

function waitLines({ by, rows }: WaitTable, names: readonly string[]): string[] {
  const cells = rows
    .slice(0, WAITS_SHOWN)
    .map(({ name, jobs, waits }) => [
      by === 'kind' ? `Kind ${name.split(':')[0]}` : name,
      String(jobs),
      ...waits.map((own) => (own ? formatSpan(own.mean) : '–')),
    ]);
  const unlisted = rows.length - WAITS_SHOWN;
  return [
    '',
    ...table([[`Mean wait by ${by}`, 'Jobs', ...names], ...cells]),
    ...(unlisted > 0 ? [`And ${counted(unlisted, `more ${by}`)}.`] : []),
  ];
}

function comparisonLines({ variants, differences, differenceCount, summary, waits }: Comparison): string[] {
  const names = variants.map(({ name }) => name);
  const figures = metricsWorthShowing(variants).map((spec) => [
    spec.label,
    ...variants.map(({ metrics }) => formatMetric(spec, metrics?.[spec.key] ?? null)),
  ]);
  const heading =
    differenceCount > DIFFERENCES_SHOWN
      ? `The first ${DIFFERENCES_SHOWN} of ${differenceCount} differences:`
      : 'Differences:';
  const shown = differences.slice(0, DIFFERENCES_SHOWN).flatMap((difference) => differenceLines(difference, names));
  return [
    ...table([['', ...names], ...figures]),
    ...waits.flatMap((own) => waitLines(own, names)),
    ...(variants.length > 1 ? ['', summary, ...variants.flatMap(verdictLines)] : []),
    ...(differenceCount > 0 ? ['', heading, ...shown] : []),
  ];
}

const chanceLines = (chances: readonly StartChance[]): string[] =>
  table([
    ['Cluster', 'Partition', 'The job', 'Where'],
    ...chances.map(({ variant, partition, summary, place }) => [variant, partition, summary, place]),
  ]);

const changeLines = ({ name, configDiff }: VariantOutcome): string[] =>
  configDiff ? ['', paint('bold', name), shownDiff(configDiff.trimEnd())] : [];

const pickLines = ({ summary, answers, notes }: ClusterPick): string[] =>
  ['', summary, ...answers.map((answer) => `  ${answer.variant}: ${answer.summary}`), ...notes].map(printable);

/** Each is made from the plan with its workload, which says what partitions are meant. */
function queueVariants(
  service: Service,
  plan: Plan,
  { withPreemptible, withGpuLimit = [] }: CompareOptions,
): Variant[] {
  const forks: QueueFork[] = withGpuLimit.map((gpus) => ({ kind: 'gpu-limit', gpus }));
  if (withPreemptible) forks.unshift({ kind: 'preemptible' });
  return forks.map((fork) => {
    const { variant, cautions } = orFail(service.queueVariant({ plan, fork }), `--with-${fork.kind}`);
    for (const caution of cautions) warn(`${variant.name}: note: ${caution}`);
    return variant;
  });
}

/** Nodes fail in the plan and in each of these other variants, so that one sees which of them suffers least. */
function topologyVariants(service: Service, plan: Plan, options: CompareOptions): Variant[] {
  const { withBlockSizes = [], withSegment = [], withSwitches = [], withNoTopology, withFailed = [] } = options;
  function make(fork: TopologyFork): Variant {
    const option = fork.kind === 'failure' ? '--with-failed' : `--with-${fork.kind}`;
    const { variant, cautions } = orFail(service.topologyVariant({ plan, fork }), option);
    for (const caution of cautions) warn(`${variant.name}: note: ${caution}`);
    return variant;
  }
  const healthy = [
    ...withBlockSizes.map((value) => make({ kind: 'block-sizes', value })),
    ...withSegment.map((value) => make({ kind: 'segment', value })),
    ...withSwitches.map((value) => make({ kind: 'switches', value })),
    ...(withNoTopology ? [make({ kind: 'no-topology' })] : []),
  ];
  const failed = withFailed.flatMap((failure) =>
    [undefined, ...healthy].map((of) => make({ kind: 'failure', ...failure, of })),
  );
  return [...healthy, ...failed];
}

function planOf(service: Service, file: string | undefined, options: CompareOptions, command: Command): Plan {
  if (file === undefined && options.cluster === undefined)
    command.error('error: give a plan or a batch script, or a cluster with --cluster');
  const plan =
    file === undefined ? loadCluster(service, options.cluster ?? '', options.slurm) : loadPlan(service, file, options);
  const others = (options.with ?? []).map((name) => ({
    name,
    cluster: loadCluster(service, name, plan.slurm).cluster,
  }));
  const needsWorkload = namesWorkload(options) || (file === undefined && options.first === undefined);
  const base = needsWorkload ? { ...plan, workload: workloadOf(service, plan, options) } : plan;
  return {
    ...base,
    variants: [
      ...(plan.variants ?? []),
      ...others,
      ...queueVariants(service, base, options),
      ...topologyVariants(service, base, options),
    ],
  };
}

function compare(file: string | undefined, options: CompareOptions, command: Command): void {
  const service = createService();
  const plan = planOf(service, file, options, command);
  const comparison = service.compare({ plan });
  const firstStart = options.first === undefined ? undefined : orFail(service.firstStart({ plan, job: options.first }));
  const clusterPick =
    options.first === undefined ? undefined : orFail(service.pickCluster({ plan, job: options.first }));
  for (const { name, problem, caveats } of comparison.variants) {
    for (const caveat of caveats) warn(`${name}: warning: ${caveat}`);
    if (problem !== null) warn(`${name}: error: ${problem}`);
  }
  if (comparison.variants.some(({ problem }) => problem !== null)) process.exitCode = EXIT.badInput;
  if (options.json) return printJson({ workload: plan.workload, ...comparison, firstStart, clusterPick });
  if (options.csv) return print(comparisonCsv(comparison.variants).trimEnd());
  const workload = plan.workload ? [...describeWorkload(plan.workload).map(printable), ''] : [];
  print(
    [
      ...workload,
      ...(firstStart ? chanceLines(firstStart) : comparisonLines(comparison)),
      ...(clusterPick ? pickLines(clusterPick) : []),
      ...(options.showChanges ? comparison.variants.flatMap(changeLines) : []),
      '',
      paint('dim', comparison.note),
    ].join('\n'),
  );
}

const another = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .summary('play the same work on variants or other clusters, side by side')
    .description(
      "Play a plan's commands, a batch script or a workload on each variant, and print the figures and what lands differently.",
    )
    .argument('[file]', 'a plan or a batch script')
    .option('-w, --with <folder|preset>', 'another cluster to compare with (repeatable)', another)
    .option('--with-preemptible', 'compare with a preemptible partition for the kinds that --preemptible marks')
    .option(
      '--with-gpu-limit <gpus>',
      'compare with a limit on each user’s GPUs (repeatable)',
      (text, earlier: number[] = []) => [...earlier, wholeNumber(1)(text)],
    )
    .option('--with-block-sizes <sizes>', 'compare with other BlockSizes, such as 18,36 (repeatable)', another)
    .option(
      '--with-segment <nodes|none>',
      'compare with this --segment on each larger job that it divides (repeatable)',
      another,
    )
    .option(
      '--with-switches <count[@time]|none>',
      'compare with this --switches on each job of several nodes (repeatable)',
      another,
    )
    .option('--with-no-topology', 'compare with no blocks or switches')
    .option(
      `--with-failed ${FAILURE_FORM}`,
      'compare with these nodes down, or one in each of so many blocks or leaf switches, from the start or from a time (repeatable)',
      (text, earlier: WantedFailure[] = []) => [...earlier, readFailure(text)],
    )
    .option('--show-changes', 'print each variant’s diff, and its commands for sacctmgr')
    .option('--first <job>', 'say which cluster and partition would start this sbatch line first, and which -M picks');
  addWorkloadOptions(addPlanOptions(command))
    .option('--json', 'print the comparison as JSON')
    .addOption(new Option('--csv', 'print each variant’s figures as CSV').conflicts(['json', 'first', 'showChanges']))
    .action(compare);
}
