import { at, groupBy } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { formatDuration } from '../../base/quantities';
import type { QueueQuery } from '../../model/command';
import { jobsNamed, partitionNames, passes } from '../control/targets';
import { elapsed, isLive, type JobRecord } from '../records';
import type { World } from '../world';
import { notModelled, readFormat, writeRows, type Column } from './columns';
import { amountsText, hostsOf, memoryText } from './resource-text';
import {
  askedTres,
  heldTres,
  reasonText,
  cpuCountOf,
  jobStateText,
  limitOf,
  listedSteps,
  memoryOf,
  nodeCountOf,
  type ListedStep,
} from './work-facts';

const SHORT_STATES: Readonly<Record<string, string>> = {
  PENDING: 'PD',
  RUNNING: 'R',
  SUSPENDED: 'S',
  COMPLETED: 'CD',
  CANCELLED: 'CA',
  TIMEOUT: 'TO',
  NODE_FAIL: 'NF',
  FAILED: 'F',
};

/** Every job belongs to one user. */
const USER = 'user';

const jobColumns = (world: World): Column<JobRecord>[] => [
  ['i', 'jobarrayid', 'JOBID', ({ label }) => label],
  ['A', 'jobid', 'JOBID', ({ id }) => id],
  ['P', 'partition', 'PARTITION', (job) => partitionNames(job).join(',')],
  ['j', 'name', 'NAME', ({ name }) => name],
  ['u', 'username', 'USER', () => USER],
  ['t', 'statecompact', 'ST', (job) => SHORT_STATES[jobStateText(job)] ?? ''],
  ['T', 'state', 'STATE', jobStateText],
  ['M', 'timeused', 'TIME', ({ clock }) => formatDuration(elapsed(clock, world.now))],
  ['l', 'timelimit', 'TIME_LIMIT', (job) => formatDuration(limitOf(job))],
  ['L', 'timeleft', 'TIME_LEFT', (job) => formatDuration(Math.max(0, limitOf(job) - elapsed(job.clock, world.now)))],
  ['D', 'numnodes', 'NODES', nodeCountOf],
  ['C', 'numcpus', 'CPUS', cpuCountOf],
  ['m', 'minmemory', 'MIN_MEMORY', (job) => memoryText(memoryOf(world, job).mebibytes)],
  [
    'b',
    'tres-per-node',
    'TRES_PER_NODE',
    ({ submission }) => amountsText(submission?.sent.gres.perNode ?? []) || 'N/A',
  ],
  ['N', 'nodelist', 'NODELIST', ({ allocation }) => hostsOf(allocation?.nodes ?? [])],
  ['r', 'reason', 'REASON', reasonText],
  ['', 'tres-alloc', 'TRES_ALLOC', (job) => heldTres(job) ?? askedTres(world, job)],
  [
    'R',
    'reasonlist',
    'NODELIST(REASON)',
    (job) => (job.allocation ? hostsOf(job.allocation.nodes) : `(${reasonText(job)})`),
  ],
];

const STEP_COLUMNS: readonly Column<ListedStep>[] = [
  ['i', 'stepid', 'STEPID', ({ label }) => label],
  ['j', 'stepname', 'NAME', ({ name }) => name],
  ['P', 'partition', 'PARTITION', ({ job }) => partitionNames(job).join(',')],
  ['u', 'username', 'USER', () => USER],
  ['M', 'timeused', 'TIME', ({ seconds }) => formatDuration(seconds)],
  ['A', 'numtasks', 'TASKS', ({ tasks }) => tasks],
  ['N', 'nodes', 'NODELIST', ({ nodes }) => nodes],
];

/** An array's pending tasks share one line. */
function withArraysFolded(jobs: readonly JobRecord[]): JobRecord[] {
  return [...groupBy(jobs, ({ array, state, key }) => (array && state === 'pending' ? array.job : key)).values()].map(
    (same) => {
      const first = at(same, 0);
      if (!first.array || first.state !== 'pending') return first;
      const { job, atOnce } = first.array;
      const indexes = formatRanges(same.map(({ array }) => array?.index ?? 0));
      return { ...first, id: job, label: `${job}_[${indexes}${atOnce ? `%${atOnce}` : ''}]` };
    },
  );
}

/** Pending jobs that could start come first, and held ones last. */
const standing = ({ state, held, reason }: JobRecord): number =>
  state !== 'pending' ? 0 : held ? 3 : reason?.startsWith('Dependency') ? 2 : reason?.startsWith('Partition') ? 1 : 0;

/** By partition, then by state. */
function inListOrder(jobs: readonly JobRecord[]): JobRecord[] {
  const text = (job: JobRecord): string => `${partitionNames(job).join()} ${SHORT_STATES[jobStateText(job)]}`;
  return jobs.toSorted((a, b) =>
    text(a) === text(b) ? standing(a) - standing(b) || a.order - b.order : text(a) < text(b) ? -1 : 1,
  );
}

export function jobsListed(world: World, { targets, filter }: QueueQuery): JobRecord[] {
  const named = targets.length > 0 ? targets.flatMap((id) => jobsNamed(world, id)) : world.jobs;
  return named.filter((job) => (isLive(job) || filter.states.includes('ALL')) && passes(job, filter));
}

export function squeue(world: World, query: QueueQuery): string {
  const { steps, header, long, format } = query;
  const jobs = jobsListed(world, query);
  if (steps) {
    const cells = readFormat(format ?? { style: 'letters', text: '%.15i %.8j %.9P %.8u %.9M %N' }, STEP_COLUMNS);
    return typeof cells === 'string'
      ? notModelled('squeue', cells)
      : writeRows(
          cells,
          inListOrder(jobs).flatMap((job) => listedSteps(world, job)),
          header,
        );
  }
  const text = long ? '%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R' : '%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R';
  const cells = readFormat(format ?? { style: 'letters', text }, jobColumns(world));
  return typeof cells === 'string'
    ? notModelled('squeue', cells)
    : writeRows(cells, inListOrder(withArraysFolded(jobs)), header);
}
