import { fail, succeed, type Result } from '../../base/result';
import type { StepRequest } from '../../model/request';
import { ERRORS } from '../errors';
import { foldUntyped, gatherDemands, gpuTotal, withGpusForTasks, type GresDemand } from './demand';

export interface StepDemands {
  /** With the task and CPU counts that its GRES options imply. */
  readonly request: StepRequest;
  readonly demands: readonly GresDemand[];
}

/** srun works this out before it asks, and the controller does so again. */
export function stepDemands(
  request: StepRequest,
  gresTypes: readonly string[],
  side: 'client' | 'controller',
): Result<StepDemands, string> {
  const { tasksPerGpu, cpusPerGpu } = request.gres;
  let { tasks, minCpus } = request;
  const gathered = gatherDemands(
    request.gres,
    { perNode: request.minNodes ?? 1, perSocket: 0, perTask: tasks ?? 1 },
    gresTypes,
  );
  if (!gathered.ok) return gathered;
  let demands = gathered.value;

  if (tasksPerGpu !== null && gpuTotal(demands) === 0) {
    if (tasks === null) return fail(ERRORS.unspecified);
    if (tasks % tasksPerGpu !== 0 || !gresTypes.includes('gpu')) return fail(ERRORS.invalidGres);
    demands = withGpusForTasks(demands, tasks, tasksPerGpu);
  } else if (tasksPerGpu !== null && tasks !== null && tasks < gpuTotal(demands) * tasksPerGpu) {
    const cpusEach = Math.floor((minCpus ?? 0) / tasks);
    tasks = gpuTotal(demands) * tasksPerGpu;
    if (minCpus) minCpus = Math.max(minCpus, tasks * cpusEach);
  }
  if (side === 'controller' && cpusPerGpu && minCpus !== 0) {
    if (gpuTotal(demands) === 0) return fail(ERRORS.invalidGres);
    minCpus = gpuTotal(demands) * cpusPerGpu;
  }
  const folded = foldUntyped(demands);
  return folded.ok ? succeed({ request: { ...request, tasks, minCpus }, demands: folded.value }) : folded;
}
