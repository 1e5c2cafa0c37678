import { formatRanges } from '../../core/base/ranges';
import type { RecordedGres, RecordedJob } from '../../core/service/replay/case-format';
import type { Cluster } from './cluster';
import { fieldsOf, hostsIn, numbersIn } from './slurm-text';

/** Adds devices, or shares by device, to those of other types with the same name. */
export function addDevices(gres: RecordedGres, name: string, more: string | Record<string, number>): void {
  const before = gres[name];
  gres[name] =
    typeof more === 'string'
      ? formatRanges([...numbersIn(typeof before === 'string' ? before : ''), ...numbersIn(more)])
      : { ...(typeof before === 'object' && before), ...more };
}

/** As in `gpu:a100:2(IDX:0,2),gpu:t4:0(IDX:),bandwidth(CNT:5),shard:3(3/4,0/4)`. */
function gresIn(text: string): RecordedGres {
  const gres: RecordedGres = {};
  for (const [, name = '', kind, detail = ''] of text.matchAll(/(\w+)[^,(]*\((?:(IDX|CNT):)?([^)]*)\)/g)) {
    const shares = detail.split(',').map((share, device) => [device, parseInt(share)] as const);
    if (kind === 'CNT') gres[name] = Number(gres[name] ?? 0) + Number(detail);
    else addDevices(gres, name, kind ? detail : Object.fromEntries(shares.filter(([, count]) => count > 0)));
  }
  return Object.fromEntries(Object.entries(gres).filter(([, held]) => held));
}

/** One record of `scontrol --details show job`. */
export function readJob(record: string, { nodes }: Cluster): RecordedJob {
  const { JobState = '', NumCPUs, NodeList, Reason } = fieldsOf(record);
  const state = JobState.toLowerCase();
  if (state === 'pending') return { state, note: Reason };
  if (state !== 'running') return { state: state === 'suspended' ? state : 'ended' };
  const parts = [...record.matchAll(/ Nodes=(\S+) CPU_IDs=(\S*) Mem=(\d+) GRES=(\S*)/g)];
  const held = hostsIn(NodeList).map((name) => {
    const [, , cpus, memory, gres = ''] = parts.find(([, list]) => hostsIn(list).includes(name)) ?? [];
    const threads = Number(nodes.get(name)?.ThreadsPerCore);
    const cores = formatRanges(numbersIn(cpus).map((cpu) => Math.floor(cpu / threads)));
    return [name, { cores, memory: Number(memory), gres: gresIn(gres) }] as const;
  });
  return { state, cpus: Number(NumCPUs), nodes: Object.fromEntries(held) };
}
