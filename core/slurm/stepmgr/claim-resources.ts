import * as Bits from '../../base/bitmap';
import { at } from '../../base/lists';
import type { NodeAllocation } from '../../model/allocation';
import { cpusPerCore } from '../../model/cluster';
import type { StepNode } from '../../model/step';
import { ERRORS } from '../errors';
import type { Attempt } from './attempt';
import { pickCores } from './pick-cores';
import { GresPicker } from './pick-gres';
import type { PickedNodes } from './pick-nodes';
import { chargeNode, type NodeUsage } from './usage';

export interface Claim {
  readonly nodes: readonly StepNode[];
  /** The job's nodes with the step charged to them. */
  readonly usage: readonly NodeUsage[];
  readonly error: string | null;
}

/** `--cpus-per-gpu` divides its CPUs among the node's tasks, and `--ntasks-per-core` rounds each task's up. */
function cpusOfTasks(attempt: Attempt, threads: number, tasks: number, byGpus: number): { each: number; all: number } {
  const { request, threadsPerCore } = attempt;
  const plain = byGpus > 0 ? Math.max(1, Math.floor(byGpus / tasks)) : attempt.cpusPerTask;
  const unit = request.tasksPerCore ? Math.max(1, Math.floor((threadsPerCore ?? threads) / request.tasksPerCore)) : 1;
  const each = Math.ceil(plain / unit) * unit;
  return { each, all: byGpus > 0 && each === plain ? Math.max(byGpus, tasks) : tasks * each };
}

/** The CPUs that the step is counted as holding, and those that `--mem-per-cpu` is multiplied by. */
function countCpus(
  { request, threadsPerCore, job, cluster }: Attempt,
  held: NodeAllocation,
  ofTasks: number,
): { held: number; forMemory: number } {
  const threads = cpusPerCore(held.node.type);
  const used = Math.min(threadsPerCore ?? threads, threads);
  if (request.whole)
    return { held: held.cpus, forMemory: used < threads ? Math.ceil(held.cpus / threads) * used : held.cpus };
  const wholeCores = used < threads && (job.unit !== 'cpu' || cluster.settings.select.plugin === 'linear');
  return { held: wholeCores ? Math.ceil(ofTasks / used) * threads : ofTasks, forMemory: ofTasks };
}

/** A step that names no memory may use all of the job's, and keeps none from other steps. */
function memoryOn(
  { request, tracksMemory }: Attempt,
  held: NodeAllocation,
  cpus: number,
  byGpus: number,
): Pick<StepNode, 'memory' | 'chargedMemory'> {
  const asked = request.memory?.mebibytes
    ? request.memory.mebibytes * (request.memory.per === 'cpu' ? cpus : 1)
    : byGpus;
  if (!tracksMemory) return { memory: 0, chargedMemory: 0 };
  return { memory: request.memory?.mebibytes || byGpus ? asked : held.memory, chargedMemory: asked };
}

export function claimResources(attempt: Attempt, picked: PickedNodes, ranks: readonly (readonly number[])[]): Claim {
  const { request, job, cluster, decisions } = attempt;
  // A step with as many CPUs as its job gets every core at once, and Slurm marks none of them as used.
  const wholeJob =
    !request.overcommit &&
    picked.cpus === job.cpus &&
    (request.tasksPerCore === null || request.tasksPerCore === job.request.threadsPerCore);
  const picker = new GresPicker(attempt);
  const usage = [...attempt.usage.nodes];
  const nodes: StepNode[] = [];
  let error: string | null = null;

  for (const [place, index] of picked.nodes.entries()) {
    const held = at(job.nodes, index);
    const tasks = at(ranks, place).length;
    if (tasks === 0) {
      error = ERRORS.taskCount;
      continue;
    }
    const gres = picker.pickOn(index, tasks, picked.nodes.length - place);
    if (!gres.enough) error = ERRORS.insufficientGres;
    const ofTasks = cpusOfTasks(attempt, cpusPerCore(held.node.type), tasks, gres.cpus);
    const cpus = countCpus(attempt, held, ofTasks.all);
    let cores = wholeJob ? Bits.members(held.cores) : [];
    if (wholeJob)
      decisions.push({ kind: 'cores-picked', node: held.node.index, cores, pass: 'whole-job', byGres: false });
    else if (error === null) {
      const found = pickCores(attempt, index, { tasks, cpus: ofTasks.all, gres: gres.grants });
      [cores, error] = [[...found.cores], found.error];
    }
    const part: StepNode = {
      node: held.node,
      ranks: at(ranks, place),
      cores,
      marksCores: !wholeJob,
      cpus: cpus.held,
      cpusPerTask: gres.cpus > 0 ? ofTasks.each : 0,
      gres: gres.grants,
      ...memoryOn(attempt, held, cpus.forMemory, gres.memory),
    };
    nodes.push(part);
    usage[index] = chargeNode(at(usage, index), held, part, request, job, cluster.settings);
  }
  return { nodes, usage, error };
}
