import * as Bits from '../../base/bitmap';
import { coreIndex, type CoreIndex, type NodeIndex } from '../../base/indexes';
import { at, cached, filled, unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Allocation } from '../../model/allocation';
import { DEFAULT_CPU_BINDING, type CpuBinding } from '../../model/binding';
import type { BindChoice, BindDecision } from '../../model/decision/bind';
import { hasOwnUuids } from '../../model/gpu-uuids';
import type { Refusal } from '../../model/refusal';
import type { Settings } from '../../model/settings';
import type { StepNode, StepPlacement } from '../../model/step';
import type { Task } from '../../model/task';
import { cpusetOf } from './batch-task';
import { bindCpus, threadsIn, type CpuMasks, type NodeLaunch } from './cpu-masks';
import { bindMemory } from './mem-bind';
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

const NO_BINDING: CpuBinding = { ...DEFAULT_CPU_BINDING, explicit: { form: 'none' } };

const saysNothing = ({ level, explicit, oneThreadPerCore }: CpuBinding): boolean =>
  !level && !explicit && !oneThreadPerCore;

/** A step that names no binding takes its nodes' CpuBind if they agree, else its partition's, else TaskPluginParam. */
function defaultBinding(job: Allocation, settings: Settings): CpuBinding {
  if (job.request.cpuBinding.level) return job.request.cpuBinding;
  const ofNodes = unique(job.nodes.flatMap(({ node }) => node.type.cpuBind ?? []));
  const level = (ofNodes.length === 1 ? ofNodes[0] : null) ?? job.partition.cpuBind ?? settings.task.defaultBinding;
  return level === 'none' ? NO_BINDING : { ...DEFAULT_CPU_BINDING, level };
}

function bindingOf(asked: CpuBinding, job: Allocation, settings: Settings): CpuBinding {
  if (asked.byRank && settings.rules.bindsCpusByRank) return { ...asked, explicit: asked.explicit ?? { form: 'rank' } };
  return saysNothing(asked) ? defaultBinding(job, settings) : asked;
}

/** Only task/affinity binds tasks. It takes an interactive step for one with `--cpu-bind=none`, or leaves it alone. */
function cpuMasks(launch: NodeLaunch): Result<CpuMasks, string> {
  const { part, request, settings } = launch;
  const { affinity, cgroup, constrainCores } = settings.task;
  if (affinity && request.kind !== 'interactive') return bindCpus(launch);
  if (affinity && settings.rules.bindsInteractiveStepToJobsCores) return bindCpus({ ...launch, binding: NO_BINDING });
  const requested = !saysNothing(request.launch.cpuBinding);
  return succeed({
    masks: filled(part.ranks.length, null),
    choice: affinity
      ? { kind: 'left-unbound' }
      : { kind: 'no-binding-plugin', requested, confined: cgroup && constrainCores },
  });
}

/** The cores by which each task's closest devices are found. A task that is not bound is close to all of them. */
function coresOfTasks({ node: { type }, gres }: StepNode, masks: CpuMasks['masks']): Bits.Bitmap<CoreIndex>[] {
  if (gres.length === 0) return masks.map(() => Bits.EMPTY);
  const known = new Map<Task['cpus'], Bits.Bitmap<CoreIndex>>();
  const coreOf = (thread: number): CoreIndex => coreIndex(Math.floor(thread / type.threadsPerCore));
  return masks.map((mask) => cached(known, mask, () => Bits.of(threadsIn(type, mask).map(coreOf))));
}

function launchOnNode(launch: NodeLaunch): Result<NodeResult, string> {
  const { part, request, job, settings } = launch;
  const bound = cpuMasks(launch);
  if (!bound.ok) return bound;
  const { masks, choice } = bound.value;
  const cpuset = cpusetOf(part, job, settings);
  const effective = masks.map((cpus) =>
    cpus !== null && Bits.overlaps(cpus, cpuset) ? Bits.intersect(cpus, cpuset) : cpuset,
  );
  const domains = bindMemory(settings.task.affinity ? request.launch.memoryBinding : null, part.node.type, effective);
  if (!domains.ok) return domains;
  const choices = [choice];
  const gres = bindGres(launch, coresOfTasks(part, masks), choices);
  const tasks = masks.map((cpus, task) => ({
    cpus,
    effectiveCpus: at(effective, task),
    memoryDomains: at(domains.value, task),
    ...at(gres, task),
  }));
  return succeed({ tasks, choices, nodes: [] });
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
  const binding = bindingOf(request.launch.cpuBinding, job, settings);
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
