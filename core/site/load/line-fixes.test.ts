import { expect, it } from 'vitest';
import { applyEdits } from '../../syntax/config/text-edits';
import { loadCluster } from './load-cluster';

const HEAD = 'GresTypes=gpu\nNodeName=DEFAULT Sockets=2 CoresPerSocket=2 RealMemory=64';

const findingsOf = (code: string, files: Record<string, string>) =>
  loadCluster({ files, hardware: [] }).findings.filter((finding) => finding.code === code);

function fixed(code: string, slurmConf: string, gresConf = '') {
  const files = { 'slurm.conf': slurmConf, 'gres.conf': gresConf };
  const [finding, ...others] = findingsOf(code, files);
  expect(others).toEqual([]);
  const after = applyEdits(files, finding?.fix?.edits ?? []);
  expect(findingsOf(code, after)).toEqual([]);
  return [after['slurm.conf'], after['gres.conf']];
}

it('finds a fault on every line of a node type', () => {
  const files = {
    'slurm.conf': `${HEAD}\nNodeName=g1 CPUs=3 Gres=gpu:1\nNodeName=g2 CPUs=3 Gres=gpu:1\n`,
    'gres.conf': 'NodeName=g1 Name=gpu File=/dev/a Cores=0\nNodeName=g2 Name=gpu File=/dev/a Cores=0\n',
  };
  expect(loadCluster({ files, hardware: [] }).types).toHaveLength(1);
  expect(findingsOf('cpus-mismatch', files).map(({ line }) => line)).toEqual([3, 4]);
  expect(findingsOf('cores-off-socket', files).map(({ line }) => line)).toEqual([1, 2]);
});

const TWO_SHAPES = `${HEAD} Gres=gpu:1\nNodeName=a[1-2]\nNodeName=b1 CoresPerSocket=4\nNodeName=cpu Gres=""\n`;

it.each(['', 'NodeName=a[1-2],b1 '])('leaves the line %jName=gpu as it is for the nodes that it suits', (nodes) => {
  expect(fixed('cores-off-socket', TWO_SHAPES, `${nodes}Name=gpu File=/dev/a Cores=0-1 # slot 1`)[1]).toBe(
    'NodeName=a[1-2] Name=gpu File=/dev/a Cores=0-1 # slot 1\nNodeName=b1 Name=gpu File=/dev/a Cores=0-3\n',
  );
});

it('changes a line in place where all who read it need the same', () => {
  const text = `${HEAD} Gres=gpu:1\nNodeName=a1\nNodeName=b1 RealMemory=128\n`;
  expect(fixed('cores-off-socket', text, 'Name=gpu File=/dev/a Cores=0\n')[1]).toBe('Name=gpu File=/dev/a Cores=0-1\n');
});

const ONE_SHORT = 'NodeName=g[1,3] Name=gpu File=/dev/a[0-1]\nNodeName=g2 Name=gpu File=/dev/a0\n';

it('overrules a DEFAULT line for the nodes concerned', () => {
  expect(fixed('gres-count-low', `${HEAD} Gres=gpu:2\nNodeName=g[1,3]\nNodeName=g2 # old\n`, ONE_SHORT)[0]).toBe(
    `${HEAD} Gres=gpu:2\nNodeName=g[1,3]\nNodeName=g2 Gres=gpu:1 # old\n`,
  );
});

it('takes a node off a shared line with its address and port', () => {
  const text = `${HEAD}\nNodeName=g[1-3] NodeAddr=10.0.0.[7-9] Port=7001-7003 Gres=gpu:2 # rack 4\n`;
  expect(fixed('gres-count-low', text, ONE_SHORT)[0]).toBe(`${HEAD}
NodeName=g[1,3] NodeAddr=10.0.0.[7,9] Port=[7001,7003] Gres=gpu:2 # rack 4
NodeName=g2 NodeAddr=10.0.0.8 Port=7002 Gres=gpu:1
`);
});

it('leaves out unknown nodes, and keeps NodeSets and the other names as they were written', () => {
  const sets = `${HEAD}\nNodeName=n[1-4]\nNodeSet=rack1 Nodes=n1\nNodeSet=rack2 Nodes=n2\n`;
  expect(fixed('unknown-node', `${sets}PartitionName=p Nodes=rack1,rack2,n3,gone,n[4-6] # all\n`)[0]).toBe(
    `${sets}PartitionName=p Nodes=rack1,rack2,n3,n4 # all\n`,
  );
});

it('declares the GPUs that only gres.conf lists', () => {
  expect(fixed('gpus-undeclared', 'NodeName=n1 CPUs=4\n', 'Name=gpu Type=l4 File=/dev/nvidia0\n')[0]).toBe(
    'NodeName=n1 CPUs=4 Gres=gpu:l4:1\nGresTypes=gpu\n',
  );
});

it('does not expect GPUs of every node where gres.conf names none', () => {
  const files = { 'slurm.conf': TWO_SHAPES, 'gres.conf': 'Name=gpu File=/dev/a\n' };
  expect(findingsOf('gpus-undeclared', files)).toEqual([]);
});
