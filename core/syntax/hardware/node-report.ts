import { z } from 'zod';
import { fail, succeed, type Result } from '../../base/result';
import { commaList } from '../../base/spelling';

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

const count = z.union([z.number(), z.object({ number: z.number() }).transform(({ number }) => number)]);
const list = z.union([z.string().transform(commaList), z.array(z.string())]).default([]);

const reportSchema = z.object({
  nodes: z.array(
    z.object({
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
    }),
  ),
});

function readJson(text: string): Result<ReportedNode[], string> {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    return fail('it is not valid JSON');
  }
  const parsed = reportSchema.safeParse(json);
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

function readBlock(block: string): ReportedNode {
  const fields = new Map(
    [...block.matchAll(/(?:^|\s)(\w+)=(\S*)/g)]
      .reverse()
      .map(([, key = '', value = '']) => [key.toLowerCase(), value === '(null)' ? '' : value]),
  );
  const text = (key: string): string => fields.get(key) ?? '';
  const number = (key: string): number => parseInt(text(key), 10) || 1;
  return {
    name: text('nodename'),
    sockets: fields.has('socketsperboard') ? number('socketsperboard') * number('boards') : number('sockets'),
    ...{
      coresPerSocket: number('corespersocket'),
      threadsPerCore: number('threadspercore'),
      memory: number('realmemory'),
      weight: number('weight'),
    },
    ...{
      gres: text('gres'),
      features: text('availablefeatures') || text('features'),
      reservedCpus: text('cpuspeclist'),
      partitions: commaList(text('partitions')),
    },
  };
}

export function readNodeReport(text: string): Result<ReportedNode[], string> {
  return /^\s*\{/.test(text)
    ? readJson(text)
    : succeed(
        text
          .split(/^[ \t]*(?=NodeName=)/im)
          .filter((block) => /^NodeName=/i.test(block))
          .map(readBlock),
      );
}
