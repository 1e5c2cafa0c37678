import { at, sumBy } from '../../base/lists';
import { succeed, type Result } from '../../base/result';
import { cpusPerCore } from '../../model/cluster';
import { ERRORS } from '../errors';
import { stop, type Attempt } from './attempt';
import type { Candidates } from './candidate-nodes';

export interface StepSize {
  readonly tasks: number;
  readonly cpus: number;
  readonly minNodes: number;
  readonly maxNodes: number;
}

/**
 * With `-c` and no `-n`, a step has as many tasks as the job's CPUs on its largest nodes hold. Only nodes without a
 * step count, unless it has `--overlap` or `--relative`; nodes that it names do not count at all.
 */
function tasksToFill(attempt: Attempt, { others, idle, minNodes, maxNodes }: Candidates): Result<number, string> {
  const { request, job, cluster, threadsPerCore, cpusPerTask } = attempt;
  if (request.relative !== null && !request.overlap && !cluster.settings.rules.fillsRelativeNodesWithTasks)
    return stop(attempt, ERRORS.busy, { kind: 'relative-unsized' });
  const among = request.overlap || request.relative !== null ? others : idle;
  if (among.length < minNodes)
    return stop(attempt, ERRORS.busy, {
      kind: 'too-few',
      resource: 'idle nodes',
      needed: minNodes,
      free: among.length,
    });
  const largest = among
    .map(({ place }) => at(job.nodes, place))
    .map(({ node, cpus }) =>
      threadsPerCore === null ? cpus : Math.ceil(cpus / cpusPerCore(node.type)) * threadsPerCore,
    )
    .sort((a, b) => b - a)
    .slice(0, maxNodes);
  const tasks = sumBy(largest, (cpus) => Math.floor(cpus / Math.max(1, cpusPerTask)));
  if (tasks > 0) return succeed(tasks);
  const limit = largest[0] ?? 0;
  return stop(attempt, ERRORS.tooManyCpus, { kind: 'too-large', resource: 'cpus', needed: cpusPerTask, limit });
}

/**
 * Where the job has as many CPUs on each node as on the next, a step's CPUs say how many nodes it needs at least, and
 * under `Pack` at most. A step that uses fewer threads of a core than its job needs the idle ones too.
 */
function onEqualNodes(attempt: Attempt, size: StepSize): Result<StepSize, string> {
  const { job, request, threadsPerCore } = attempt;
  const { node, usableCpus } = at(job.nodes, 0);
  if (size.cpus === 0 || job.nodes.some((other) => other.usableCpus !== usableCpus)) return succeed(size);
  const threads = cpusPerCore(node.type);
  const used = threadsPerCore === job.request.threadsPerCore ? threads : (threadsPerCore ?? threads);
  if (used > threads)
    return stop(attempt, ERRORS.threadsPerCore, {
      kind: 'too-large',
      resource: 'threads',
      needed: used,
      limit: threads,
    });
  const needed = used < threads ? Math.ceil(size.cpus / used) * threads : size.cpus;
  const minNodes = Math.max(size.minNodes, Math.ceil(needed / usableCpus));
  if (request.distribution.pack) return succeed({ ...size, minNodes, maxNodes: minNodes });
  if (minNodes <= size.maxNodes) return succeed({ ...size, minNodes });
  const limit = size.maxNodes * usableCpus;
  return stop(attempt, ERRORS.tooManyCpus, { kind: 'too-large', resource: 'cpus', needed, limit });
}

export function stepSize(attempt: Attempt, candidates: Candidates): Result<StepSize, string> {
  const { request, cpusPerTask } = attempt;
  const { minNodes, maxNodes } = candidates;
  const tasks = request.tasks === null ? tasksToFill(attempt, candidates) : succeed(request.tasks);
  if (!tasks.ok) return tasks;
  const cpus = request.tasks === null ? tasks.value * cpusPerTask : (request.minCpus ?? 0);
  return onEqualNodes(attempt, { tasks: tasks.value, cpus, minNodes, maxNodes });
}
