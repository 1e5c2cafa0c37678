import { LIMITS } from '../../base/limits';
import { filled, sumBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { parseGresList } from '../config/gres-list';
import type { Listing } from './listing';

/** pdsh and clush put the host's name before each line. */
const OPENING = /^\s*(?:[\w.-]+:\s+)?NodeName=[\w.-]+\s+CPUs=\d+\s+Boards=/i;
const WHOLE =
  /NodeName=(\S+)\s+CPUs=\d+\s+Boards=(\d+)\s+SocketsPerBoard=(\d+)\s+CoresPerSocket=(\d+)\s+ThreadsPerCore=(\d+)\s+RealMemory=(\d{1,15})\b(?:\s+TmpDisk=\d+)?(?:\s+Gres=(\S+))?/i;

export const isSlurmdLine = (line: string): boolean => OPENING.test(line);

function readLine(line: string): Result<Listing, string> {
  const [, name, boards, perBoard, cores, threads, memory, gres = ''] = WHOLE.exec(line) ?? [];
  if (name === undefined) return fail(`it is cut off in ${quoted(line.trim())}`);
  const [sockets, coresPerSocket, threadsPerCore] = [Number(boards) * Number(perBoard), Number(cores), Number(threads)];
  const cpus = sockets * coresPerSocket * threadsPerCore;
  if (!(cpus >= 1 && cpus <= LIMITS.cpusPerNode))
    return fail(`the CPUs of ${quoted(name)} are not within the limit of 1 to ${LIMITS.cpusPerNode} on a node`);
  const found = parseGresList(gres).filter((item) => item.name === 'gpu');
  if (sumBy(found, ({ count }) => count) > LIMITS.devicesPerNode)
    return fail(`${quoted(name)} is over the limit of ${LIMITS.devicesPerNode} GPUs`);
  const gpus = found.flatMap(({ type, count }) => filled(count, { type, cpus: null, numa: null, links: null }));
  // Older releases never print Gres, so its absence says nothing.
  const shape = { sockets, coresPerSocket, threadsPerCore };
  return succeed({ names: [name], ...shape, memory: Number(memory), ...(gpus.length > 0 && { gpus }), notes: [] });
}

/** What `slurmd -C` prints, on any number of nodes. */
export function readSlurmd(text: string): Result<Listing[], string> {
  const listings: Listing[] = [];
  for (const line of text.split('\n').filter(isSlurmdLine)) {
    const listing = readLine(line);
    if (!listing.ok) return listing;
    listings.push(listing.value);
  }
  return succeed(listings);
}
