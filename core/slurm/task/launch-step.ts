import * as Bits from '../../base/bitmap';
import { coreIndex, type NodeIndex } from '../../base/indexes';
import { at, cached, filled, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import { DEFAULT_CPU_BINDING, type CpuBinding, type MemoryBinding } from '../../model/binding';
import type { NodeType } from '../../model/cluster';
import type { BindChoice, BindDecision } from '../../model/decision/bind';
import { hasOwnUuids } from '../../model/gpu-uuids';
import type { Refusal } from '../../model/refusal';
import type { Settings } from '../../model/settings';
import type { StepNode, StepPlacement } from '../../model/step';
import type { Task } from '../../model/task';
import {
  bindCpus,
  domainCount,
  domainOfThread,
  maskOf,
  stepThreads,
  type CpuMasks,
  type NodeLaunch,
} from './cpu-masks';
import { bindGres } from './task-gres';

export interface Launch {
  /** As `step.nodes`. Nodes that look alike share one list, so a task's rank is in the step's `ranks`. */
  readonly tasks: readonly (readonly Task[])[];
  readonly decisions: readonly BindDecision[];
}

interface NodeResult {
  readonly tasks: readonly Task[];
  readonly choices: readonly BindChoice[];
  readonly nodes: NodeIndex[];
}

const saysNothing = ({ level, explicit, oneThreadPerCore }: CpuBinding): boolean =>
  !level && !explicit && !oneThreadPerCore;

/** A step that names no binding takes its nodes' CpuBind if they agree, else its partition's, else TaskPluginParam. */
function defaultBinding(job: Allocation, settings: Settings): CpuBinding {
  if (job.request.cpuBinding.level) return job.request.cpuBinding;
  const ofNodes = unique(job.nodes.flatMap(({ node }) => node.type.cpuBind ?? []));
  const level = (ofNodes.length === 1 ? ofNodes[0] : null) ?? job.partition.cpuBind ?? settings.task.defaultBinding;
  return level === 'none' ? { ...DEFAULT_CPU_BINDING, explicit: { form: 'none' } } : { ...DEFAULT_CPU_BINDING, level };
}

function memoryDomains(
  binding: MemoryBinding | null,
  type: NodeType,
  task: number,
  threads: readonly number[],
): number[] | null {
  if (!binding || binding.form === 'none') return null;
  if (binding.form === 'map_mem') return [at(binding.ids, task % binding.ids.length)];
  if (binding.form === 'mask_mem')
    return Bits.members(at(binding.masks, task % binding.masks.length) as Bits.Bitmap<number>);
  return binding.form === 'rank' ? [task] : unique(threads.map((thread) => domainOfThread(type, thread)));
}

function launchOnNode(launch: NodeLaunch): Result<NodeResult, string> {
  const { part, request, settings } = launch;
  const { type } = part.node;
  const confined = settings.task.cgroup && settings.task.constrainCores;
  const unbound: CpuMasks = {
    masks: filled(part.ranks.length, null),
    choice: { kind: 'no-binding-plugin', requested: !saysNothing(request.launch.cpuBinding), confined },
  };
  const free: CpuMasks = { ...unbound, choice: { kind: 'left-unbound' } };
  const bound = !settings.task.affinity
    ? succeed(unbound)
    : request.kind === 'interactive'
      ? succeed(free)
      : bindCpus(launch);
  if (!bound.ok) return bound;
  const { masks, choice } = bound.value;
  const choices = [choice];
  const allThreads = upTo(type.hardware.osCpus.length);
  const threadsIn = (mask: Task['cpus']): number[] =>
    allThreads.filter((thread) => mask === null || Bits.has(mask, at(type.hardware.osCpus, thread)));
  const coresByMask = new Map<Task['cpus'], Bits.Bitmap<ReturnType<typeof coreIndex>>>();
  const taskCores = masks.map((mask) =>
    cached(coresByMask, mask, () =>
      Bits.of(
        part.gres.length > 0
          ? threadsIn(mask).map((thread) => coreIndex(Math.floor(thread / type.threadsPerCore)))
          : [],
      ),
    ),
  );
  const gres = bindGres(launch, taskCores, choices);
  const cpuset = maskOf(type, confined ? stepThreads(launch) : allThreads);
  const { memoryBinding } = request.launch;
  const tasks = masks.map((cpus, task) => {
    const effectiveCpus = cpus !== null && Bits.overlaps(cpus, cpuset) ? Bits.intersect(cpus, cpuset) : cpuset;
    const domains =
      settings.task.affinity && memoryBinding
        ? memoryDomains(memoryBinding, type, task, threadsIn(effectiveCpus))
        : null;
    return { cpus, effectiveCpus, memoryDomains: domains, ...at(gres, task) };
  });
  const asked = tasks.flatMap(({ memoryDomains: domains }) => (domains?.length === 0 ? [-1] : (domains ?? [])));
  const missing = asked.find((domain) => domain < 0 || domain >= domainCount(type));
  if (missing !== undefined)
    return fail(
      missing < 0 ? 'NUMA node mask is NULL (--mem-bind)' : `NUMA node ${missing} does not exist (--mem-bind)`,
    );
  const preferred = (task: Task): Task => ({ ...task, memoryDomains: task.memoryDomains?.slice(0, 1) ?? null });
  return succeed({ tasks: memoryBinding?.prefer ? tasks.map(preferred) : tasks, choices, nodes: [] });
}

/** An interactive step or an MPI launcher's is charged nothing, and sees all that the job has on its node. */
function withJobsResources(part: StepNode, job: Allocation): StepNode {
  const held = job.nodes.find(({ node }) => node === part.node);
  return held ? { ...part, cores: Bits.members(held.cores), cpus: held.cpus, gres: held.gres } : part;
}

/** What each node's slurmd does with the step's tasks. */
export function launchStep(
  { request, nodes }: StepPlacement,
  job: Allocation,
  settings: Settings,
): Result<Launch, Refusal> {
  const binding = saysNothing(request.launch.cpuBinding) ? defaultBinding(job, settings) : request.launch.cpuBinding;
  const heldByJob = new Map(job.nodes.map(({ node, gres }) => [node, gres.map(({ devices }) => devices).join()]));
  const likeness = ({ node, ranks, cores, cpusPerTask, gres }: StepNode): string =>
    [
      hasOwnUuids(node) ? node.name : node.type.index,
      ranks.length,
      Bits.of(cores),
      cpusPerTask,
      heldByJob.get(node),
      ...gres.map(({ name, devices, shares }) => `${name}:${devices}:${shares?.join('+')}`),
    ].join();
  const results = new Map<string, Result<NodeResult, string>>();
  const tasks: (readonly Task[])[] = [];
  for (const placed of nodes) {
    const part = request.kind === 'tasks' ? placed : withJobsResources(placed, job);
    const result = cached(results, likeness(part), () => launchOnNode({ part, request, job, binding, settings }));
    if (!result.ok) return fail({ by: 'node', error: result.problem });
    result.value.nodes.push(part.node.index);
    tasks.push(result.value.tasks);
  }
  // The tasks are started and bound, and each then exits in place of running its program.
  const prolog = request.launch.unqualifiedProlog;
  if (prolog !== null)
    return fail({ by: 'node', error: `user task_prolog is not a fully qualified pathname (${prolog})` });
  const decisions = [...results.values()].flatMap((result) =>
    result.ok ? result.value.choices.map((choice) => ({ ...choice, nodes: result.value.nodes })) : [],
  );
  return succeed({ tasks, decisions });
}
