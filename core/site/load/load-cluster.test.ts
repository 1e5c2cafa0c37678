import { describe, expect, it } from 'vitest';
import { applyEdits } from '../../syntax/config/text-edits';
import verdicts from '../testing/verdicts.json';
import { loadCluster } from './load-cluster';

// Each verdict is what Slurm 26.05's own daemons did when started on these files.
it.each(verdicts)('agrees with Slurm that $id is $config', ({ files, config }) => {
  expect(loadCluster({ files: files as Record<string, string>, hardware: [] }).refused).toBe(config === 'refused');
});

const SLURM_CONF =
  'GresTypes=gpu\nDefMemPerCPU=1\nNodeName=n1 Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=64 Gres=gpu:2\nPartitionName=p Nodes=ALL Default=YES\n';
const GRES_CONF = 'Name=gpu File=/dev/nvidia0 Cores=0-1\nName=gpu File=/dev/nvidia1 Cores=2-3\n';

describe('a fix settles its finding', () => {
  it.each([
    ['cores-out-of-range', 'gres.conf', 'Cores=0-1', 'Cores=0-1,4-5'],
    ['cores-off-socket', 'gres.conf', 'Cores=0-1', 'Cores=0'],
    ['count-mismatch', 'gres.conf', 'Cores=0-1', 'Cores=0-1 Count=2'],
    ['duplicate-file', 'gres.conf', 'nvidia1', 'nvidia[0-1]'],
    ['name-case', 'gres.conf', 'Name=gpu', 'Name=GPU'],
    ['type-on-some-lines', 'gres.conf', 'Name=gpu', 'Name=gpu Type=a100'],
    ['bad-links', 'gres.conf', 'Cores=0-1', 'Cores=0-1 Links=0,0'],
    ['affinity-missing', 'gres.conf', ' Cores=0-1', ''],
    ['affinity-wrong', 'gres.conf', 'Cores=0-1', 'Cores=2-3'],
    ['gres-count-low', 'slurm.conf', 'gpu:2', 'gpu:3'],
    ['grestypes-missing', 'slurm.conf', 'GresTypes=gpu\n', ''],
    ['no-default-memory', 'slurm.conf', 'DefMemPerCPU=1\n', ''],
    ['unknown-key', 'slurm.conf', 'RealMemory', 'RealMemroy'],
    ['bad-value', 'slurm.conf', 'DefMem', 'DebugFlags=Gres,Stepz\nDefMem'],
  ] as const)('%s', (code, file, sound, faulty) => {
    const hardware = [{ gpuCores: ['0-1', '2-3'] }];
    const clean = { 'slurm.conf': SLURM_CONF, 'gres.conf': GRES_CONF };
    const files = { ...clean, [file]: clean[file].replace(sound, faulty) };
    const finding = loadCluster({ files, hardware }).findings.find((found) => found.code === code);
    expect(finding?.file).toBe(file);
    expect(loadCluster({ files: applyEdits(files, finding?.fix?.edits ?? []), hardware }).findings).toEqual([]);
  });
});
