import { LIMITS } from '../../base/limits';
import { groupBy } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import { cellReader } from '../table-cells';
import { describeCpus, MOST_DOMAINS, parseCpuList, type ListedCpu, type Listing } from './listing';

interface TableHead {
  readonly delimiter: string;
  readonly columns: readonly string[];
}

/** The comment that names the columns of `lscpu -p`. A spreadsheet may have changed its commas, and quoted its cells. */
export function readTableHead(line: string): TableHead | null {
  const delimiter = line.length < 500 ? /^[ "]*#?[ \t]*\w+[ "]*([,;\t|])/.exec(line)?.[1] : undefined;
  if (delimiter === undefined || !/cpu/i.test(line)) return null;
  const columns = cellReader(delimiter)(line.toLowerCase()).map((name) => name.replace(/^#\s*/, ''));
  return columns.includes('cpu') && columns.every((name) => /^[\w:]*$/.test(name)) ? { delimiter, columns } : null;
}

/** The name of a field by which plain `lscpu` is known, where the line has one. */
export const summaryField = (line: string): string | undefined =>
  /^\s*(Architecture|CPU\(s\)|Thread\(s\)\sper\score|Core\(s\)\sper\s\w+|Socket\(s\)):/i.exec(line)?.[1]?.toLowerCase();

/** A table that stops part of the way through a cache or a NUMA domain, where all those before are alike. */
function endsEarly(cpus: readonly ListedCpu[]): boolean {
  return (['numa', 'l3'] as const).some((level) => {
    const sizes = [...groupBy(cpus, (cpu) => cpu[level]).values()].map(({ length }) => length);
    const last = sizes.pop() ?? 0;
    return sizes.length > 1 && sizes.every((size) => size === sizes[0] && size > last);
  });
}

/** `lscpu -p`, from its header on, which is line `firstLine` of its file. */
export function readLscpuTable(text: string, firstLine: number): Result<Listing, string> {
  const [top = '', ...lines] = text.split('\n');
  const { delimiter = ',', columns = [] } = readTableHead(top) ?? {};
  if (!columns.includes('core')) return fail('it has no Core column');
  const cellsOf = cellReader(delimiter);
  const cpus: ListedCpu[] = [];
  for (const [offset, line] of lines.entries()) {
    if (cpus.length > LIMITS.cpusPerNode) break;
    const cells = cellsOf(line);
    if (!cells.some((cell) => /^\d[\d.]*$/.test(cell))) continue;
    const cell = (name: string): string => cells[columns.indexOf(name)] ?? '';
    const where = `line ${firstLine + offset + 1}`;
    if (cells.length < columns.findLastIndex(Boolean) + 1) return fail(`${where} has fewer columns than the header`);
    const wrong = ['cpu', 'core', 'socket'].find((name) => columns.includes(name) && !/^\d+$/.test(cell(name)));
    if (wrong)
      return fail(
        `${where} has ${quoted(cell(wrong))} where the number of a ${wrong === 'cpu' ? 'CPU' : wrong} belongs`,
      );
    const l3 = cell('l3') || (cell('l1d:l1i:l2:l3').split(':')[3] ?? '');
    cpus.push({ id: Number(cell('cpu')), core: cell('core'), socket: cell('socket'), numa: cell('node'), l3 });
  }
  return endsEarly(cpus) ? fail(`it is cut off after CPU ${cpus.at(-1)?.id}`) : describeCpus(cpus);
}

/** Plain `lscpu` gives counts, and the CPUs of each NUMA domain, from which the numbering can be told. */
export function readLscpuSummary(spaced: string): Result<Listing, string> {
  const text = spaced.replace(/[ \t]+/g, ' ');
  const field = (name: string): string => new RegExp(`^ ?${name}: ?(.*)$`, 'im').exec(text)?.[1] ?? '';
  const count = (name: string): number | undefined => parseInt(field(name), 10) || undefined;
  const coresPerSocket = count('Core\\(s\\) per (?:socket|cluster)');
  const threadsPerCore = count('Thread\\(s\\) per core') ?? 1;
  const numa = count('NUMA node\\(s\\)') ?? 0;
  // Where the firmware of an Arm machine names no sockets, lscpu counts clusters.
  const sockets = count('Socket\\(s\\)') ?? count('Cluster\\(s\\)');
  if (!coresPerSocket || !sockets)
    return fail(`it is cut off before its count of ${coresPerSocket ? 'sockets' : 'cores'}`);
  const threads = sockets * coresPerSocket * threadsPerCore;
  if (Math.min(sockets, coresPerSocket, threadsPerCore) < 1 || threads > LIMITS.cpusPerNode)
    return fail(`its CPUs are not within the limit of 1 to ${LIMITS.cpusPerNode} on a node`);
  const online = parseCpuList(field('On-line CPU\\(s\\) list').trim())?.length ?? count('CPU\\(s\\)') ?? threads;
  if (online !== threads)
    return fail(`it has ${counted(online, 'CPU')} on line, and its sockets, cores and threads make ${threads}`);
  const domainLines = [...text.matchAll(/^ ?NUMA node\d+ CPU\(s\): ?(\S*)/gim)].slice(0, MOST_DOMAINS);
  // Memory without CPUs, such as a GPU's, is a NUMA domain too.
  const domains = domainLines.flatMap(([, list = '']) => (list === '' ? [] : [parseCpuList(list) ?? []]));
  if (domainLines.length > 0 && domains.flat().length < threads)
    return fail(`it is cut off: its NUMA domains hold ${domains.flat().length} of its ${threads} CPUs`);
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
    listed.length === threads && new Set(listed).size === listed.length && known.numaPerSocket !== undefined;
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
