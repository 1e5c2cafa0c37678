import { describe, expect, it } from 'vitest';
import { presets } from '../plan/catalogue';
import { RELEASES } from '../releases/release';
import { editCluster } from './edit/edit-cluster';
import { loadCluster } from './load/load-cluster';
import { loadForPlay, modernise } from './modernise';

const NODES = 'NodeName=n[1-4] Sockets=2 CoresPerSocket=2 RealMemory=64\nPartitionName=p Nodes=ALL Default=YES\n';
const BLOCKS = 'BlockName=a Nodes=n[1-2]\nBlockName=b Nodes=n[3-4]\n';

const site = (release: string, settings: string, others: Record<string, string> = {}) => ({
  files: { 'slurm.conf': `${settings}\n${NODES}`, ...others },
  hardware: [],
  release,
});
const blocks = (release: string, line: string) =>
  site(release, 'TopologyPlugin=topology/block', { 'topology.conf': BLOCKS + line });

describe('a finding', () => {
  it.each([
    ['24.11', 'PrologTimeout=5', 'error', 'Slurm 24.11 does not have PrologTimeout here. It came with 25.05.'],
    [
      '23.11',
      'PrologFlags=RunInJob',
      'error',
      'Slurm 23.11 does not have RunInJob in PrologFlags. It came with 24.05.',
    ],
    [
      '25.05',
      'TopologyParam=BlockAsNodeRank',
      'warning',
      'Slurm 25.05 ignores BlockAsNodeRank in TopologyParam. It came with 25.11.',
    ],
    ['25.11', 'GetEnvTimeout=2', 'warning', 'Slurm 25.11 ignores GetEnvTimeout. It went in 25.05.'],
    ['24.11', 'PrologTimeot=5', 'error', 'Slurm 24.11 has no key "PrologTimeot" here.'],
  ])('names the release: %s with %s', (release, line, severity, message) => {
    expect(
      loadCluster(site(release, line)).findings.filter(
        (found) => found.line === 1 && found.code !== 'no-default-memory',
      ),
    ).toMatchObject([{ severity, message }]);
  });
});

it('leaves out an option that the release ignores', () => {
  const optionsIn = (release: string) =>
    loadCluster(site(release, 'PrologFlags=Contain\nSlurmctldParameters=enable_stepmgr')).cluster.settings
      .slurmctldParameters;
  expect([optionsIn('23.11'), optionsIn('24.05')]).toEqual([[], ['enable_stepmgr']]);
});

describe('Modernise', () => {
  it.each([
    ['PrologFlags=Contain\nJobContainerType=job_container/tmpfs', '25.05', '25.11'],
    ['GetEnvTimeout=2', '24.11', '25.05'],
    ['DebugFlags=Gres,FrontEnd', '24.11', '25.05'],
  ])('leaves %j under %s, and changes it under %s', (line, before, after) => {
    expect(modernise(site(before, line))).toEqual(site(before, line));
    expect(modernise(site(after, line))).not.toEqual(site(after, line));
  });

  it('says the sizes of blocks in the key that the release has', () => {
    expect(modernise(blocks('24.05', 'BlockLevels=0-1\n'))).toEqual(blocks('24.05', 'BlockSizes=2,4\n'));
    expect(modernise(blocks('23.11', 'BlockSizes=2,4\n'))).toEqual(blocks('23.11', 'BlockLevels=0,1\n'));
  });
});

describe('files that the release refuses', () => {
  it('play as Modernise would leave them, and keep their errors', () => {
    const source = site('25.05', 'SelectType=select/cons_res\nTaskPlugin=task/cgroup', {
      'cgroup.conf': 'TaskAffinity=yes\n',
    });
    const loaded = loadForPlay(source);
    expect(loaded).toMatchObject({ refused: true, playable: true, files: source.files });
    expect(loaded.findings).toEqual(loadCluster(source).findings);
    expect(loaded.cluster.settings.task.affinity).toBe(true);
    expect(loaded.modernised?.changes).toEqual([
      'slurm.conf: Use select/cons_tres',
      'cgroup.conf: Use TaskPlugin=task/cgroup,task/affinity',
    ]);
  });

  it('do not play while an error that bears on placement is left', () => {
    const loaded = loadForPlay(site('25.05', 'SelectType=select/cons_res\nDefMemPerCUP=1'));
    expect([loaded.playable, loaded.modernised]).toEqual([false, undefined]);
  });
});

describe('an edit', () => {
  it('is refused where it needs a key or a file that the release lacks', () => {
    const setting = { kind: 'setting', file: 'slurm.conf', key: 'PrologTimeout', value: '5' } as const;
    expect(editCluster(site('24.11', ''), setting).ok).toBe(false);
    expect(editCluster(blocks('24.11', ''), { kind: 'topology', edit: { kind: 'to-yaml' } }).ok).toBe(false);
  });

  it('writes the sizes of blocks as levels where the release has only those', () => {
    const edit = { kind: 'topology', edit: { kind: 'block-sizes', sizes: [2, 4] } } as const;
    expect(editCluster(blocks('23.11', 'BlockLevels=0\n'), edit)).toMatchObject({
      value: blocks('23.11', 'BlockLevels=0,1\n'),
    });
  });
});

it('can play every preset under every release', () => {
  const unplayable = presets().flatMap(({ id, plan }) =>
    RELEASES.filter((release) => !loadForPlay({ ...plan.cluster, release }).playable).map(
      (release) => `${id} ${release}`,
    ),
  );
  expect(unplayable).toEqual([]);
});
