import fc from 'fast-check';
import { expect, test } from 'vitest';
import * as Bits from '../../base/bitmap';
import { playCommand } from '../../simulate/play';
import { World } from '../../simulate/world';
import { loadCluster } from '../../site/load/load-cluster';

const files = {
  'slurm.conf': `SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
GresTypes=gpu
NodeName=a[1-70] Sockets=2 CoresPerSocket=4 ThreadsPerCore=2 RealMemory=4000 Gres=gpu:4
NodeName=b[1-40] Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=4000 Weight=5
PartitionName=main Nodes=ALL Default=YES`,
  'gres.conf': `NodeName=a[1-70] Name=gpu File=/dev/nvidia[0-1] Cores=0-3
NodeName=a[1-70] Name=gpu File=/dev/nvidia[2-3] Cores=4-7`,
};
const { cluster } = loadCluster({ files, hardware: [] });

const job = fc
  .tuple(
    fc.constantFrom('-N1 -n2', '-n5 -c2', '-N3', '-N12 --ntasks-per-node=3', '-N2-40', '-n300', '-N9 --exclusive'),
    fc.constantFrom('', '--gres=gpu:1', '--gres=gpu:3', '--gpus=13', '--mem=1500', '--contiguous', '-x a[3-9]'),
  )
  .map((flags) => `salloc --immediate ${flags.join(' ')}`);

const history = fc.array(fc.oneof({ arbitrary: job, weight: 3 }, fc.nat(30)), { minLength: 25, maxLength: 40 });

function play(entries: (string | number)[]) {
  const world = new World({ cluster, files });
  entries.forEach((entry, place) => {
    const id = String(place);
    playCommand(
      world,
      typeof entry === 'string' ? { kind: 'run', id, text: entry } : { kind: 'end', id, target: String(entry) },
    );
  });
  return world;
}

test('no core or GPU is given out twice, and all come back', () => {
  const property = fc.property(history, (entries) => {
    const world = play(entries);
    const held = world.jobs.flatMap(({ state, allocation }) => (state === 'running' ? (allocation?.nodes ?? []) : []));
    const parts = held.flatMap(({ node, cores, gres }) => [
      ...Bits.members(cores).map((core) => `${node.name} core ${core}`),
      ...gres.flatMap(({ devices }) => Bits.members(devices).map((device) => `${node.name} GPU ${device}`)),
    ]);
    expect(new Set(parts).size).toBe(parts.length);
    for (const place of entries.keys()) playCommand(world, { kind: 'end', id: `end ${place}`, target: String(place) });
    expect(world.pool.loads.every((load, node) => load === world.pool.configured.loads[node])).toBe(true);
  });
  fc.assert(property, { seed: 2, numRuns: 20 });
});
