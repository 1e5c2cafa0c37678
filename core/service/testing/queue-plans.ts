import fc from 'fast-check';
import type { Plan, PlanCommand } from '../../plan/plan';

/** A line, or a line with the second at which it is typed. */
export type Line = string | readonly [number, string];

export const TWO_TIERS = [
  'PreemptType=preempt/partition_prio',
  'PreemptMode=REQUEUE',
  'NodeName=n[1-4] Sockets=1 CoresPerSocket=8 RealMemory=8000',
  'PartitionName=low Nodes=ALL Default=YES GraceTime=300',
  'PartitionName=high Nodes=ALL PriorityTier=2 PreemptMode=OFF',
];

export function queuePlan(settings: readonly string[], lines: readonly Line[]): Plan {
  const conf = ['SelectType=select/cons_tres', 'SelectTypeParameters=CR_Core_Memory', 'DefMemPerCPU=100', ...settings];
  const commands = lines.map((line, place): PlanCommand => {
    const [at, text] = typeof line === 'string' ? [undefined, line] : line;
    return { kind: 'run', id: `c${place + 1}`, text, at };
  });
  return {
    title: 'Test',
    slurm: '26.05',
    cluster: { files: { 'slurm.conf': conf.join('\n') }, hardware: [] },
    commands,
  };
}

const LINES = [
  'sbatch -t30 -n3 --wrap "sleep 700"',
  'sbatch -t10 -n1 --wrap "srun sleep 20; srun sleep 100"',
  'sbatch -t60 -N3 --exclusive job.sh',
  'sbatch -t20 -N2 -n10 job.sh',
  'sbatch -t15 -N2 --exclusive -p high job.sh',
  'sbatch -t5 -n2 --array=1-3 job.sh',
  'sbatch -t5 -n2 : -n4 job.sh',
  'sbatch -t5 --begin=now+10minutes job.sh',
  'scontrol suspend 1',
  'scontrol resume 1',
  'scancel 2',
  'scontrol create reservation StartTime=now+20minutes Duration=10 Nodes=n4 Users=root',
];

/** Busy queues on four nodes, with commands in one second and far apart. */
export const busyPlans = fc
  .array(fc.tuple(fc.constantFrom(0, 0, 7, 30, 400), fc.constantFrom(...LINES)), { minLength: 6, maxLength: 16 })
  .map((drawn) => {
    let at = 0;
    const lines = drawn.map(([pause, text]): Line => {
      at += pause;
      return pause === 0 ? text : [at, text];
    });
    return queuePlan(TWO_TIERS, lines);
  });
