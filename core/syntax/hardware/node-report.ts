import * as z from 'zod';
import { fail, succeed, type Result } from '../../base/result';
import { commaList, quoted } from '../../base/spelling';
import type { NodeState } from '../../model/cluster';
import { parseJsonObject } from '../json-text';

/** A node as `scontrol show node` describes it. */
export interface ReportedNode {
  readonly name: string;
  readonly sockets: number;
  readonly coresPerSocket: number;
  readonly threadsPerCore: number;
  /** Fewer than its threads where Slurm counts cores as CPUs. */
  readonly cpus: number;
  readonly memory: number;
  readonly reservedMemory: number;
  readonly tmpDisk: number;
  /** With the `(S:0-1)` that says which sockets each GRES is on. */
  readonly gres: string;
  readonly features: string;
  readonly weight: number;
  readonly reservedCpus: string;
  readonly reservedCoreCount: number;
  readonly restrictedCoresPerGpu: number;
  readonly state: NodeState;
  /** Jobs held some of it. */
  readonly busy: boolean;
  readonly partitions: readonly string[];
}

export const isJsonReport = (text: string): boolean => /^\s*\{/.test(text.slice(0, 200)) && /"nodes"\s*:/.test(text);

/** A flag such as DRAIN counts as much as the base state. */
function stateOf(flags: readonly string[]): NodeState {
  if (flags.some((flag) => /^(down|future)/i.test(flag))) return 'down';
  return flags.some((flag) => /^(drain|fail|inval)/i.test(flag)) ? 'drained' : 'up';
}

function readJson(text: string): Result<ReportedNode[], string> {
  const json = parseJsonObject(text);
  if (!json.ok) return json;
  // Made here, so that code which only recognises a report carries no schema library.
  const count = z.union([z.int().min(0), z.object({ number: z.int().min(0) }).transform(({ number }) => number)]);
  const list = z.union([z.string().transform(commaList), z.array(z.string())]).default([]);
  const entry = z.object({
    name: z.string(),
    sockets: count,
    cores: count,
    threads: count,
    cpus: count.optional(),
    alloc_cpus: count.default(0),
    real_memory: count,
    specialized_memory: count.default(0),
    specialized_cores: count.default(0),
    res_cores_per_gpu: count.default(0),
    temporary_disk: count.default(0),
    state: list,
    state_flags: list,
    gres: z.string().default(''),
    weight: count.default(1),
    specialized_cpus: z.string().default(''),
    features: list,
    partitions: list,
  });
  const parsed = z.object({ nodes: z.array(entry) }).safeParse(json.value);
  if (!parsed.success)
    return fail(`its ${parsed.error.issues[0]?.path.join('.')} is not as scontrol show node --json writes it`);
  return succeed(
    parsed.data.nodes.map((node) => ({
      name: node.name,
      sockets: node.sockets,
      coresPerSocket: node.cores,
      threadsPerCore: node.threads,
      memory: node.real_memory,
      features: node.features.join(','),
      cpus: node.cpus ?? node.sockets * node.cores * node.threads,
      reservedMemory: node.specialized_memory,
      tmpDisk: node.temporary_disk,
      gres: node.gres,
      weight: node.weight,
      reservedCpus: node.specialized_cpus,
      reservedCoreCount: node.specialized_cores,
      restrictedCoresPerGpu: node.res_cores_per_gpu,
      state: stateOf([...node.state, ...node.state_flags]),
      busy: node.alloc_cpus > 0,
      partitions: node.partitions,
    })),
  );
}

function readBlock(block: string): Result<ReportedNode, string> {
  // The first of a key counts, since a Reason or a Comment can hold anything.
  const fields = new Map(
    [...block.matchAll(/(?:^|\s)(\w+)=(\S*)/g)]
      .reverse()
      .map(([, key = '', value = '']) => [key.toLowerCase(), value === '(null)' ? '' : value]),
  );
  const text = (key: string): string => fields.get(key.toLowerCase()) ?? '';
  const number = (key: string, otherwise = 1): number => Number(/^\d{1,15}\b/.exec(text(key))?.[0]) || otherwise;
  const lacking = ['Sockets', 'CoresPerSocket', 'ThreadsPerCore', 'RealMemory', 'CPUTot'].find(
    (key) => !/^\d{1,15}$/.test(text(key)),
  );
  if (lacking) return fail(`node ${quoted(text('NodeName'))} has no number for ${lacking}`);
  return succeed({
    name: text('NodeName'),
    sockets: number('Sockets'),
    coresPerSocket: number('CoresPerSocket'),
    threadsPerCore: number('ThreadsPerCore'),
    cpus: number('CPUTot'),
    memory: number('RealMemory'),
    reservedMemory: number('MemSpecLimit', 0),
    tmpDisk: number('TmpDisk', 0),
    weight: number('Weight'),
    reservedCoreCount: number('CoreSpecCount', 0),
    restrictedCoresPerGpu: number('RestrictedCoresPerGPU', 0),
    state: stateOf(text('State').split('+')),
    busy: number('CPUAlloc', 0) > 0,
    gres: text('Gres'),
    features: text('AvailableFeatures') || text('Features'),
    reservedCpus: text('CPUSpecList'),
    partitions: commaList(text('Partitions')),
  });
}

export function readNodeReport(text: string): Result<ReportedNode[], string> {
  if (/^\s*\{/.test(text)) return readJson(text);
  const nodes: ReportedNode[] = [];
  const blocks = text.split(/^[ \t]*(?=NodeName=)/im).filter((part) => /^NodeName=/i.test(part));
  for (const block of blocks) {
    const node = readBlock(block);
    if (!node.ok) return node;
    nodes.push(node.value);
  }
  // Every node has this after its partitions, unless someone has filtered it out of them all.
  const [first, last] = [blocks[0], blocks.at(-1)].map((block) => /\bBootTime=/i.test(block ?? ''));
  return first && !last ? fail(`it is cut off in node ${quoted(nodes.at(-1)?.name ?? '')}`) : succeed(nodes);
}
