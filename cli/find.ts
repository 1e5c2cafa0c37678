import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  counted,
  createService,
  formatRanges,
  LIMITS,
  nearestRelease,
  parseRanges,
  type Grouping,
  type RankBinding,
  type WantedLayout,
} from '../core/app';
import { orFail, wholeNumber } from './compare-options';
import { loadCluster } from './load-plan';
import { paint, print, printable, printJson, table } from './output';
import { releaseOption, type ReleaseOption } from './release-option';

interface FindOptions extends ReleaseOption {
  readonly cluster: string;
  readonly nodes: number;
  readonly ranksPerNode: number;
  readonly threads: number;
  readonly gpusPerRank?: number;
  readonly ranksPerGpu?: number;
  readonly smt?: boolean;
  readonly near?: boolean;
  readonly place?: readonly RankBinding[];
  readonly segment?: number;
  readonly spreadSegments?: boolean;
  readonly switches?: number;
  readonly in?: string;
  readonly like?: string;
  readonly json?: boolean;
}

function addBinding(text: string, earlier: readonly RankBinding[] = []): RankBinding[] {
  const [cores, gpus = [], extra] = text.split(':').map((part) => parseRanges(part.trim(), LIMITS.cpusPerNode));
  if (!cores || !gpus || extra !== undefined)
    throw new InvalidArgumentError('Write it as CORES or CORES:GPUS, such as 8-15:2.');
  return [...earlier, { cores, gpus }];
}

function wantedBy({
  nodes,
  place,
  ranksPerNode,
  threads,
  gpusPerRank,
  ranksPerGpu,
  smt = false,
  near = false,
}: FindOptions): WantedLayout {
  if (place) return { kind: 'placed', nodes, ranks: place };
  const gpus = gpusPerRank ?? Number(near || ranksPerGpu !== undefined);
  return {
    kind: 'described',
    nodes,
    ranksPerNode,
    threadsPerRank: threads,
    smt,
    gpusPerRank: gpus,
    ranksPerGpu: ranksPerGpu ?? 1,
    nearGpu: near,
  };
}

function groupingOf({ segment, spreadSegments, switches }: FindOptions): Grouping | undefined {
  if (segment !== undefined) return { kind: 'segment', count: segment, apart: spreadSegments };
  return switches === undefined ? undefined : { kind: 'switches', count: switches };
}

function find(options: FindOptions, command: Command): void {
  if (options.spreadSegments && options.segment === undefined)
    command.error('error: --spread-segments needs --segment');
  const service = createService();
  const job =
    options.in === undefined
      ? []
      : [{ kind: 'run', id: 'job', text: options.in.replace(/^\s*(?=-)/, 'salloc ') } as const];
  const plan = { ...loadCluster(service, options.cluster, options.slurm), commands: job };
  const answer = orFail(
    service.findFlags({
      plan,
      wanted: wantedBy(options),
      in: job[0]?.id,
      node: options.like,
      grouping: groupingOf(options),
    }),
  );
  if (options.json) return printJson(answer);
  const rows = answer.ranks.map(({ cores, gpus }, rank) => [
    String(rank),
    formatRanges(cores),
    formatRanges(gpus) || '-',
  ]);
  const how = answer.lastResort ? 'It takes a map or a mask.' : 'It needs no map or mask.';
  print(
    [
      paint('bold', answer.line),
      '',
      ...table([['Rank', `Cores on ${answer.node}`, 'GPUs'], ...rows]),
      '',
      ...(answer.span === null ? [] : [printable(answer.span)]),
      paint(
        'dim',
        `Confirmed by simulation of Slurm ${nearestRelease(plan.slurm)}, after trying ${counted(answer.tried, 'line')}. ${how}`,
      ),
    ].join('\n'),
  );
}

export function addFindCommand(program: Command): void {
  program
    .command('find')
    .summary('find the shortest srun line that places ranks as you want')
    .description('Say what you want, or where each rank goes, and get the shortest srun line that gives exactly that.')
    .requiredOption(
      '-c, --cluster <folder|preset>',
      'a folder with slurm.conf, a preset, or a plan whose cluster to use',
    )
    .addOption(releaseOption())
    .option('-N, --nodes <count>', 'nodes', wholeNumber(1), 1)
    .option('-r, --ranks-per-node <count>', 'ranks on each node', wholeNumber(1), 1)
    .option('-t, --threads <count>', 'threads of each rank, each on a core of its own', wholeNumber(1), 1)
    .option('--smt', 'put threads on all the hardware threads of a core')
    .option('-g, --gpus-per-rank <count>', 'GPUs of each rank', wholeNumber(0))
    .option('--ranks-per-gpu <count>', 'ranks that share each GPU', wholeNumber(1))
    .option('--near', 'keep each rank on cores beside its GPU')
    .addOption(
      new Option(
        '--place <cores:gpus>',
        'the cores and GPUs of the next rank on each node, such as 8-15:2 (repeatable)',
      )
        .argParser(addBinding)
        .conflicts(['ranksPerNode', 'threads', 'smt', 'gpusPerRank', 'ranksPerGpu', 'near']),
    )
    .option('--segment <nodes>', 'keep the nodes in groups of so many, each within one block', wholeNumber(1))
    .option('--spread-segments', 'give each group a block of its own')
    .addOption(
      new Option('--switches <count>', 'keep the nodes on at most so many leaf switches')
        .argParser(wholeNumber(1))
        .conflicts('segment'),
    )
    .option('--in <job>', 'find a step for this salloc or sbatch line, not a job of its own')
    .option('--like <node>', 'use nodes of the same kind as this one')
    .option('--json', 'print the answer as JSON')
    .action(find);
}
