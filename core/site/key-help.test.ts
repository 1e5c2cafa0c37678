import { expect, it } from 'vitest';
import { keyHistoryAt, keysAfter } from './key-help';

it.each([
  ['slurm.conf', '', 'HashPlugin', '24.05', '23.11'],
  ['slurm.conf', '', 'GetEnvTimeout', '24.11', '25.05'],
  ['slurm.conf', '', 'JobContainerType', '25.05', '25.11'],
  ['nodes.conf', 'NodeName=n1 ', 'Parameters', '25.11', '25.05'],
  ['slurm.conf', 'PartitionName=p ', 'Exclusive', '26.05', '25.11'],
  ['cgroup.conf', '', 'CgroupSlice', '25.11', '25.05'],
  ['topology.conf', '', 'BlockSizes', '24.05', '23.11'],
])('in %s after %j, offers %s under %s and not under %s', (file, text, key, has, lacks) => {
  expect(keysAfter({ file, text, release: has })).toContain(key);
  expect(keysAfter({ file, text, release: lacks })).not.toContain(key);
});

it.each(['KillWait=3 ', '# '])('offers no key after %j', (text) => {
  expect(keysAfter({ file: 'slurm.conf', text, release: undefined })).toEqual([]);
});

it('tells the history of a key by the line that it is on', () => {
  const historyIn = (text: string) => keyHistoryAt({ file: 'slurm.conf', text }, text.indexOf('Suspend') + 1);
  expect(historyIn('NodeName=n1 SuspendTime=9')).toBe(
    'Not every release of Slurm has SuspendTime. It came with 26.05.',
  );
  expect(historyIn('PartitionName=p SuspendTime=9')).toBeNull();
});
