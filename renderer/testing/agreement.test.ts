import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createService, type Plan, type PlanCommand } from '../../core/app';
import { disagreements } from './agreement';

const service = createService();

const clusterWith = (unit: string, returnToService: number): Plan['cluster'] => ({
  files: {
    'slurm.conf': `ClusterName=test\nSlurmctldHost=ctl\nSelectType=select/cons_tres\nSelectTypeParameters=${unit}
TaskPlugin=task/affinity\nGresTypes=gpu,shard\nDefMemPerCPU=500\nReturnToService=${returnToService}
SchedulerParameters=permit_job_expansion
NodeName=n[1-3] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=32768 Gres=gpu:2,shard:8
PartitionName=main Nodes=ALL Default=YES\nPartitionName=over Nodes=ALL OverSubscribe=FORCE:2\n`,
    'gres.conf': 'Name=gpu File=/dev/nvidia[0-1]\nName=shard Count=8\n',
  },
  hardware: [],
});

const words = (...choices: string[][]) =>
  fc.tuple(...choices.map((some) => fc.constantFrom(...some))).map((chosen) => chosen.filter(Boolean).join(' '));

const jobs = words(
  ['salloc', 'salloc', 'sbatch --wrap "srun --no-kill sleep 300"'],
  ['-N3 -n6', '-N2 -n8', '-N3 --exclusive', '-N1 -n8', '-n2'],
  ['', '--no-kill', '--no-kill'],
  ['', '', '-p over'],
  ['', '', '--gres=gpu:1', '--gres=shard:2'],
);
const steps = words(
  ['srun --jobid=JOB'],
  ['', '', '-n2 --exact', '-n3 --overlap', '-n4 --exact -O', '-N1 -n1 --mem=1G --exact'],
  ['', '--no-kill', '--no-kill'],
  ['./app', './app', 'sleep 100'],
);
const GROW = 'salloc -w NODE --dependency=expand:JOB\nscontrol update JobId=LAST NumNodes=0';
const controls = fc.constantFrom(
  'scontrol suspend JOB',
  'scontrol suspend JOB',
  'scontrol resume JOB',
  'scontrol resume JOB',
  'scontrol requeue JOB',
  'scontrol update JobId=JOB NumNodes=2',
  'scontrol update JobId=JOB NumNodes=1',
  'scontrol update JobId=JOB NodeList=n[2-3]',
  GROW,
  GROW,
  GROW,
  'scontrol update NodeName=NODE State=DOWN Reason=failed',
  'scontrol update NodeName=NODE State=DRAIN Reason=planned',
  'scontrol update NodeName=NODE State=RESUME',
  'scancel JOB',
  'scancel JOB.0',
  'END',
  'END',
);

const move = fc.record({
  text: fc.oneof({ arbitrary: jobs, weight: 2 }, { arbitrary: steps, weight: 3 }, { arbitrary: controls, weight: 6 }),
  job: fc.nat(2),
  node: fc.constantFrom('n1', 'n2', 'n3'),
  pause: fc.constantFrom(0, 0, 70),
});

const plans = fc
  .tuple(
    fc.constantFrom('CR_Core_Memory', 'CR_Core', 'CR_CPU_Memory'),
    fc.constantFrom(0, 2),
    fc.tuple(jobs, steps),
    fc.array(move, { minLength: 6, maxLength: 14 }),
  )
  .map(([unit, returnToService, opening, moves]): Plan => {
    const commands: PlanCommand[] = [];
    let [submitted, at] = [0, 0];
    for (const { text, job, node, pause } of [
      ...opening.map((line) => ({ text: line, job: 0, node: '', pause: 0 })),
      ...moves,
    ]) {
      at += pause;
      for (const line of text.split('\n')) {
        const id = `c${commands.length}`;
        const target = commands.findLast((one) => one.kind === 'run' && one.text.startsWith('srun'))?.id ?? '';
        const typed = line
          .replace('JOB', String(1 + (job % Math.max(1, submitted))))
          .replace('LAST', String(submitted))
          .replace('NODE', node);
        commands.push(
          line === 'END' ? { kind: 'end', id, at, target, nodes: node } : { kind: 'run', id, at, text: typed },
        );
        if (/^s(alloc|batch)/.test(line)) submitted++;
      }
    }
    return { title: 'Test', slurm: '26.05', cluster: clusterWith(unit, returnToService), commands };
  });

test('every view tells the same story at every moment, through resizes, suspensions and failures', () => {
  const seen = new Set<string>();
  fc.assert(
    fc.property(plans, (plan) => {
      const simulation = service.simulate({ plan });
      for (let position = 0; position <= simulation.events.length; position++)
        expect(disagreements(plan, service, position, simulation)).toEqual([]);
      for (const { kind, phases } of simulation.work) {
        phases.forEach(({ state, nodes }, place) => {
          const before = phases[place - 1];
          if (before?.state !== 'running') return;
          if (state !== 'running') seen.add(`${kind} ${state}`);
          else if (nodes.length !== before.nodes.length)
            seen.add(`${kind} ${nodes.length > before.nodes.length ? 'grew' : 'shrank'}`);
          else if (kind === 'step') seen.add('step exited on a node');
        });
      }
    }),
    { seed: 13, numRuns: 100 },
  );
  expect([...seen].sort()).toEqual([
    'job ended',
    'job grew',
    'job pending',
    'job shrank',
    'job suspended',
    'step ended',
    'step exited on a node',
    'step shrank',
    'step suspended',
  ]);
});
