import { LIMITS } from '../../base/limits';
import { fail, succeed, type Result } from '../../base/result';
import { words } from '../../base/spelling';
import { counted } from '../../base/units';
import { MOST_DOMAINS, parseCpuList, type Listing, type ListingGpu } from './listing';

/** nvidia-smi underlines its header even in a pipe, and a paste may keep the code without its escape character. */
const withoutUnderline = (line: string): string => line.replace(/[^\s\w]{0,2}\[[04]m/g, ' ');

export const isTopoHeader = (line: string): boolean =>
  line.includes('0') && /^\s*GPU0\s+(GPU1|CPU|NIC\d|[a-z]+\d*_\w)/i.test(withoutUnderline(line.slice(0, 200)));

export const isTopoRow = (line: string): boolean => /^\s*GPU\d+\s+(X|NV\d+|SYS|SOC|NODE|PHB|PXB|PIX)\b/i.test(line);

const isLink = (cell: string): boolean => /^(X|NV\d+|[A-Z]{3,4}|C2C)$/i.test(cell);

interface Row {
  readonly links: readonly string[];
  /** CPU Affinity, NUMA Affinity and GPU NUMA ID, without those that are blank. */
  readonly affinity: readonly string[];
}

function readRow(line: string): Row {
  const cells = words(line).slice(1);
  const end = cells.findIndex((cell) => !isLink(cell));
  return end < 0 ? { links: cells, affinity: [] } : { links: cells.slice(0, end), affinity: cells.slice(end) };
}

/** Inside a job, CPU Affinity holds only the job's CPUs, and is blank for a GPU that has none of them beside it. */
const lacksCpus = ({ affinity }: Row, columns: number): boolean =>
  columns > 1 && affinity.length < columns && /^\d+$/.test(affinity[0] ?? '');

function placeOf(row: Row, columns: number): Pick<ListingGpu, 'cpus' | 'numa'> {
  const [cpus = '', numa = ''] = lacksCpus(row, columns) ? ['', ...row.affinity] : row.affinity;
  return { cpus: parseCpuList(cpus), numa: /^\d+$/.test(numa) && Number(numa) < MOST_DOMAINS ? Number(numa) : null };
}

/** `nvidia-smi topo -m`, from its header on: a row for each GPU, with its links and then its CPUs. */
export function readNvidiaTopo(text: string): Result<Listing, string> {
  const [top = '', ...lines] = text.trimEnd().split('\n');
  if (!isTopoHeader(top)) return fail('it is cut off: the header above its rows is missing');
  const header = withoutUnderline(top);
  const count = words(header).filter((cell) => /^GPU\d+$/i.test(cell)).length;
  const columns = header.match(/CPU\s+Affinity|NUMA\s+Affinity|GPU\s+NUMA\s+ID/gi)?.length ?? 0;
  if (columns === 0) return fail('it has no CPU Affinity column');
  if (count > LIMITS.devicesPerNode) return fail(`it lists more than ${LIMITS.devicesPerNode} GPUs`);
  const rows = lines.filter(isTopoRow).map(readRow);
  if (count !== rows.length)
    return fail(`it is cut off: its header names ${counted(count, 'GPU')}, and it has rows for ${rows.length}`);
  const endsInRow = isTopoRow(lines.at(-1) ?? '') && !/N\/A$/i.test(lines.at(-1) ?? '');
  const isShortest = ({ affinity }: Row): boolean =>
    count > 1 && rows.slice(0, -1).every((other) => other.affinity.length > affinity.length);
  const short = rows.findIndex(
    (row, place) => row.links.length < count || (place === count - 1 && endsInRow && isShortest(row)),
  );
  if (short >= 0) return fail(`it is cut off in the row of GPU${short}`);

  const linked = rows.some(({ links }) => links.slice(0, count).some((cell) => /^NV\d/i.test(cell)));
  const gpus = rows.map((row, own) => ({
    ...placeOf(row, columns),
    type: null,
    links: linked
      ? rows.map((_, other) => (other === own ? -1 : Number(/^NV(\d{1,3})$/i.exec(row.links[other] ?? '')?.[1] ?? 0)))
      : null,
  }));
  return succeed({ gpus, confined: rows.some((row) => lacksCpus(row, columns)), notes: [] });
}
