import { LIMITS } from '../../base/limits';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { cellReader } from '../table-cells';
import { describeCpus, MOST_DOMAINS, parseCpuList, type ListedCpu, type Listing } from './listing';

interface TableHead {
  /** Into the lines. */
  readonly place: number;
  readonly delimiter: string;
  readonly columns: readonly string[];
}

/** The comment that names the columns of `lscpu -p`. A spreadsheet may have changed its commas, and quoted its cells. */
function findHead(lines: readonly string[]): TableHead | null {
  for (const [place, line] of lines.entries()) {
    const delimiter = line.length < 500 ? /^[ "]*#?[ \t]*\w+[ "]*([,;\t|])/.exec(line)?.[1] : undefined;
    if (delimiter === undefined || !/cpu/i.test(line)) continue;
    const columns = cellReader(delimiter)(line.toLowerCase()).map((name) => name.replace(/^#\s*/, ''));
    if (columns.includes('cpu') && columns.every((name) => /^[\w:]*$/.test(name))) return { place, delimiter, columns };
  }
  return null;
}

export const isLscpu = (text: string): boolean =>
  findHead(text.split('\n')) !== null || /^[ \t]*Core\(s\)\sper\s(socket|cluster):/im.test(text);

function readTable(lines: readonly string[], { place: top, delimiter, columns }: TableHead): Result<Listing, string> {
  if (!columns.includes('core')) return fail('it has no Core column');
  const cellsOf = cellReader(delimiter);
  const cpus: ListedCpu[] = [];
  for (const [offset, line] of lines.slice(top + 1).entries()) {
    // A second table repeats the same CPUs.
    if (cpus.length > LIMITS.cpusPerNode || (cpus.length > 0 && line === lines[top])) break;
    const cells = cellsOf(line);
    if (!cells.some((cell) => /^\d[\d.]*$/.test(cell))) continue;
    const cell = (name: string): string => cells[columns.indexOf(name)] ?? '';
    const where = `line ${top + offset + 2}`;
    if (cells.length < columns.findLastIndex(Boolean) + 1) return fail(`${where} has fewer columns than the header`);
    const wrong = ['cpu', 'core', 'socket'].find((name) => columns.includes(name) && !/^\d+$/.test(cell(name)));
    if (wrong)
      return fail(
        `${where} has ${quoted(cell(wrong))} where the number of a ${wrong === 'cpu' ? 'CPU' : wrong} belongs`,
      );
    const l3 = cell('l3') || (cell('l1d:l1i:l2:l3').split(':')[3] ?? '');
    cpus.push({ id: Number(cell('cpu')), core: cell('core'), socket: cell('socket'), numa: cell('node'), l3 });
  }
  return describeCpus(cpus);
}

/** Plain `lscpu` gives counts, and the CPUs of each NUMA domain, from which the numbering can be told. */
function readSummary(text: string): Result<Listing, string> {
  const field = (name: string): string => new RegExp(`^ ?${name}: ?(.*)$`, 'im').exec(text)?.[1] ?? '';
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
  const domains = [...text.matchAll(/^ ?NUMA node\d+ CPU\(s\): ?(\S+)/gim)]
    .slice(0, MOST_DOMAINS)
    .map(([, list = '']) => parseCpuList(list) ?? []);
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
  const listed = domains.flat();
  const whole =
    listed.length === cores * threadsPerCore &&
    new Set(listed).size === listed.length &&
    known.numaPerSocket !== undefined;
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
  const lines = text.split('\n');
  const head = findHead(lines);
  return head ? readTable(lines, head) : readSummary(text.replace(/[ \t]+/g, ' '));
}
