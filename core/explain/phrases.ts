import { formatHostlist } from '../base/hostlist';
import { at, groupBy, sumBy } from '../base/lists';
import { formatDuration } from '../base/quantities';
import { counted, formatMemory } from '../base/units';
import type { Cluster } from '../model/cluster';
import type { GresGrant } from '../model/gres';
import type { Ending } from '../simulate/records';

const NOUNS: Readonly<Record<string, string>> = {
  cpus: 'CPU',
  gpu: 'GPU',
  mps: 'MPS share',
  shard: 'shard',
  nic: 'NIC',
  nodes: 'node',
  'idle nodes': 'idle node',
  tasks: 'task',
  threads: 'thread',
  steps: 'step',
  ports: 'port',
  minutes: 'minute',
};

const nounOf = (resource: string): string | undefined => (Object.hasOwn(NOUNS, resource) ? NOUNS[resource] : undefined);

/** "2 GPUs", "16 GiB of memory", "5 of bw". */
export function amountOf(resource: string, count: number): string {
  const noun = nounOf(resource);
  return resource === 'memory'
    ? `${formatMemory(count)} of memory`
    : noun
      ? counted(count, noun)
      : `${count} of ${resource}`;
}

export const bareAmount = (resource: string, count: number): string =>
  count === 0 ? 'none' : resource === 'memory' ? formatMemory(count) : String(count);

export const resourceName = (resource: string): string => (nounOf(resource) ? `${nounOf(resource)}s` : resource);

export const nodeNames = ({ nodes }: Cluster, indexes: readonly number[]): string =>
  formatHostlist(indexes.toSorted((a, b) => a - b).map((index) => at(nodes, index).name));

export function listed(items: readonly string[], most = 4): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}` : (shown[0] ?? '');
}

/** A time of the plan, or a length of time, as scontrol writes it. */
export const clock = (seconds: number): string => formatDuration(seconds, true);

/** "job 3", "jobs 3 and 4_1". */
export const jobsNamed = (jobs: readonly { readonly label: string }[]): string =>
  `${jobs.length > 1 ? 'jobs' : 'job'} ${listed(jobs.map(({ label }) => label))}`;

/** "Step 1.0 is in its way."; nothing where none is. */
export function inItsWay(kind: 'Job' | 'Step', labels: readonly string[]): string {
  if (labels.length === 0) return '';
  return labels.length > 1 ? `${kind}s ${listed(labels)} are in its way.` : `${kind} ${listed(labels)} is in its way.`;
}

export const gresAmounts = (grants: readonly GresGrant[]): string[] =>
  [...groupBy(grants, ({ name }) => name)].map(([name, same]) =>
    amountOf(
      name,
      sumBy(same, ({ count }) => count),
    ),
  );

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const ENDINGS: Readonly<Record<Ending | 'outlived', readonly [headline: string, summary: string]>> = {
  completed: ['Finished', 'It ran to its end and gave back what it held.'],
  cancelled: ['Cancelled', 'It was cancelled.'],
  timeout: ['Timed out', 'It reached its time limit and was killed.'],
  'node-fail': ['Lost a node', 'One of its nodes failed.'],
  failed: ['Failed', 'It failed.'],
  'job-ended': ['Killed with its job', 'Its job ended first.'],
  'script-ended': [
    'Killed with its script',
    'The batch script ended without waiting for it. Add wait after steps that end in &.',
  ],
  outlived: ['Ends with its script', 'It runs in the background, and ends with the script if it has not by then.'],
  resized: ['Ended by a resize', 'Its nodes were given up or handed to another job.'],
  preempted: ['Preempted', 'It was ended to make room for another job.'],
  deadline: ['Missed its deadline', 'It could no longer end by its --deadline, so Slurm cancelled it.'],
};
