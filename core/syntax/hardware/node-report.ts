import * as z from 'zod';
import { fail, succeed, type Result } from '../../base/result';
import { commaList, quoted } from '../../base/spelling';
import { parseJsonObject } from '../json-text';

/** A node as `scontrol show node` or `slurmd -C` describes it. */
export interface ReportedNode {
  readonly name: string;
  readonly sockets: number;
  readonly coresPerSocket: number;
  readonly threadsPerCore: number;
  readonly memory: number;
  /** With the `(S:0-1)` that says which sockets each GRES is on. */
  readonly gres: string;
  readonly features: string;
  readonly weight: number;
  readonly reservedCpus: string;
  readonly partitions: readonly string[];
}

export const isNodeReport = (text: string): boolean =>
  (/^\s*\{/.test(text.slice(0, 200)) && /"nodes"\s*:/.test(text)) ||
  (/^[ \t]*NodeName=/im.test(text) && /\b(CPUTot|UpTime)=/i.test(text));

function readJson(text: string): Result<ReportedNode[], string> {
  const json = parseJsonObject(text);
  if (!json.ok) return json;
  // Made here, so that code which only recognises a report carries no schema library.
  const count = z.union([z.number(), z.object({ number: z.number() }).transform(({ number }) => number)]);
  const list = z.union([z.string().transform(commaList), z.array(z.string())]).default([]);
  const entry = z.object({
    name: z.string(),
    sockets: count,
    cores: count,
    threads: count,
    real_memory: count,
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
      ...node,
      coresPerSocket: node.cores,
      threadsPerCore: node.threads,
      memory: node.real_memory,
      features: node.features.join(','),
      reservedCpus: node.specialized_cpus,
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
  const number = (key: string): number => parseInt(text(key), 10) || 1;
  const byBoard = fields.has('socketsperboard');
  const lacking = [byBoard ? 'SocketsPerBoard' : 'Sockets', 'CoresPerSocket', 'ThreadsPerCore', 'RealMemory'].find(
    (key) => !/^\d+$/.test(text(key)),
  );
  if (lacking) return fail(`node ${quoted(text('NodeName'))} has no number for ${lacking}`);
  return succeed({
    name: text('NodeName'),
    sockets: byBoard ? number('SocketsPerBoard') * number('Boards') : number('Sockets'),
    coresPerSocket: number('CoresPerSocket'),
    threadsPerCore: number('ThreadsPerCore'),
    memory: number('RealMemory'),
    weight: number('Weight'),
    gres: text('Gres'),
    features: text('AvailableFeatures') || text('Features'),
    reservedCpus: text('CPUSpecList'),
    partitions: commaList(text('Partitions')),
  });
}

export function readNodeReport(text: string): Result<ReportedNode[], string> {
  if (/^\s*\{/.test(text)) return readJson(text);
  const nodes: ReportedNode[] = [];
  for (const block of text.split(/^[ \t]*(?=NodeName=)/im).filter((part) => /^NodeName=/i.test(part))) {
    const node = readBlock(block);
    if (!node.ok) return node;
    nodes.push(node.value);
  }
  return succeed(nodes);
}
