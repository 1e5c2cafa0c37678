import { group } from 'd3';
import * as z from 'zod';
import type { RecordedPriority, RecordedResult } from '../../core/service/replay/case-format';
import { secondOf } from './clock';
import { hostsIn, linesOf } from './slurm-text';

/** The index of the command for which sbatch printed this job id. */
export type CommandOf = (id: string) => number | undefined;

type Row = readonly string[];

/** Each line starts with a job id. An array is known by its tasks that share sbatch's id, a heterogeneous job by its leader. */
function byCommand<Value>(
  rows: readonly Row[],
  commandOf: CommandOf,
  valueOf: (rows: readonly Row[]) => Value,
): Record<string, Value> {
  const groups = group(rows, ([id = '']) => commandOf(id));
  return Object.fromEntries(
    [...groups].flatMap(([command, own]) => (command === undefined ? [] : [[command, valueOf(own)]])),
  );
}

const rowsOf = (output: string): Row[] => linesOf(output).map((line) => line.split('|').map((cell) => cell.trim()));

const readStarts = (output: string, commandOf: CommandOf): RecordedResult => ({
  starts: byCommand(rowsOf(output), commandOf, ([row]) => secondOf(row?.[1])),
});

const queueSchema = z.object({
  jobs: z.array(z.object({ job_id: z.number(), job_state: z.array(z.string()), state_reason: z.string() })),
});

/** Only the JSON has the code of every reason. The table shows a sentence in place of some. */
function readReasons(output: string, commandOf: CommandOf): RecordedResult {
  const pending = queueSchema.parse(JSON.parse(output)).jobs.filter((job) => job.job_state.includes('PENDING'));
  const rows = pending.map((job) => [String(job.job_id), job.state_reason]);
  return { reasons: byCommand(rows, commandOf, ([row]) => row?.[1] ?? '') };
}

function factorsOf([, partitionName = '', tresList = '', ...numbers]: Row): [string, RecordedPriority] {
  const [priority = 0, age = 0, assoc = 0, fairshare = 0, jobSize = 0, partition = 0, qos = 0] = numbers.map(Number);
  const tres = Object.fromEntries(
    [...tresList.matchAll(/([^,=]+)=(\d+)/g)].map(([, name = '', n]) => [name, Number(n)]),
  );
  return [partitionName, { priority, age, assoc, fairshare, jobSize, partition, qos, tres }];
}

const readPriorities = (output: string, commandOf: CommandOf): RecordedResult => ({
  priorities: byCommand(rowsOf(output), commandOf, (rows) => Object.fromEntries(rows.map(factorsOf))),
});

const DUMP = 'sacctmgr dump $(sacctmgr -nP show cluster format=cluster) file=/tmp/dump >/dev/null 2>&1; cat /tmp/dump';

interface Query {
  readonly line: string;
  readonly read: (output: string, commandOf: CommandOf) => RecordedResult;
}

/** What is run in place of each command that shows the queue or the database. */
export const QUERIES: ReadonlyMap<string, Query> = new Map([
  ['squeue --start', { line: "squeue --all --noheader --states=PENDING --format='%A|%S'", read: readStarts }],
  ['squeue', { line: 'squeue --all --json', read: readReasons }],
  ['sprio', { line: "sprio --noheader --format='%i|%r|%T|%Y|%A|%B|%F|%J|%P|%Q'", read: readPriorities }],
  ['sacctmgr dump', { line: DUMP, read: (note: string): RecordedResult => ({ ok: true, note }) }],
]);

export function readWillRun(output: string, commandOf: CommandOf): RecordedResult {
  const found = /to start at (\S+) .*?using (\d+) processors on nodes (\S+) in partition (\S+)/.exec(output);
  if (!found) return { willRun: null, note: output.trim() };
  const [, start, cpus, nodes, partition = ''] = found;
  const victims = /Preempts: (\S+)/.exec(output)?.[1]?.split(',') ?? [];
  const preempts = victims.flatMap((id) => commandOf(id) ?? []).sort((a, b) => a - b);
  return {
    willRun: { start: secondOf(start) ?? 0, cpus: Number(cpus), nodes: hostsIn(nodes).sort(), partition, preempts },
  };
}
