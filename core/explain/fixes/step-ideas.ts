import { maxBy, sumBy, unique } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { StepRecord } from '../../simulate/records';
import type { FlagChanges } from '../../syntax/command/edit-flags';
import { gpusIn } from '../gpu-use';
import { causeOf } from '../step-causes';
import { gpuAsks, size, writtenOn } from './written';

export const least = ({ nodes }: Allocation, amount: (node: NodeAllocation) => number): number =>
  -maxBy(nodes, (node) => -amount(node), -Infinity);

export const isSizedBy = (step: StepRecord, name: 'ntasks' | 'nodes'): boolean =>
  step.intent?.options[name]?.origin.from === 'flag';

/** A step asks for its GPUs in one way only. */
const ONLY: FlagChanges = { gres: null, gpus: null, 'gpus-per-node': null, 'gpus-per-task': null };

/** How many of the steps can run at a time. With more steps than the job has CPUs or GPUs for, the rest take turns. */
function mostAtOnce(job: Allocation, step: StepRecord, steps: number): number {
  const each = (isSizedBy(step, 'ntasks') ? (step.request?.tasks ?? 1) : 1) * (step.request?.cpusPerTask ?? 1);
  const byCpus = Math.floor(sumBy(job.nodes, ({ usableCpus }) => usableCpus) / each);
  const room = Math.min(byCpus, (causeOf(step, 'gpu') && sumBy(job.nodes, gpusIn)) || Infinity);
  return room >= 2 && steps > room && step.origin.line !== null ? room : steps;
}

/** Ways for some steps to fit in one job, by the resource that each saves. At most one of a group is used at a time. */
export function waysToShare(job: Allocation, step: StepRecord, steps: readonly StepRecord[]): FlagChanges[][] {
  const sharers = mostAtOnce(job, step, steps.length);
  // A count of GPUs that the user wrote is what their program needs.
  const takesGpusUnasked = steps.some((other) => causeOf(other, 'gpu')?.unwritten);
  const shares = unique([sharers, Math.ceil(sharers / job.nodes.length)]);
  const [memory, gpus, cpus] = [
    least(job, (node) => node.memory),
    least(job, gpusIn),
    least(job, (node) => node.usableCpus),
  ];
  const tasks = Math.max(1, Math.floor((step.request?.tasks ?? 1) / sharers));
  const each = Math.floor((cpus * (step.request?.minNodes ?? 1)) / sharers / (step.request?.tasks ?? 1));
  const gpuShares: FlagChanges[] = [
    ...shares.filter((count) => gpus >= count).map((count) => ({ 'gpus-per-node': Math.floor(gpus / count) })),
    { 'gpus-per-task': 1 },
    { gpus: Math.max(1, Math.floor(sumBy(job.nodes, gpusIn) / sharers)) },
  ];
  const spansNodes = !isSizedBy(step, 'nodes') && job.nodes.length > 1;
  return [
    [{ exact: true }, ...(each >= 1 && each < (step.request?.cpusPerTask ?? 0) ? [{ 'cpus-per-task': each }] : [])],
    memory > 0 ? shares.map((count) => ({ mem: size(memory / count) })) : [],
    gpus > 0 && takesGpusUnasked ? gpuShares.map((share) => ({ ...ONLY, ...share })) : [],
    spansNodes ? [{ nodes: Math.max(1, Math.floor(job.nodes.length / sharers)) }] : [],
    isSizedBy(step, 'ntasks') ? [] : [{ ntasks: tasks }],
  ];
}

/**
 * What the step inherits, said another way. srun can refuse --gres=gpu beside an inherited --gpus-per-node, and takes the
 * same count by that name. It refuses two variables that disagree on -c, until it has a -c of its own.
 */
export function waysToRespell(step: StepRecord): FlagChanges[] {
  const byNode = gpuAsks(writtenOn(step)).flatMap(({ option, type, count }) =>
    option === 'gres' ? [{ gres: null, 'gpus-per-node': type === null ? count : `${type}:${count}` }] : [],
  );
  const cpus = step.refusal?.by === 'client' ? step.environment.SLURM_CPUS_PER_TASK : undefined;
  return cpus === undefined || writtenOn(step).has('cpus-per-task') ? byNode : [...byNode, { 'cpus-per-task': cpus }];
}

/** A step cut down to what its job has. */
export function waysToShrink(job: Allocation, { request, intent }: StepRecord): FlagChanges[] {
  const cpus = sumBy(job.nodes, ({ usableCpus }) => usableCpus);
  const [tasks, each] = [request?.tasks ?? 1, request?.cpusPerTask ?? 1];
  const gpus = least(job, gpusIn);
  // With -c and no count of tasks, srun can ask for as many as the whole job holds, however few nodes the step has.
  const isOvercounted = intent?.counts.tasksSet === false && tasks > (request?.minNodes ?? 1);
  const held = Math.floor(least(job, ({ usableCpus }) => usableCpus) / each) * (request?.minNodes ?? 1);
  return [
    ...(isOvercounted && held > 0 ? [{ ntasks: held }] : []),
    { 'cpus-per-task': Math.max(1, Math.floor(cpus / tasks)) },
    { ntasks: Math.max(1, Math.floor(cpus / each)) },
    { nodes: job.nodes.length },
    { mem: size(least(job, ({ memory }) => memory)) },
    ...(gpus > 0 ? [{ ...ONLY, 'gpus-per-node': gpus }] : []),
    { overcommit: true },
  ];
}

/** A waiting step made small enough for what is left. */
export function waysToSqueezeIn({ request }: StepRecord): FlagChanges[] {
  const [tasks, each] = [request?.tasks ?? 1, request?.cpusPerTask ?? 1];
  return [
    ...(each > 1 ? [{ 'cpus-per-task': Math.floor(each / 2) }] : []),
    ...(tasks > 1 ? [{ ntasks: Math.floor(tasks / 2) }] : []),
  ];
}
