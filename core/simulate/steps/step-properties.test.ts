import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as Bits from '../../base/bitmap';
import { loadCluster } from '../../site/load/load-cluster';
import { idleUsage } from '../../slurm/stepmgr/usage';
import { playCommand } from '../play';
import { playPlan, worldAt } from '../playback';
import { World } from '../world';

const { constantFrom: oneOf } = fc;
const line = (...parts) => fc.tuple(...parts).map((words) => words.join(' '));

const clusters = fc
  .record({ threads: oneOf(1, 2), unit: oneOf('CR_Core', 'CR_Core_Memory', 'CR_Socket_Memory'), tied: fc.boolean() })
  .map(({ threads, unit, tied }) => ({
    hardware: [],
    files: {
      'slurm.conf': `SelectTypeParameters=${unit}\nTaskPlugin=task/affinity\nGresTypes=gpu\nDefMemPerCPU=100
NodeName=n[1-3] Sockets=2 CoresPerSocket=4 ThreadsPerCore=${threads} RealMemory=8000 Gres=gpu:4
PartitionName=all Nodes=ALL Default=YES`,
      'gres.conf': tied
        ? 'Name=gpu File=/dev/g[0-1] Cores=4-7\nName=gpu File=/dev/g[2-3] Cores=0-3'
        : 'Name=gpu File=/dev/g[0-3]',
    },
  }));

const jobs = line(
  oneOf('salloc -N1', 'salloc -N2', 'sbatch -N3'),
  oneOf('--exclusive', '--ntasks-per-node=6'),
  oneOf('--gres=gpu:4'),
);
const steps = line(
  oneOf('srun -N1 -n1', 'srun -N1 -n2', 'srun -n2', 'srun -n3'),
  oneOf('--exact', '--exact', '-c2', '-c1', '--whole', '--overlap'),
  oneOf('--gres=none', '--gres=gpu:1', '--gpus-per-task=1', ''),
  oneOf('', '--mem=200', '--mem-per-cpu=50'),
  oneOf('', '-m cyclic:block', '--cpu-bind=cores', '--gpu-bind=closest'),
);

/** A number ends one of the commands before it. */
const plans = fc
  .tuple(clusters, jobs, fc.array(fc.oneof(steps, steps, fc.nat()), { minLength: 4, maxLength: 14 }))
  .map(([cluster, job, rest]) => ({
    title: '',
    slurm: '26.05',
    cluster,
    commands: [
      { kind: 'run', id: 'job', text: job },
      ...rest.map((entry, id) =>
        typeof entry === 'string'
          ? { kind: 'run', id: `${id}`, text: entry, in: 'job' }
          : { kind: 'end', id: `${id}`, target: `${entry % (id || 1)}` },
      ),
    ],
  }));

const check = (property) => fc.assert(fc.property(plans, property), { seed: 2605, numRuns: 120 });
const emptyWorld = ({ cluster }) => new World(loadCluster(cluster));
const running = (world) =>
  [...world.records.values()].filter(({ kind, state }) => kind === 'step' && state === 'running');

describe('steps in any order', () => {
  it('stay inside their job, and share no core, GPU or memory unless they overlap', () => {
    let together = 0;
    check((plan) => {
      const world = emptyWorld(plan);
      for (const command of plan.commands) {
        playCommand(world, command);
        const apart = running(world).filter(({ request }) => !request.overlap);
        for (const held of world.job('j:job').allocation.nodes) {
          const parts = apart.flatMap(({ placement }) => placement.nodes.filter(({ node }) => node === held.node));
          const cores = parts.flatMap((part) => part.cores);
          const gpus = parts.flatMap((part) => part.gres.flatMap(({ devices }) => Bits.members(devices)));
          expect([new Set(cores).size, new Set(gpus).size]).toEqual([cores.length, gpus.length]);
          expect(Bits.without(Bits.of(cores), held.cores)).toBe(0n);
          expect(parts.reduce((sum, part) => sum + part.chargedMemory, 0)).toBeLessThanOrEqual(held.memory);
          if (parts.length > 1) together++;
        }
      }
    });
    expect(together).toBeGreaterThan(100);
  });

  it('number their ranks from 0 without a gap, and bind each inside the step', () => {
    check((plan) => {
      for (const { placement, launch } of running(playPlan(plan, loadCluster(plan.cluster)).world)) {
        const ranks = placement.nodes.flatMap((part) => part.ranks).sort((a, b) => a - b);
        expect(ranks).toEqual(ranks.map((_, place) => place));
        placement.nodes.forEach(({ cores, gres }, place) => {
          for (const { cpus, gpus } of launch.tasks[place]) {
            expect(cores).toEqual(expect.arrayContaining(Bits.members(cpus).map((cpu) => cpu % 8)));
            expect(gpus.every(({ node }) => gres.some(({ devices }) => Bits.has(devices, node)))).toBe(true);
          }
        });
      }
    });
  });

  it('leave the job idle once all have ended, and the cluster empty once it has', () => {
    const whole = { kind: 'run', id: 'all', text: 'salloc -N3 --exclusive --gres=gpu:4 --mem=0' };
    check((plan) => {
      const world = emptyWorld(plan);
      for (const command of plan.commands) playCommand(world, command);
      for (const { id } of plan.commands.slice(1)) playCommand(world, { kind: 'end', id: `end ${id}`, target: id });
      const { usage, allocation } = world.job('j:job');
      expect(usage.nodes).toEqual(idleUsage(allocation).nodes);
      playCommand(world, { kind: 'end', id: 'end', target: 'job' });
      playCommand(world, whole);
      expect(world.job('j:all').state).toBe('running');
    });
  });

  it('come out the same when the plan is played again up to any point', () => {
    const states = (records) =>
      records.map(({ key, state, id, placement, launch }) => [
        key,
        state,
        id,
        placement?.nodes.map(({ node, cores, gres }) => [node.name, cores, gres]),
        launch?.tasks,
      ]);
    check((plan) => {
      const run = playPlan(plan, loadCluster(plan.cluster));
      const position = Math.ceil(run.world.events.length / 2);
      const then = [...run.world.history.values()].flatMap(
        (phases) => phases.findLast(({ event }) => event < position)?.record ?? [],
      );
      expect(states([...worldAt(run, position).records.values()])).toEqual(states(then));
    });
  });
});
