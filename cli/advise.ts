import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Option, type Command } from 'commander';
import {
  counted,
  createService,
  formatMetric,
  METRICS,
  rankingCsv,
  type Advice,
  type Candidate,
  type Goal,
  type Ranked,
  type Trial,
  type WantedFailure,
} from '../core/app';
import { answerTrials, tryOnWorkers, WORKER_COMMAND } from './advise-workers';
import {
  addWorkloadOptions,
  describeWorkload,
  FAILURE_FORM,
  orFail,
  readFailure,
  shownDiff,
  wholeNumber,
  workloadOf,
  type WorkloadOptions,
} from './compare-options';
import { writeText } from './files';
import { loadCluster, loadPlan } from './load-plan';
import { paint, print, printable, printJson, table, warn } from './output';
import { releaseOption, type ReleaseOption } from './release-option';

interface AdviseOptions extends WorkloadOptions, ReleaseOption {
  readonly cluster?: string;
  readonly goal: Goal;
  readonly top: number;
  readonly threads: number;
  readonly diff?: string;
  readonly failed?: WantedFailure;
  readonly csv?: boolean;
  readonly json?: boolean;
}

const COLUMNS = new Map([
  ['local', 'Local'],
  ['gpu', 'GPU use'],
  ['stranded', 'Stranded'],
  ['fragmentation', 'Fragmented'],
  ['blockedGpus', 'GPUs idled'],
  ['blocks', 'Blocks'],
  ['switches', 'Switches'],
  ['together', 'Together'],
  ['meanWait', 'Mean wait'],
  ['userWait', 'Of a user'],
  ['unmarkedWait', 'Not preemptible'],
  ['finish', 'Finish'],
  ['lostWork', 'Lost'],
  ['notRun', 'Not run'],
]);

/** These are shown only where some outcome has any. */
const OCCASIONAL = [
  'userWait',
  'unmarkedWait',
  'lostWork',
  'fragmentation',
  'blockedGpus',
  'blocks',
  'switches',
  'together',
];

function adviceLines({ ranking, tried, refused, winner, note }: Advice, top: number): string[] {
  const specs = METRICS.filter(
    ({ key }) => COLUMNS.has(key) && (!OCCASIONAL.includes(key) || ranking.some(({ metrics }) => metrics[key])),
  );
  const row = ({ rank, score, metrics, changes }: Ranked): string[] => [
    String(rank),
    score.toFixed(1),
    ...specs.map((spec) => formatMetric(spec, metrics[spec.key])),
    changes.join('; ') || 'As it is today',
  ];
  const [best] = ranking;
  const forUsers = winner.flags.map((line) => `  ${line}`);
  const verdict = best?.changes.length
    ? [
        paint('bold', 'The winner, against today'),
        ...best.gains.map((text) => paint('green', `  + ${text}`)),
        ...best.costs.map((text) => paint('yellow', `  - ${text}`)),
        ...best.cautions.map((text) => paint('yellow', `  ! ${text}`)),
        '',
        ...(forUsers.length > 0 ? [paint('bold', 'For users'), ...forUsers, ''] : []),
        ...(winner.diff ? [shownDiff(winner.diff)] : ['No file has to change.', '']),
      ]
    : ['No change beats the configuration as it is.', ''];
  return [
    `${counted(tried, 'configuration')} tried${refused > 0 ? `, of which Slurm would refuse ${refused}` : ''}.`,
    '',
    ...table([
      ['#', 'Score', ...specs.map(({ key }) => COLUMNS.get(key) ?? key), 'Changes'],
      ...ranking.filter(({ rank, changes }) => rank <= top || changes.length === 0).map(row),
    ]),
    '',
    ...verdict,
    paint('dim', note),
  ];
}

/** A terminal gets one line that is written over, and a log a line for each quarter. */
function showProgress(done: number, total: number, what: string): void {
  const text = `Tried ${done} of ${counted(total, what)}`;
  if (process.stderr.isTTY) process.stderr.write(done === total ? `\r${' '.repeat(text.length)}\r` : `\r${text}`);
  else if (Math.floor((done * 4) / total) > Math.floor(((done - 1) * 4) / total)) warn(text);
}

async function advise(given: string | undefined, options: AdviseOptions, command: Command): Promise<void> {
  const service = createService();
  const source = options.cluster ?? given ?? command.error('error: give a folder with slurm.conf, a preset or a plan');
  const plan =
    given !== undefined && statSync(given, { throwIfNoEntry: false })?.isFile()
      ? loadPlan(service, given, options)
      : loadCluster(service, source, options.slurm);
  const study = {
    cluster: plan.cluster,
    siteFiles: plan.siteFiles,
    workload: workloadOf(service, plan, options),
    failure: options.failed,
  };
  const { candidates, skipped } = orFail(service.planSweep(study));
  for (const reason of skipped) warn(`not swept: ${reason}`);
  const tryAll = (some: readonly Candidate[], what: string): Promise<Trial[]> =>
    tryOnWorkers(study, some, options.threads, (done) => showProgress(done, some.length, what));
  const first = await tryAll(candidates, 'configuration');
  const trials = [...first, ...(await tryAll(service.followUps({ ...study, trials: first }), 'further configuration'))];
  const advice = orFail(service.rankTrials({ ...study, trials, goal: options.goal }));
  for (const caveat of advice.ranking[0]?.caveats ?? []) warn(`warning: ${caveat}`);
  if (advice.ranking.every(({ metrics }) => !metrics.longestWait))
    warn('warning: no job ever waits, so this says nothing about the queue. Raise --jobs, or lower --every.');
  if (options.diff !== undefined) writeText(options.diff, advice.winner.diff);
  if (options.json) printJson({ workload: study.workload, skipped, ...advice });
  else if (options.csv) print(rankingCsv(advice).trimEnd());
  else print([...describeWorkload(study.workload).map(printable), '', ...adviceLines(advice, options.top)].join('\n'));
}

export function addAdviseCommand(program: Command): void {
  const command = program
    .command('advise')
    .summary("rank a cluster's possible configurations for a workload, and give the best as a diff")
    .description(
      'Sweep GPU affinity, NUMA or L3 as socket, enforced binding, RestrictedCoresPerGPU, DefCpuPerGPU, default memory, GPU sharing, BlockSizes, --segment, --switches, a preemptible partition and GPU limits. Ctrl+C cancels.',
    )
    .argument('[cluster]', 'a folder with slurm.conf, a preset, or a plan')
    .option('-c, --cluster <folder|preset>', "the same; with a plan, use this cluster for the plan's workload");
  addWorkloadOptions(command)
    .addOption(releaseOption())
    .addOption(
      new Option('--goal <goal>', 'what matters most')
        .choices(['balanced', 'locality', 'throughput'])
        .default('balanced'),
    )
    .option(
      `--failed ${FAILURE_FORM}`,
      'play each with these nodes down, or one in each of so many blocks or leaf switches',
      readFailure,
    )
    .option('--top <count>', 'how many to list', wholeNumber(1), 5)
    .addOption(
      new Option('--threads <count>', 'worker threads')
        .argParser(wholeNumber(1))
        .default(Math.min(8, availableParallelism()), 'one a core, up to 8'),
    )
    .option('--diff <file>', 'write the winner as a patch for "patch -p1"')
    .option('--json', 'print the whole ranking as JSON')
    .addOption(new Option('--csv', 'print the whole ranking as CSV').conflicts('json'))
    .action(advise);
  program.command(WORKER_COMMAND, { hidden: true }).action(answerTrials);
}
