import type { Command } from 'commander';
import {
  counted,
  createService,
  formatMetric,
  metricsWorthShowing,
  type Comparison,
  type Difference,
  type Plan,
  type Service,
  type StartChance,
  type VariantOutcome,
} from '../core/app';
import {
  addWorkloadOptions,
  describeWorkload,
  namesWorkload,
  orFail,
  workloadOf,
  type WorkloadOptions,
} from './compare-options';
import { addPlanOptions, loadCluster, loadPlan, type PlanOptions } from './load-plan';
import { EXIT, paint, print, printable, printJson, table, warn } from './output';

interface CompareOptions extends PlanOptions, WorkloadOptions {
  readonly with?: readonly string[];
  readonly first?: string;
  readonly json?: boolean;
}

const [DIFFERENCES_SHOWN, RANKS_SHOWN] = [8, 4];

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

const verdictLines = ({ name, verdict }: VariantOutcome): string[] =>
  verdict ? [`${name}: ${verdict.text}`, ...verdict.notes.map((note) => `  ${note}`)].map(printable) : [];

function comparisonLines({ variants, differences, differenceCount, summary }: Comparison): string[] {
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
    ...(variants.length > 1 ? ['', summary, ...variants.flatMap(verdictLines)] : []),
    ...(differenceCount > 0 ? ['', heading, ...shown] : []),
  ];
}

const chanceLines = (chances: readonly StartChance[]): string[] =>
  table([
    ['Cluster', 'Partition', 'The job', 'Where'],
    ...chances.map(({ variant, partition, summary, place }) => [variant, partition, summary, place]),
  ]);

function planOf(service: Service, file: string | undefined, options: CompareOptions, command: Command): Plan {
  if (file === undefined && options.cluster === undefined)
    command.error('error: give a plan or a batch script, or a cluster with --cluster');
  const plan = file === undefined ? loadCluster(service, options.cluster ?? '') : loadPlan(service, file, options);
  const others = (options.with ?? []).map((name) => ({ name, cluster: loadCluster(service, name).cluster }));
  const needsWorkload = namesWorkload(options) || (file === undefined && options.first === undefined);
  return {
    ...plan,
    variants: [...(plan.variants ?? []), ...others],
    ...(needsWorkload && { workload: workloadOf(service, plan, options) }),
  };
}

function compare(file: string | undefined, options: CompareOptions, command: Command): void {
  const service = createService();
  const plan = planOf(service, file, options, command);
  const comparison = service.compare({ plan });
  const firstStart = options.first === undefined ? undefined : orFail(service.firstStart({ plan, job: options.first }));
  for (const { name, problem, caveats } of comparison.variants) {
    for (const caveat of caveats) warn(`${name}: warning: ${caveat}`);
    if (problem !== null) warn(`${name}: error: ${problem}`);
  }
  if (comparison.variants.some(({ problem }) => problem !== null)) process.exitCode = EXIT.badInput;
  if (options.json) return printJson({ workload: plan.workload, ...comparison, firstStart });
  const workload = plan.workload ? [...describeWorkload(plan.workload).map(printable), ''] : [];
  print(
    [
      ...workload,
      ...(firstStart ? chanceLines(firstStart) : comparisonLines(comparison)),
      '',
      paint('dim', comparison.note),
    ].join('\n'),
  );
}

export function addCompareCommand(program: Command): void {
  const command = program
    .command('compare')
    .summary('play the same work on variants or other clusters, side by side')
    .description(
      "Play a plan's commands, a batch script or a workload on each variant, and print the figures and what lands differently.",
    )
    .argument('[file]', 'a plan or a batch script')
    .option(
      '-w, --with <folder|preset>',
      'another cluster to compare with (repeatable)',
      (name, earlier: string[] = []) => [...earlier, name],
    )
    .option('--first <job>', 'say which cluster and partition would start this sbatch line first');
  addWorkloadOptions(addPlanOptions(command)).option('--json', 'print the comparison as JSON').action(compare);
}
