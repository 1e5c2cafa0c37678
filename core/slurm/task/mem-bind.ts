import * as Bits from '../../base/bitmap';
import { at, unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { MemoryBinding } from '../../model/binding';
import type { NodeType } from '../../model/cluster';
import type { Task } from '../../model/task';
import { domainCount, domainOfThread, threadsIn } from './cpu-masks';

type Mask = Task['effectiveCpus'];

/** Lists start again where there are more tasks than entries. */
function domainsAsked(binding: MemoryBinding, type: NodeType, task: number, cpus: Mask): number[] {
  if (binding.form === 'map_mem') return [at(binding.ids, task % binding.ids.length)];
  if (binding.form === 'mask_mem')
    return Bits.members(at(binding.masks, task % binding.masks.length) as Bits.Bitmap<number>);
  return binding.form === 'rank' ? [task] : unique(threadsIn(type, cpus).map((thread) => domainOfThread(type, thread)));
}

function problemWith(domains: readonly number[], type: NodeType): string[] {
  if (domains.length === 0) return ['NUMA node mask is NULL (--mem-bind)'];
  return domains
    .filter((domain) => domain >= domainCount(type))
    .map((domain) => `NUMA node ${domain} does not exist (--mem-bind)`);
}

/** The NUMA domains that hold each task's memory, given its CPUs; null where it is not bound. `prefer` takes only the first. */
export function bindMemory(
  binding: MemoryBinding | null,
  type: NodeType,
  masks: readonly Mask[],
): Result<(number[] | null)[], string> {
  if (!binding || binding.form === 'none') return succeed(masks.map(() => null));
  const asked = masks.map((cpus, task) => domainsAsked(binding, type, task, cpus));
  const [problem] = asked.flatMap((domains) => problemWith(domains, type));
  if (problem !== undefined) return fail(problem);
  return succeed(binding.prefer ? asked.map((domains) => domains.slice(0, 1)) : asked);
}
