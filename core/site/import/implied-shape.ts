import { LIMITS } from '../../base/limits';
import { at, maxBy, unique, upTo } from '../../base/lists';
import { toRanges } from '../../base/ranges';
import type { ListedGpu } from '../../plan/plan';
import { regularNumbering } from '../load/hardware';
import { cpusBeside, type Layout } from './gpu-cores';

/** Sets that are alike and make up all the CPUs from 0: each is a NUMA domain, and its runs of ids are its threads. */
function fromWholeSets(sets: readonly number[][]): Omit<Layout, 'sockets' | 'coresPerSocket' | 'numaPerSocket'> | null {
  const [first = []] = sets;
  const all = sets.flat().sort((a, b) => a - b);
  if (sets.some(({ length }) => length !== first.length) || all.some((cpu, place) => cpu !== place)) return null;
  const runs = toRanges(first).length;
  const threadsPerCore = runs <= 4 && runs < first.length && first.length % runs === 0 ? runs : 1;
  const cores = first.length / threadsPerCore;
  const osCpus = sets.flatMap((cpus) =>
    upTo(cpus.length).map((thread) =>
      at(cpus, (thread % threadsPerCore) * cores + Math.floor(thread / threadsPerCore)),
    ),
  );
  return { threadsPerCore, osCpus };
}

function laidOut(domains: number, threadsPerCore: number, osCpus: readonly number[]): Layout | null {
  const cores = osCpus.length / threadsPerCore;
  const sockets = domains % 2 === 0 ? 2 : domains;
  return cores % domains === 0 && osCpus.length <= LIMITS.cpusPerNode
    ? { sockets, coresPerSocket: cores / sockets, threadsPerCore, numaPerSocket: domains / sockets, osCpus }
    : null;
}

/** The plainest node that has these CPUs and NUMA domains beside its GPUs. Null where they do not suggest one. */
export function impliedShape(gpus: readonly ListedGpu[]): Layout | null {
  const sets = unique(gpus.flatMap(({ cpus }) => cpus ?? []))
    .map((cpus) => cpusBeside({ cpus }))
    .filter(({ length }) => length > 0)
    .sort((a, b) => at(a, 0) - at(b, 0));
  if (sets.length === 0) return null;
  const highest = maxBy(gpus, ({ numa }) => numa ?? 0);
  const whole = gpus.every(({ cpus }) => cpus !== null) ? fromWholeSets(sets) : null;
  if (whole) return laidOut(sets.length, whole.threadsPerCore, whole.osCpus);

  // Some domains have no GPU, or a job hides their CPUs. A core's second thread is as far from its first as there are cores.
  const [own, siblings] = toRanges(at(sets, 0));
  const size = own ? own.last - own.first + 1 : 1;
  const cores = own && siblings && size > 1 ? siblings.first - own.first : null;
  const hidden = gpus.some(({ cpus }) => cpus === null);
  const seen = Math.max(highest + 1, hidden ? 0 : Math.ceil((cores ?? maxBy(sets.flat(), (cpu) => cpu + 1)) / size));
  const domains = 2 ** Math.ceil(Math.log2(seen));
  const [count, threads] = cores === null ? [domains * size, 1] : [cores, 2];
  return count > LIMITS.cpusPerNode
    ? null
    : laidOut(domains, threads, regularNumbering(count, threads, 'threads-last'));
}
