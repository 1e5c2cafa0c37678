import { LIMITS } from '../../base/limits';
import { fail, succeed, type Result } from '../../base/result';
import { describeCpus, parseCpuList, type Listing } from './listing';

const TABLE_HEAD = /^#[ \t]*((?=.*,)(?:\w*,)*CPU(?:,\w*)*)[ \t]*$/im;

export const isLscpu = (text: string): boolean =>
  TABLE_HEAD.test(text) || /^[ \t]*Core\(s\) per (socket|cluster):/im.test(text);

function readTable(text: string, head: string): Result<Listing, string> {
  const columns = head.toLowerCase().trim().split(',');
  // A second table repeats the same CPUs.
  const rows = (text.split(TABLE_HEAD)[2] ?? '')
    .split('\n')
    .filter((line) => /^\d*,/.test(line))
    .map((line) => line.trim().split(','));
  const cell = (row: readonly string[], name: string): string => row[columns.indexOf(name)] ?? '';
  if (!columns.includes('core')) return fail('it has no Core column');
  return describeCpus(
    rows.map((row) => ({
      id: Number(cell(row, 'cpu')),
      core: cell(row, 'core'),
      socket: cell(row, 'socket'),
      numa: cell(row, 'node'),
      l3: cell(row, 'l3'),
    })),
  );
}

/** Plain `lscpu` gives counts, and the CPUs of each NUMA domain, from which the numbering can be told. */
function readSummary(text: string): Result<Listing, string> {
  const field = (name: string): string => new RegExp(`^[ \\t]*${name}:[ \\t]*(.*)$`, 'im').exec(text)?.[1] ?? '';
  const [sockets = 1, coresPerSocket, threadsPerCore = 1, numa = 0] = [
    'Socket\\(s\\)',
    'Core\\(s\\) per (?:socket|cluster)',
    'Thread\\(s\\) per core',
    'NUMA node\\(s\\)',
  ].map((name) => parseInt(field(name), 10) || undefined);
  if (!coresPerSocket) return fail('it gives no count of cores');
  if (
    Math.min(sockets, coresPerSocket, threadsPerCore) < 1 ||
    sockets * coresPerSocket * threadsPerCore > LIMITS.cpusPerNode
  )
    return fail(`its CPUs are not within the limit of 1 to ${LIMITS.cpusPerNode} on a node`);
  const domains = [...text.matchAll(/^[ \t]*NUMA node\d+ CPU\(s\):[ \t]*(\S+)/gim)].map(
    ([, list = '']) => parseCpuList(list) ?? [],
  );
  const cores = sockets * coresPerSocket;
  const parts = (count: number): number | undefined =>
    count % sockets === 0 && coresPerSocket % (count / sockets) === 0 ? count / sockets : undefined;
  const known = {
    sockets,
    coresPerSocket,
    threadsPerCore,
    numaPerSocket: parts(domains.length || numa),
    l3PerSocket: parts(Number(/\((\d+) instance/.exec(field('L3(?: cache)?'))?.[1])),
  };
  const whole = domains.flat().length === cores * threadsPerCore && known.numaPerSocket !== undefined;
  const threadsLast =
    whole && domains.length > 1 && domains.every((cpus) => cpus.every((cpu) => cpus.includes(cpu % cores)));
  const coreOrder = (cpus: readonly number[]): number[] =>
    threadsLast ? cpus.toSorted((a, b) => (a % cores) - (b % cores) || a - b) : [...cpus];
  const numbered = whole && (domains.length > 1 || threadsPerCore === 1);
  return succeed({
    ...known,
    ...(numbered && { osCpus: domains.flatMap(coreOrder) }),
    notes: numbered ? [] : ['It does not show how the kernel numbers the CPUs; lscpu -p does.'],
  });
}

export function readLscpu(text: string): Result<Listing, string> {
  const head = TABLE_HEAD.exec(text)?.[1];
  return head === undefined ? readSummary(text) : readTable(text, head);
}
