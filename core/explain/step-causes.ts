import { formatMemory } from '../base/units';
import { isInherited, type OptionName } from '../model/options';
import type { StepRecord } from '../simulate/records';
import { heldParts } from '../simulate/steps/step-parts';
import { writeFlag } from '../syntax/command/edit-flags';

/** What makes a step want so much of a resource. */
export interface Cause {
  /** Follows "It" or "Step 1.0". */
  readonly text: string;
  /** It comes from a default or a variable, so the step's own line does not show it. */
  readonly unwritten: boolean;
}

/** The first of some options that the step has: as "--mem=4G", or as the variable that it came from. */
function sourceOf({ intent }: StepRecord, ...names: OptionName[]): Cause | null {
  const name = names.find((candidate) => intent?.options[candidate]);
  const { origin, text = '' } = (name && intent?.options[name]) ?? {};
  if (!name || !origin) return null;
  return origin.from === 'variable'
    ? { text: `${origin.variable}=${text}, inherited from the job`, unwritten: true }
    : { text: writeFlag(name, text || true), unwritten: false };
}

function memoryCause(step: StepRecord): Cause | null {
  const source = sourceOf(step, 'mem', 'mem-per-cpu', 'mem-per-gpu');
  const { memory, gres, whole } = step.request ?? {};
  const amount = memory?.mebibytes ?? gres?.memoryPerGpu;
  if (!source || !amount) return null;
  const forEachCpu = whole ? 'for every CPU of the job' : 'for each CPU';
  const basis = !memory ? 'for each GPU' : memory.per === 'cpu' ? forEachCpu : 'on each node';
  return { ...source, text: `takes ${formatMemory(amount)} ${basis} (${source.text})` };
}

function cpuCause(step: StepRecord): Cause | null {
  const { request, intent } = step;
  if (request?.whole) {
    const unwritten = !intent?.options.whole;
    return {
      unwritten,
      text: `takes all of the job’s CPUs on its nodes, having ${unwritten ? 'neither --exact nor -c' : '--whole'}`,
    };
  }
  const sizes: OptionName[] = [
    'ntasks',
    'cpus-per-task',
    ...((request?.minNodes ?? 1) > 1 ? (['nodes'] as const) : []),
  ];
  const source = sourceOf(step, ...sizes.filter((name) => isInherited(intent?.options[name])));
  return source && { ...source, text: `is sized by ${source.text}` };
}

const inheritsGres = ({ decisions }: StepRecord): boolean => decisions.some(({ kind }) => kind === 'gres-inherited');

function gresCause(step: StepRecord): Cause | null {
  if (inheritsGres(step))
    return { text: 'names no GRES, so it takes what the job asked for (--gres=none takes none)', unwritten: true };
  const source = sourceOf(step, 'gres', 'gpus', 'gpus-per-node', 'gpus-per-task', 'tres-per-task', 'ntasks-per-gpu');
  return source && { ...source, text: `asks with ${source.text}` };
}

export function causeOf(step: StepRecord, resource: string): Cause | null {
  if (resource === 'idle nodes')
    return { text: 'has -c and no -n, so it fills nodes that have no other step', unwritten: false };
  if (resource === 'ports') return null;
  return resource === 'memory' ? memoryCause(step) : resource === 'cpus' ? cpuCause(step) : gresCause(step);
}

/** Whether a step keeps some of a resource from others, on any of `nodes`. */
export function holds(step: StepRecord, resource: string, nodes: ReadonlySet<number> | null): boolean {
  const { state, placement } = step;
  if (state !== 'running' || !placement || placement.request.kind !== 'tasks') return false;
  const parts = heldParts(step).filter(({ node }) => nodes?.has(node.index) ?? true);
  if (resource === 'idle nodes' || resource === 'ports') return parts.length > 0;
  if (placement.request.overlap) return false;
  if (resource === 'memory') return parts.some(({ chargedMemory }) => chargedMemory > 0);
  return parts.some(({ gres }) => resource === 'cpus' || gres.some(({ name }) => name === resource));
}
