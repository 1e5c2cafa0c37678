import { expect, it } from 'vitest';
import { loadCluster } from './load-cluster';

const load = (line: string) =>
  loadCluster({ files: { 'slurm.conf': `NodeName=n1 CPUs=4\nPartitionName=p Nodes=n1\n${line}\n` }, hardware: [] });

it('plays a file with a byte order mark as a clean one, and refuses it only in a site’s own folder', () => {
  const source = { files: { 'slurm.conf': '\uFEFFNodeName=n1\n' }, hardware: [] };
  expect(loadCluster(source)).toMatchObject({ refused: false, playable: true });
  expect(loadCluster(source, { folder: ['slurm.conf'] }).refused).toBe(true);
});

it.each([
  ['AccountingStorageEnforce=limit', true],
  ['FastSchedule=0', true],
  ['PartitionName=q Nodes=n1 QOS=student', true],
  ['SelectTypeParameters=CR_Cor', false],
  ['DefMemPerCUP=100', false],
  ['NodeName=n2 ealMemory=100', false],
  ['KillWait=soon\nPartitionName=q Nodes=n9', false],
])('with %j, which Slurm refuses, whether jobs can be played is %s', (line, playable) => {
  expect(load(line)).toMatchObject({ refused: true, playable });
});
