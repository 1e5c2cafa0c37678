import { readFileSync } from 'node:fs';
import type { Plan, PlanCommand } from '../../plan/plan';
import { playPlan } from '../../simulate/playback';
import { loadCluster } from '../../site/load/load-cluster';
import { accountOf, hazardsOf } from '../explain';
import { suggestFixes } from '../fixes/suggest';
import { onArrival } from '../instants';

export type Entry = { run: string; in?: number } | { end: number } | { wait: number };

/** A recorded case, with what real Slurm answered. */
export interface Case {
  id: string;
  files: Record<string, string>;
  hardware?: object;
  commands: (Entry & { expect: Record<string, { state: string }> })[];
}

export const readCases = <More = object>(name: string) =>
  readFileSync(new URL(`../../../e2e/cases/${name}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as Case & More);

/** A command's id is its place among the entries. */
export function commandsOf(entries: Entry[]): PlanCommand[] {
  let at = 0;
  return entries.flatMap((entry, index): PlanCommand[] => {
    if ('wait' in entry) {
      at += entry.wait;
      return [];
    }
    const common = { id: `${index}`, ...(at > 0 && { at }) };
    return 'end' in entry
      ? [{ kind: 'end', ...common, target: `${entry.end}` }]
      : [{ kind: 'run', ...common, text: entry.run, ...(entry.in !== undefined && { in: `${entry.in}` }) }];
  });
}

export const planOf = (
  { files, hardware }: Pick<Case, 'files' | 'hardware'>,
  commands: readonly PlanCommand[],
): Plan => ({
  title: 'Test',
  slurm: '26.05',
  cluster: { files, hardware: hardware ? [hardware] : [] },
  commands,
});

/** Nodes of two sockets, each with four cores and two GPUs. */
export const site = ({ nodes = 1, cgroup = '', conf = '' } = {}) => ({
  files: {
    'slurm.conf': `SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/cgroup,task/affinity\nGresTypes=gpu\n${conf}
NodeName=n[1-${nodes}] Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=32768 Gres=gpu:4\nPartitionName=main Nodes=ALL Default=YES\n`,
    'gres.conf': 'Name=gpu File=/dev/nvidia[0-1] Cores=0-3\nName=gpu File=/dev/nvidia[2-3] Cores=4-7\n',
    'cgroup.conf': cgroup,
  },
});

/** Each srun is typed in the first line's shell. */
export const typed = (...lines: string[]) =>
  commandsOf(lines.map((run, index) => (index > 0 && /\bsrun/.test(run) ? { run, in: 0 } : { run })));

export const scripted = (script: string, text = 'sbatch job.sh'): PlanCommand[] => [
  { kind: 'run', id: '0', text, script },
];

/** What is said of each job and step as it arrives, in order of submission. */
export function explained(plan: Plan) {
  const playback = playPlan(plan, loadCluster(plan.cluster));
  return [...playback.world.history.keys()].map((key) => {
    const moment = onArrival(playback.world, key);
    const record = moment.record(key);
    if (!record) throw new Error(`No record of ${key}`);
    return {
      record,
      account: accountOf(moment, record),
      hazards: hazardsOf(moment, record),
      fixes: () => suggestFixes(playback, key),
    };
  });
}

export function lastOf(plan: Plan) {
  const last = explained(plan).at(-1);
  if (!last) throw new Error('Nothing was submitted');
  return last;
}
