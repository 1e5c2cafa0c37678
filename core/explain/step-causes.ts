import { formatMemory } from '../base/units';
import type { OptionName } from '../model/options';
import type { StepRecord } from '../simulate/records';

/** "--mem=4G", or where it came from if it was inherited. */
function sourceOf({ intent }: StepRecord, ...names: OptionName[]): string | null {
  for (const name of names) {
    const setting = intent?.options[name];
    if (!setting) continue;
    return setting.origin.from === 'variable'
      ? `${setting.origin.variable}=${setting.text}, inherited from the job`
      : `--${name}${setting.text && `=${setting.text}`}`;
  }
  return null;
}

function memoryCause(step: StepRecord): string | null {
  const source = sourceOf(step, 'mem', 'mem-per-cpu', 'mem-per-gpu');
  const { memory, gres } = step.request ?? {};
  if (!source) return null;
  if (memory?.per === 'cpu' && step.request?.whole)
    return `takes ${formatMemory(memory.mebibytes)} for every CPU of the job (${source})`;
  return `takes ${formatMemory(memory?.mebibytes ?? gres?.memoryPerGpu ?? 0)} ${memory ? (memory.per === 'cpu' ? 'for each CPU' : 'on each node') : 'for each GPU'} (${source})`;
}

function cpuCause(step: StepRecord): string | null {
  if (step.request?.whole)
    return `takes all of the job’s CPUs on its nodes, having ${step.intent?.options.whole ? '--whole' : 'neither --exact nor -c'}`;
  const inherited = (['ntasks', 'cpus-per-task', 'nodes'] as const).filter(
    (name) => step.intent?.options[name]?.origin.from === 'variable',
  );
  return inherited.length > 0 ? `is sized by ${sourceOf(step, ...inherited)}` : null;
}

function gresCause(step: StepRecord): string | null {
  if (step.decisions.some(({ kind }) => kind === 'gres-inherited'))
    return 'names no GRES, so it takes what the job asked for (--gres=none takes none)';
  const source = sourceOf(step, 'gres', 'gpus', 'gpus-per-node', 'gpus-per-task', 'tres-per-task', 'ntasks-per-gpu');
  return source && `asks with ${source}`;
}

/** The flag, variable or default that makes a step want so much of a resource; null if it is plain from its flags. */
export const causeOf = (step: StepRecord, resource: string): string | null =>
  resource === 'memory' ? memoryCause(step) : resource === 'cpus' ? cpuCause(step) : gresCause(step);

export function holds({ state, placement }: StepRecord, resource: string, nodes: ReadonlySet<number> | null): boolean {
  if (state !== 'running' || !placement || placement.request.kind !== 'tasks') return false;
  const parts = placement.nodes.filter(({ node }) => nodes?.has(node.index) ?? true);
  if (resource === 'idle nodes' || resource === 'ports') return parts.length > 0;
  return (
    !placement.request.overlap &&
    parts.some(
      ({ chargedMemory, gres }) =>
        resource === 'cpus' || (resource === 'memory' ? chargedMemory > 0 : gres.some(({ name }) => name === resource)),
    )
  );
}
