// One measurement in a process of its own, so that none warms up the next: probe KIND NODES JOBS TRAFFIC.
import { createService, type Plan, type RunCommand } from '../../core/app';
import { playPlan } from '../../core/simulate/playback';
import { loadCluster } from '../../core/site/load/load-cluster';
import { gpuJobs, percentile95, type Traffic } from './plans';

export interface Reading {
  readonly milliseconds: number;
  readonly megabytes: number;
}

/** The clock on an idle machine. On a busy one it shows more than the processor time of all threads, so then that. */
function timed(work: () => void): number {
  const [start, before] = [performance.now(), process.cpuUsage()];
  work();
  const { user, system } = process.cpuUsage(before);
  return Math.min(performance.now() - start, (user + system) / 1000);
}

function queue(plan: Plan): number {
  const jobs = plan.commands.length;
  return timed(() => {
    const { world } = playPlan(plan, loadCluster(plan.cluster));
    const done = world.jobs.filter(({ ending }) => ending === 'completed').length;
    if (done !== jobs) throw new Error(`Only ${done} of ${jobs} jobs ran to their end.`);
  });
}

const TYPED = [
  'salloc -N4 --ntasks-per-node=8 -c16 --gpus-per-node=8',
  'srun -n16 -c8 --gpus-per-task=1 --gpu-bind=closest ./app',
  'sbatch -N16 --exclusive --mem=500G --gres=gpu:8 train.sh',
  'salloc -n64 -c4 --gpus=12 --mem-per-cpu=1G',
];

/** Every prefix of a few commands, as they would be typed. The plan is copied, as it is on its way to the worker. */
function preview(plan: Plan): number {
  const service = createService();
  const position = service.simulate({ plan }).restPosition;
  const times = TYPED.flatMap((line) =>
    Array.from(line, (_, last) => {
      const command: RunCommand = { kind: 'run', id: 'typed', text: line.slice(0, last + 1) };
      return timed(() => structuredClone(service.preview(structuredClone({ plan, command, position }))));
    }),
  );
  return percentile95(times);
}

const [kind, nodes, jobs, traffic = '{}'] = process.argv.slice(2);
const plan = gpuJobs(Number(nodes), Number(jobs), JSON.parse(traffic) as Traffic);
const milliseconds = (kind === 'queue' ? queue : preview)(plan);
const reading: Reading = { milliseconds, megabytes: process.resourceUsage().maxRSS / 1024 };
console.log(JSON.stringify(reading));
