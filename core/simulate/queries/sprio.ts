import type { Partition } from '../../model/cluster';
import type { PriorityQuery } from '../../model/command';
import type { FactorName, PriorityFactors, PriorityTerm } from '../../model/priority';
import type { PrioritySettings } from '../../model/scheduling';
import { jobsNamed, passes } from '../control/targets';
import { isInSprio, priorityFactorsOf } from '../jobs/ranking';
import type { JobRecord } from '../records';
import type { World } from '../world';
import { notModelled, readFormat, writeRows, type Column } from './columns';
import { accountOf, qosOf, userOf } from './queue-facts';
import { fixed, priorityFraction } from './resource-text';
import { sortedBy } from './sorting';

interface Row {
  readonly job: JobRecord;
  readonly partition: Partition;
  readonly factors: PriorityFactors;
}

/** Each factor's letter and heading. The capital gives the points, and the small letter the factor. */
const FACTORS: readonly (readonly [FactorName, string, string])[] = [
  ['age', 'a', 'AGE'],
  ['assoc', 'b', 'ASSOC'],
  ['fairshare', 'f', 'FAIRSHARE'],
  ['jobSize', 'j', 'JOBSIZE'],
  ['partition', 'p', 'PARTITION'],
  ['qos', 'q', 'QOS'],
];

const tresText = ({ factors }: Row, text: (term: PriorityTerm) => string): string =>
  [...factors.tres].flatMap(([name, term]) => (term.points === 0 ? [] : `${name}=${text(term)}`)).join();

const COLUMNS: readonly Column<Row>[] = [
  ['i', '', 'JOBID', ({ job }) => job.id],
  ['r', '', 'PARTITION', ({ partition }) => partition.name],
  ['u', '', 'USER', ({ job }) => userOf(job)],
  ['o', '', 'ACCOUNT', ({ job }) => accountOf(job) ?? '(null)'],
  ['n', '', 'QOSNAME', ({ job }) => qosOf(job) ?? '(null)'],
  ['Y', '', 'PRIORITY', ({ factors }) => factors.priority],
  ['y', '', 'PRIORITY', ({ factors }) => priorityFraction(factors.priority)],
  ['S', '', 'SITE', () => 0],
  ['N', '', 'NICE', ({ factors }) => factors.nice],
  ['T', '', 'TRES', (row) => tresText(row, ({ points }) => fixed(points, 0))],
  ['t', '', 'TRES', (row) => tresText(row, ({ factor }) => fixed(factor, 2))],
  ...FACTORS.flatMap(([name, letter, heading]): Column<Row>[] => [
    [letter.toUpperCase(), '', heading, ({ factors }) => fixed(factors.terms[name].points, 0)],
    [letter, '', heading, ({ factors }) => fixed(factors.terms[name].factor, 7)],
  ]),
];

/** The same letters, for the line of `--weights`. */
function weightColumns({ weights, tresWeightsText }: PrioritySettings): Column<null>[] {
  const values = new Map<string, string | number>([
    ['i', 'Weights'],
    ['S', 1],
    ...['t', 'T'].map((letter) => [letter, tresWeightsText] as const),
    ...FACTORS.flatMap(([name, letter]) => [letter, letter.toUpperCase()].map((own) => [own, weights[name]] as const)),
  ]);
  return COLUMNS.map(([letter, name, heading]) => [letter, name, heading, () => values.get(letter) ?? '']);
}

/** The short form leaves out each factor that has no weight. */
function usualFormat({ long, normalised, filter }: PriorityQuery, { weights, tresWeights }: PrioritySettings): string {
  const cell = (letter: string, width = 10): string =>
    normalised ? `%${width}${letter}` : `%.${width}${letter.toUpperCase()}`;
  const factors = FACTORS.filter(([name]) => long || weights[name] > 0).map(([, letter]) =>
    long && letter === 'q' ? `${normalised ? '%10n' : '%.10n'} ${cell(letter)}` : cell(letter),
  );
  const cells = [
    '%.15i %9r',
    (long || filter.users.length > 0) && '%.8u',
    long && '%.8o',
    cell('y'),
    !normalised && '%.10S',
    ...factors,
    long && !normalised && '%.11N',
    (long || tresWeights.size > 0) && cell('t', 20),
  ];
  return cells.filter(Boolean).join(' ');
}

function rowsListed(world: World, { targets, filter }: PriorityQuery): Row[] {
  const named = targets.length > 0 ? targets.flatMap((id) => jobsNamed(world, id)) : world.jobs;
  const waiting = named.filter((job) => job.state === 'pending' && isInSprio(world, job));
  // An array's waiting tasks are one job to Slurm, under the array's id.
  const byId = new Map(waiting.toReversed().map((job) => [job.array?.job ?? job.id, job]));
  return [...byId].flatMap(([id, job]) =>
    (passes(job, filter) ? (job.submission?.admitted.partitions ?? []) : [])
      .filter(({ name }) => filter.partitions.length === 0 || filter.partitions.includes(name))
      .flatMap((partition) => {
        const factors = priorityFactorsOf(world, job.key, partition);
        return factors ? [{ job: { ...job, id }, partition, factors }] : [];
      })
      .sort((a, b) => b.factors.priority - a.factors.priority),
  );
}

function sortKey(letter: string): ((row: Row) => string | number) | undefined {
  const value = COLUMNS.find(([own]) => own === letter)?.[3];
  return value && (/[ruontT]/.test(letter) ? value : (row) => Number(value(row)));
}

export function sprio(world: World, query: PriorityQuery): string {
  const { priority } = world.cluster.settings.scheduling;
  if (priority.plugin === 'basic')
    return "You are not running a supported priority plugin\n(priority/basic).\nOnly 'priority/multifactor' is supported.";
  const format = query.format ?? { style: 'letters', text: usualFormat(query, priority) };
  if (query.weights) {
    const cells = readFormat(format, weightColumns(priority));
    return typeof cells === 'string' ? notModelled('sprio', cells) : writeRows(cells, [null], query.header);
  }
  const cells = readFormat(format, COLUMNS);
  const rows = sortedBy(rowsListed(world, query), `${query.sort ?? ''},i`, sortKey);
  if (typeof cells === 'string') return notModelled('sprio', cells);
  return typeof rows === 'string' ? notModelled('sprio', rows) : writeRows(cells, rows, query.header);
}
