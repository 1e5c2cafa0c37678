import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as Bits from '../../base/bitmap';
import type { PlanCommand } from '../../plan/plan';
import { loadCluster } from '../../site/load/load-cluster';
import { playPlan } from '../playback';
import type { World } from '../world';

type Line = [at: number, text: string, script?: string];

function play(settings: string, lines: readonly Line[]) {
  const files = { 'slurm.conf': `SelectTypeParameters=CR_Core\nNodeName=n[1-2] CPUs=4\n${settings}` };
  const commands = lines.map(([at, text, script], place): PlanCommand => ({
    kind: 'run',
    id: String(place),
    at,
    text: script ? `${text} job.sh` : text,
    ...(script && { script: `#!/bin/bash\n${script}\n` }),
  }));
  const cluster = { files, hardware: [] };
  return playPlan({ title: '', slurm: '26.05', cluster, commands }, loadCluster(cluster)).world;
}

/** Each change of a job's state, with its second. */
const story = (world: World, command: number) =>
  (world.history.get(`j:${command}`) ?? [])
    .filter(({ record }, place, all) => record.state !== all[place - 1]?.record.state)
    .map(({ event, record }) => `${world.events[event]?.time} ${record.state}`);

const notes = ({ reports }: World) =>
  [...reports.values()].flatMap(({ diagnostics }) => diagnostics.map(({ message }) => message)).join('\n');

const tiers = (mode: string, low = '') => `PreemptType=preempt/partition_prio
PreemptMode=${mode}
PartitionName=low Nodes=ALL Default=YES ${low}
PartitionName=high Nodes=ALL PriorityTier=2`;

const SLICED = 'PreemptMode=GANG\nPartitionName=p Nodes=ALL Default=YES OverSubscribe=FORCE:2';

test('a suspended job’s steps end later by the time that it stood still', () => {
  const world = play(tiers('SUSPEND,GANG'), [
    [0, 'sbatch -n8 -t11', 'srun sleep 600'],
    [100, 'sbatch -p high -n1', 'sleep 200'],
  ]);
  expect(story(world, 0)).toEqual(['0 running', '100 suspended', '300 running', '800 ended']);
  expect(world.job('j:0')).toMatchObject({ ending: 'completed', preemption: { by: 2, mode: 'suspend' } });
});

test('two jobs that take turns need the sum of their times', () => {
  const world = play(SLICED, [
    [0, 'sbatch -n8', 'sleep 100'],
    [0, 'sbatch -n8', 'sleep 100'],
  ]);
  expect(story(world, 1).slice(0, 3)).toEqual(['0 suspended', '60 running', '90 suspended']);
  expect(story(world, 1).at(-1)).toBe('200 ended');
  expect(world.job('j:1').preemption).toBeNull();
  expect(notes(world)).toContain('Time slices');
});

test('jobs that never end do not keep the clock running with their turns', () => {
  const world = play(SLICED, [
    [0, 'salloc -n8'],
    [0, 'salloc -n8'],
    [0, 'salloc -n8'],
  ]);
  expect(world.cutShort).toBe(false);
  expect(world.now).toBeLessThan(120);
});

test('a job that takes turns with one that never ends still comes to its end', () => {
  const world = play(SLICED, [
    [0, 'sbatch -n8', 'sleep 70'],
    [0, 'salloc -n8'],
  ]);
  expect(story(world, 0)).toEqual(['0 running', '60 suspended', '90 running', '100 ended']);
});

test('a job whose steps die in its grace time is requeued when its script ends, and runs it again', () => {
  const world = play(tiers('REQUEUE', 'GraceTime=300'), [
    [0, 'sbatch -n8', 'srun sleep 600\nsleep 20'],
    [100, 'sbatch -p high -n1', 'sleep 50'],
  ]);
  expect(story(world, 0).slice(0, 2)).toEqual(['0 running', '120 pending']);
  expect(story(world, 1)).toEqual(['100 pending', '120 running', '170 ended']);
  const { restarts, ending, clock } = world.job('j:0');
  expect([restarts, ending, story(world, 0).at(-1)]).toEqual([1, 'completed', `${(clock.started ?? 0) + 620} ended`]);
  expect(notes(world)).toMatch(/checkpoints[^]*SIGTERM/);
});

test('a program that the script itself runs has the whole grace time', () => {
  const world = play(tiers('CANCEL', 'GraceTime=300'), [
    [0, 'sbatch -n8', 'sleep 600'],
    [100, 'sbatch -p high -n1', 'sleep 50'],
  ]);
  expect(story(world, 0)).toEqual(['0 running', '400 ended']);
  expect(world.job('j:0').ending).toBe('preempted');
});

test('under GANG a higher tier never shares a core with a running job, and every job gets its whole time', () => {
  const job = fc.tuple(
    fc.nat(90),
    fc.constantFrom('low', 'low', 'high'),
    fc.integer({ min: 1, max: 8 }),
    fc.integer({ min: 10, max: 200 }),
  );
  let suspensions = 0;
  const property = fc.property(fc.array(job, { minLength: 4, maxLength: 8 }), (jobs) => {
    const inOrder = jobs.toSorted(([a], [b]) => a - b);
    const lines = inOrder.map(([at, partition, tasks, seconds]): Line => [
      at,
      `sbatch -p ${partition} -n${tasks}`,
      `sleep ${seconds}`,
    ]);
    const world = play(tiers('SUSPEND,GANG', 'OverSubscribe=FORCE:2') + ' OverSubscribe=FORCE:1', lines);
    const phases = [...world.history.values()].flat().sort((a, b) => a.event - b.event);
    const latest = new Map();
    for (const [place, { event, record }] of phases.entries()) {
      latest.set(record.key, record);
      suspensions += Number(record.state === 'suspended');
      const next = phases[place + 1];
      if (next && world.events[next.event]?.time === world.events[event]?.time) continue;
      const held = [...latest.values()].flatMap((one) =>
        one.kind === 'job' && one.state === 'running' ? one.allocation.nodes : [],
      );
      expect(
        held.some((a, first) => held.slice(0, first).some((b) => a.node === b.node && Bits.overlaps(a.cores, b.cores))),
      ).toBe(false);
    }
    for (const [place, [, , , seconds]] of inOrder.entries()) {
      const { started, paused } = world.job(`j:${place}`).clock;
      expect(story(world, place).at(-1)).toBe(`${(started ?? 0) + paused + seconds} ended`);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
  expect(suspensions).toBeGreaterThan(10);
});
