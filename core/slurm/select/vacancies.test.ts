import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nodeIndex } from '../../base/indexes';
import { loadCluster } from '../../site/load/load-cluster';
import { NodeLoads } from './node-load';
import { Vacancies } from './vacancies';

const { cluster } = loadCluster({
  files: {
    'slurm.conf': 'GresTypes=gpu\nNodeName=a CPUs=4 Gres=gpu:3\nNodeName=b CPUs=8\nNodeName=c CPUs=2 Gres=gpu:1',
    'gres.conf': 'NodeName=a Name=gpu File=/dev/nvidia[0-2]\nNodeName=c Name=gpu File=/dev/nvidia0',
  },
  hardware: [],
});
const kinds = cluster.nodeTypes.map((type) => new NodeLoads().of(type, []));

test('runs of alike nodes are taken in as if one by one', () => {
  const runs = fc.array(fc.tuple(fc.constantFrom(...kinds), fc.constantFrom(1, 2, 31, 32, 33, 70)), { minLength: 1 });
  fc.assert(
    fc.property(runs, (given) => {
      const loads = given.flatMap(([load, count]) => Array(count).fill(load));
      const oneByOne = Vacancies.of(loads.map((load) => ({ ...load })));
      loads.forEach((_, node) => oneByOne.note(nodeIndex(node), loads));
      expect(Vacancies.of(loads)).toEqual(oneByOne);
    }),
    { seed: 1, numRuns: 100 },
  );
});
