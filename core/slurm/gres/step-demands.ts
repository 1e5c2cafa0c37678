import { fail, succeed, type Result } from '../../base/result';
import type { StepRequest } from '../../model/request';
import { ERRORS } from '../errors';
import { foldUntyped, gatherDemands, gpuTotal, withGpusForTasks, type GresDemand } from './demand';

export interface StepDemands {
  /** With the task and CPU counts that its GRES options imply. */
  readonly request: StepRequest;
  readonly demands: readonly GresDemand[];
}

/** `--ntasks-per-gpu` with no count of GPUs stands for `--gpus`, as many as the tasks fill exactly. */
function gpusForTasks(step: StepDemands, tasksEach: number, gresTypes: readonly string[]): Result<StepDemands, string> {
  const { tasks } = step.request;
  if (tasks === null) return fail(ERRORS.unspecified);
  if (tasks % tasksEach !== 0 || !gresTypes.includes('gpu')) return fail(ERRORS.invalidGres);
  return succeed({ ...step, demands: withGpusForTasks(step.demands, tasks, tasksEach) });
}

/** `--ntasks-per-gpu` with a count of GPUs raises the tasks to fill them, each with as many CPUs as before. */
function withTasks(request: StepRequest, least: number): StepRequest {
  const { tasks, minCpus } = request;
  if (tasks === null || tasks >= least) return request;
  return { ...request, tasks: least, minCpus: minCpus && Math.max(minCpus, least * Math.floor(minCpus / tasks)) };
}

/** srun works this out before it asks, and the controller does so again with what the step inherits from its job. */
export function stepDemands(request: StepRequest, gresTypes: readonly string[]): Result<StepDemands, string> {
  const { gres, minNodes, tasks } = request;
  // A step has no count of sockets, so what it asks by the socket adds nothing to its total.
  const named = gatherDemands(gres, { perNode: minNodes ?? 1, perSocket: 0, perTask: tasks ?? 1 }, gresTypes);
  if (!named.ok) return named;
  const { tasksPerGpu } = gres;
  const gpus = gpuTotal(named.value);
  const counted =
    tasksPerGpu !== null && gpus === 0
      ? gpusForTasks({ request, demands: named.value }, tasksPerGpu, gresTypes)
      : succeed({ request: withTasks(request, gpus * (tasksPerGpu ?? 0)), demands: named.value });
  if (!counted.ok) return counted;
  const folded = foldUntyped(counted.value.demands);
  return folded.ok ? succeed({ ...counted.value, demands: folded.value }) : folded;
}

/**
 * Under `--cpus-per-gpu` the controller counts a step's CPUs from its GPUs, and refuses it if it has none. It leaves
 * alone a step for which srun came to no CPUs, so that one finds out only on its nodes whether it fits.
 */
export function withCpusForGpus(step: StepDemands): Result<StepDemands, string> {
  const { request, demands } = step;
  const { cpusPerGpu } = request.gres;
  if (!cpusPerGpu || request.minCpus === 0) return succeed(step);
  const minCpus = gpuTotal(demands) * cpusPerGpu;
  return minCpus > 0 ? succeed({ request: { ...request, minCpus }, demands }) : fail(ERRORS.invalidGres);
}
