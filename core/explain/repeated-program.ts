import * as Bits from '../base/bitmap';
import { at, maxBy, sumBy } from '../base/lists';
import { counted } from '../base/units';
import type { Allocation } from '../model/allocation';
import { cpusPerCore } from '../model/cluster';
import type { ReleaseRules } from '../releases/rules';
import type { JobRecord, StepRecord } from '../simulate/records';
import type { Hazard } from './hazard';
import { programOf } from './ranks';

const times = (count: number): string => (count === 2 ? 'twice' : `${count} times`);

/** Why a job has more CPUs on a node than the one task that it asked for needs. */
function surplus({ nodes, wholeNodes, request }: Allocation, each: number): string {
  const { node, usableCpus, cores } = at(nodes, 0);
  if (wholeNodes) return `the job has whole nodes of ${counted(usableCpus, 'CPU')}`;
  const threads = cpusPerCore(node.type);
  if (usableCpus > Math.ceil((request.cpusPerTask ?? each) / threads) * threads || request.cpusPerTask !== each)
    return `the job has ${counted(usableCpus, 'CPU')} on a node`;
  return `the job was rounded up to ${Bits.count(cores) > 1 ? 'whole cores' : 'a whole core'} of ${threads} CPUs`;
}

/** With `-c` and no task count, srun starts as many tasks as the job's CPUs hold. */
export function repeatsProgram(
  step: StepRecord,
  job: JobRecord,
  allocation: Allocation,
  rules: ReleaseRules,
): Hazard[] {
  const { request, placement, intent } = step;
  const parts = placement?.nodes ?? [];
  const most = maxBy(parts, ({ ranks }) => ranks.length);
  const { gres } = request ?? {};
  const isCountedByGpus = gres && (gres.tasksPerGpu !== null || (gres.perTask.length > 0 && gres.total.length > 0));
  const isUncounted = rules.fillsStepsOwnNodesWithTasks ? request?.tasks === null : intent?.counts.tasksSet === false;
  if (!request || !isUncounted || request.cpusPerTask === null || isCountedByGpus || most < 2) return [];
  const tasks = sumBy(parts, ({ ranks }) => ranks.length);
  const often = parts.length > 1 ? `${times(tasks)}, up to ${most} on a node` : times(tasks);
  const text = `Nothing gives a task count, so srun fills the job with tasks of -c${request.cpusPerTask}, and ${surplus(allocation, request.cpusPerTask)}. So ${programOf(step)} runs ${often}.`;
  // -c on the step alone is a known way to fill nodes with ranks.
  const mild = !job.submission?.sent.tresCpusPerTask;
  return [{ kind: 'runs-repeatedly', title: `Runs ${times(tasks)}`, text, mild, restsOnSite: true }];
}
