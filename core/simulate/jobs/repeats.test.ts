import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { loadCluster } from '../../site/load/load-cluster';
import { playCommand } from '../play';
import { World } from '../world';

const loaded = loadCluster({
  hardware: [],
  files: {
    'slurm.conf': `SelectType=select/cons_tres
EnforcePartLimits=ALL
NodeName=n[1-3] CPUs=4
PartitionName=all Nodes=ALL Default=YES MaxTime=60
`,
  },
});

const alikeLines = fc
  .tuple(
    fc.constantFrom('sbatch -n2', 'salloc -N2', 'srun', 'sbatch --time-min=20', 'sbatch -J "a -t10 b"'),
    fc.constantFrom('-t', '-t ', '--time='),
    fc.array(fc.constantFrom('00', '10', '30', '45', '90', '1-0', '0-1', '0:30', '9:99', '1:', '2:'), { minLength: 8 }),
    fc.constantFrom('', '', '-n3', 'job.sh -t20', '-t15'),
  )
  .map(([start, flag, times, rest]) => times.map((time) => `${start} ${flag}${time} ${rest}`.trim()));

test('a line that repeats an earlier one, if only but for its time limit, does just what it does when it is read', () => {
  let retimed = 0;
  const property = fc.property(alikeLines, (lines) => {
    const [world, forgetful] = [new World(loaded), new World(loaded)];
    vi.spyOn(forgetful.repeats, 'recall').mockReturnValue(null);
    const sentFor = vi.spyOn(world.repeats, 'sentFor');
    for (const [place, text] of lines.entries())
      for (const each of [world, forgetful]) playCommand(each, { kind: 'run', id: String(place), text });
    expect(world.jobs).toEqual(forgetful.jobs);
    expect([...world.reports]).toEqual([...forgetful.reports]);
    retimed += sentFor.mock.results.filter(({ value }) => value).length;
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 100) });
  expect(retimed).toBeGreaterThan(30);
});
