import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { loadCluster } from '../../site/load/load-cluster';
import { playCommand } from '../play';
import { World } from '../world';

const loaded = loadCluster({
  hardware: [],
  files: {
    'slurm.conf': `SelectType=select/cons_tres
SelectTypeParameters=CR_Core
NodeName=n[1-3] CPUs=4 Features=ib
NodeName=n[4-6] CPUs=4
PartitionName=all Nodes=ALL Default=YES
PartitionName=left Nodes=n[1-4] MaxTime=60
PartitionName=right Nodes=n[4-6]
PartitionName=urgent Nodes=n[2-3] PriorityTier=5
`,
  },
});

const submission = fc
  .tuple(
    fc.constantFrom('sbatch', 'salloc'),
    fc.constantFrom('-n1', '-n3', '-n6', '-N2 --exclusive', '-N1 --exclusive -w n3', '-N3 -n12'),
    fc.constantFrom('', '', '-p left', '-p right', '-p urgent', '-p right,left', '-p left,urgent'),
    fc.constantFrom('', '', '', '--prefer=ib', '-t90', '-H', '-d afterany:2'),
  )
  .map((words) => words.join(' '));

const line = fc.oneof(
  { arbitrary: submission, weight: 6 },
  { arbitrary: fc.integer({ min: 1, max: 15 }).map((id) => `scancel ${id}`), weight: 2 },
  fc.integer({ min: 1, max: 15 }).map((id) => `scontrol release ${id}`),
  fc.constant('sbatch --array=1-4%2 -n2'),
);

/** Slurm keeps an array's waiting tasks as one job, so only the first of them has a reason of its own. */
const standing = ({ jobs }: World) =>
  jobs.map((job) => {
    const leads = jobs.find((other) => other.state === 'pending' && other.array?.job === job.array?.job) === job;
    const nodes = job.allocation?.nodes.map(({ node }) => node.name);
    return [job.label, job.state, !job.array || leads ? job.reason : '', nodes].join(' ');
  });

test('what the scheduler remembers between passes changes no start and no reason', () => {
  const reasons = new Set();
  const property = fc.property(fc.array(line, { minLength: 15, maxLength: 25 }), (lines) => {
    const [world, forgetful] = [new World(loaded), new World(loaded)];
    const { scheduler } = forgetful;
    const run = scheduler.run.bind(scheduler);
    vi.spyOn(scheduler, 'run').mockImplementation((...given) => {
      scheduler.reconsider();
      for (const { key } of forgetful.jobs) scheduler.reconsiderJob(key);
      run(...given);
    });
    lines.forEach((text, place) => {
      for (const each of [world, forgetful]) playCommand(each, { kind: 'run', id: String(place), text });
      expect(standing(world)).toEqual(standing(forgetful));
    });
    for (const { reason } of world.jobs) reasons.add(reason);
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 100) });
  expect([...reasons]).toEqual(expect.arrayContaining(['Resources', 'Priority', 'Dependency', 'JobArrayTaskLimit']));
});

test('a throttled array is not walked task by task', () => {
  const world = new World(loaded);
  playCommand(world, { kind: 'run', id: 'a', text: 'sbatch --array=1-1000%2 -n1' });
  const looks = vi.spyOn(world, 'job');
  playCommand(world, { kind: 'end', id: 'b', target: 'a', part: 'j:a_1' });
  expect(looks.mock.calls.length).toBeLessThan(50);
  expect(world.jobs.filter(({ state }) => state === 'running').map(({ label }) => label)).toEqual(['1_2', '1_3']);
});
