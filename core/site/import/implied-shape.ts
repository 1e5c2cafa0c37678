import { at, unique, upTo } from '../../base/lists';
import { toRanges } from '../../base/ranges';
import type { Listing } from '../../syntax/hardware/listing';

/**
 * The plainest node that has these CPUs beside its GPUs: each distinct set is a socket, and its runs of ids are its
 * threads. Null unless the sets are alike and make up all the CPUs from 0.
 */
export function impliedShape({
  gpus = [],
}: Listing): Pick<Listing, 'sockets' | 'coresPerSocket' | 'threadsPerCore' | 'osCpus'> | null {
  const sets = unique(gpus.map(({ cpus }) => cpus?.join() ?? ''))
    .map((text) => (text === '' ? [] : text.split(',').map(Number)))
    .sort((a, b) => (a[0] ?? 0) - (b[0] ?? 0));
  const [first = []] = sets;
  const all = sets.flat().sort((a, b) => a - b);
  if (
    first.length === 0 ||
    sets.some(({ length }) => length !== first.length) ||
    all.some((cpu, place) => cpu !== place)
  )
    return null;
  const runs = toRanges(first).length;
  const threadsPerCore = runs <= 4 && runs < first.length && first.length % runs === 0 ? runs : 1;
  const coresPerSocket = first.length / threadsPerCore;
  const osCpus = sets.flatMap((cpus) =>
    upTo(cpus.length).map((thread) =>
      at(cpus, (thread % threadsPerCore) * coresPerSocket + Math.floor(thread / threadsPerCore)),
    ),
  );
  return { sockets: sets.length, coresPerSocket, threadsPerCore, osCpus };
}
