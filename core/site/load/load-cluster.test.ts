import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { disagreement, readCases } from '../../../e2e/recorder/cases';
import { applyEdits } from '../../syntax/config/text-edits';
import verdicts from '../testing/verdicts.json';
import { loadCluster } from './load-cluster';

// Each verdict is what Slurm 26.05's own daemons did when started on these files.
it.each(verdicts)('agrees with Slurm that $id is $config', ({ files, config }) => {
  expect(loadCluster({ files: files as Record<string, string>, hardware: [] }).refused).toBe(config === 'refused');
});

// Odd ways to write a value or a line, with Slurm's verdict, or with what its jobs then got.
describe.each(readCases(fileURLToPath(new URL('../testing/spellings.jsonl', import.meta.url))))('$id', (recording) => {
  const { config, files } = recording;
  it('is read as Slurm reads it', () => {
    if (config)
      expect(loadCluster({ files, hardware: [] }, { folder: Object.keys(files) }).refused).toBe(config === 'refused');
    else expect(disagreement(recording)).toBeNull();
  });
});

// Good and bad values key by key, recorded after a ClusterName, a SlurmctldHost and the SchedulerType below.
it.each(readCases(fileURLToPath(new URL('../testing/values.jsonl', import.meta.url))))(
  'agrees with Slurm that $id is $config',
  ({ files, config }) => {
    const recorded = `ClusterName=lab\nSlurmctldHost=ctl\nSchedulerType=sched/builtin\n${files['slurm.conf']}`;
    const source = { files: { ...files, 'slurm.conf': recorded }, hardware: [] };
    expect(loadCluster(source, { folder: Object.keys(files) }).refused).toBe(config === 'refused');
  },
);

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
    ['bad-value', 'slurm.conf', 'RealMemory=64', 'RealMemory=64G'],
    ['unknown-plugin', 'slurm.conf', 'DefMem', 'ProctrackType=cgroup\nDefMem'],
    ['repeated-key', 'slurm.conf', 'DefMem', 'KillWait=1\nKillWait=2\nDefMem'],
    ['byte-order-mark', 'gres.conf', 'Name', '\uFEFF# GPUs\nName'],
    ['select-parameters', 'slurm.conf', 'DefMem', 'SelectTypeParameters=CR_CPU,CR_ONE_TASK_PER_CORE\nDefMem'],
    ['two-settings', 'slurm.conf', '\nDefMem', ' DefMem'],
    ['false-space', 'slurm.conf', ' Gres=', '\u00A0Gres='],
    ['quoted-keys', 'slurm.conf', 'p Nodes=ALL Default=YES', '"p Nodes=ALL Default=YES"'],
    ['quoted-keys', 'gres.conf', 'gpu File=/dev/nvidia0 Cores=0-1', '"gpu File=/dev/nvidia0 Cores=0-1"'],
  ] as const)('%s', (code, file, sound, faulty) => {
    const hardware = [{ gpuCores: ['0-1', '2-3'] }];
    const clean = { 'slurm.conf': SLURM_CONF, 'gres.conf': GRES_CONF };
    const files = { ...clean, [file]: clean[file].replace(sound, faulty) };
    const finding = loadCluster({ files, hardware }).findings.find((found) => found.code === code);
    expect(finding?.file).toBe(file);
    expect(loadCluster({ files: applyEdits(files, finding?.fix?.edits ?? []), hardware }).findings).toEqual([]);
  });
});

it.each([
  ['gres.conf', 'Cores=0-1', 'Cores=1-0', 'Slurm reads Cores="1-0" as no cores at all.'],
  ['slurm.conf', 'Gres=', 'CpuSpecList=2, Gres=', 'Slurm reads CpuSpecList="2," as cores 0-1.'],
  ['slurm.conf', 'RealMemory=64', 'RealMemory=0100', 'Slurm reads 0100 as 64.'],
] as const)('warns where %s has, for %s, %s', (file, sound, odd, words) => {
  const clean = { 'slurm.conf': SLURM_CONF, 'gres.conf': GRES_CONF };
  const { findings } = loadCluster({ files: { ...clean, [file]: clean[file].replace(sound, odd) }, hardware: [] });
  expect(findings).toMatchObject([{ severity: 'warning', file, message: expect.stringContaining(words) }]);
});

it('reads an indented Include, and says that Slurm does not', () => {
  const files = { 'slurm.conf': '  Include site.conf\n', 'site.conf': SLURM_CONF, 'gres.conf': GRES_CONF };
  const { cluster, findings } = loadCluster({ files, hardware: [] });
  expect([cluster.nodes.length, findings]).toMatchObject([1, [{ code: 'include-indented' }]]);
  expect(loadCluster({ files: applyEdits(files, findings[0]?.fix?.edits ?? []), hardware: [] }).findings).toEqual([]);
});

it.each([
  ['line-too-long', `NodeName=n1${' Weight=1'.repeat(100_000)}`],
  [
    'too-many-names',
    `NodeName=n[1-10000]\n${'PartitionName=p# Nodes=ALL\n'.repeat(50_000).replace(/#/g, (_, place) => place)}`,
  ],
  ['list-too-long', 'NodeName=n[0-999999999]'],
  ['bad-list', `NodeName=n[1-100000]${'[1]'.repeat(30_000)}`],
])('says %s of a small file that stands for a vast one', (code, text) => {
  const { findings } = loadCluster({ files: { 'slurm.conf': text }, hardware: [] });
  expect(findings.map((finding) => finding.code)).toContain(code);
});
