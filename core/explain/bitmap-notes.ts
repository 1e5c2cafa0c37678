import * as Bits from '../base/bitmap';
import { at, groupBy } from '../base/lists';
import { hostsOf } from '../simulate/queries/resource-text';
import { stepLabel } from '../simulate/queries/work-facts';
import type { JobRecord, StepRecord } from '../simulate/records';
import { heldParts, idleParts } from '../simulate/steps/step-parts';
import { listed } from './phrases';

type Unmarked = 'whole-job' | 'overlap' | 'beside' | 'cleared';

/** Each follows "Step 1.0", or "Each of steps 1.0 and 1.1". */
const WHY_UNMARKED: Readonly<Record<Unmarked, string>> = {
  'whole-job': 'has all of the job’s CPUs. Slurm then marks no cores, and keeps other steps out by its count of CPUs.',
  overlap: 'has --overlap, so its cores and GRES are not marked.',
  beside: 'runs beside the job’s steps, so its cores and GRES are not marked.',
  cleared: 'shared cores with a step that has ended, and Slurm cleared their bits then.',
};

/** Why some of a running step's cores are missing from its job's core_bitmap_used. */
function whyUnmarked(step: StepRecord, used: ReadonlyMap<number, Bits.Bitmap<number>>): Unmarked | null {
  const request = step.placement?.request;
  const missing = heldParts(step).filter(({ node, cores }) =>
    cores.some((core) => !Bits.has(used.get(node.index) ?? Bits.EMPTY, core)),
  );
  if (!request || missing.length === 0) return null;
  if (request.kind !== 'tasks') return 'beside';
  if (request.overlap) return 'overlap';
  return missing.some(({ marksCores }) => marksCores) ? 'cleared' : 'whole-job';
}

/** Why core_bitmap_used is not simply the cores of the steps that run. */
export function usedBitmapNotes(job: JobRecord, running: readonly StepRecord[]): string[] {
  const nodes = job.allocation?.nodes ?? [];
  const used = new Map(job.usage?.nodes.map(({ cores }, place) => [at(nodes, place).node.index, cores]));
  return [...groupBy(running, (step) => whyUnmarked(step, used))].flatMap(([why, steps]) => {
    const labels = steps.map((step) => stepLabel(job, step) ?? '');
    return why === null
      ? []
      : [`${labels.length > 1 ? 'Each of steps' : 'Step'} ${listed(labels)} ${WHY_UNMARKED[why]}`];
  });
}

export const jobBitmapNotes = ({ state }: JobRecord): string[] =>
  state === 'suspended'
    ? ['It is suspended: these are the cores that it will resume on, and other jobs may have them meanwhile.']
    : [];

export function stepBitmapNotes(step: StepRecord): string[] {
  const idle = idleParts(step);
  return idle.length > 0 ? [`Its tasks on ${hostsOf(idle)} have exited, but it keeps its bits until all have.`] : [];
}
