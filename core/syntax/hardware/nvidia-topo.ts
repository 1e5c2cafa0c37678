import { LIMITS } from '../../base/limits';
import { fail, succeed, type Result } from '../../base/result';
import { counted } from '../../base/units';
import { parseCpuList, type Listing } from './listing';

export const isNvidiaTopo = (text: string): boolean => /^[ \t]*GPU0[ \t]+X\b/im.test(text);

const isGpu = (cell: string): boolean => /^GPU\d+$/i.test(cell);

/** `nvidia-smi topo -m`: a row for each GPU, with its links and then its CPUs. */
export function readNvidiaTopo(text: string): Result<Listing, string> {
  const lines = text
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([name = '']) => isGpu(name));
  const header = lines.find(([, second = '']) => /^(GPU\d+|CPU|NIC\d+|mlx\w+)$/i.test(second));
  const rows = lines.filter((line) => line !== header);
  const columns = header?.filter(isGpu).length ?? rows.length;
  if (columns !== rows.length)
    return fail(`its header names ${counted(columns, 'GPU')}, and it has rows for ${rows.length}`);
  if (rows.length > LIMITS.devicesPerNode) return fail(`it lists more than ${LIMITS.devicesPerNode} GPUs`);
  const linked = rows.some((row) => row.slice(1, rows.length + 1).some((cell) => /^NV\d/i.test(cell)));
  const gpus = rows.map(([, ...cells], own) => ({
    type: null,
    cpus: parseCpuList(cells.slice(rows.length).find((cell) => /^(\d|N\/A)/i.test(cell)) ?? ''),
    links: linked
      ? rows.map((_, other) => (other === own ? -1 : Number(/^NV(\d+)$/i.exec(cells[other] ?? '')?.[1] ?? 0)))
      : null,
  }));
  return succeed({ gpus, notes: [] });
}
