import { describe, expect, it } from 'vitest';
import { inRelease } from '../../plan/in-release';
import { newPlan } from '../../plan/catalogue';
import { bring, bringInto } from '../testing/importing';
import { SLURM_CONF } from '../testing/samples';

const node = (name: string, version: string): string =>
  `NodeName=${name} CoresPerSocket=2\n   CPUAlloc=0 CPUTot=4\n   NodeAddr=${name} NodeHostName=${name} Version=${version}\n   RealMemory=8000 Sockets=2 State=IDLE ThreadsPerCore=1\n   Partitions=main\n\n`;

describe('an import takes the release', () => {
  it.each([
    ['scontrol show node', node('a', '24.11.7')],
    ['sinfo -V', 'slurm 24.11.7\n'],
    ['a prompt and Debian’s name', '\uFEFFme@login:~$ srun --version\r\nslurm-wlm 24.11.5\r\n'],
    ['scontrol show config', 'Configuration data as of 2026-01-01T00:00:00\nSLURM_VERSION           = 24.11.3\n'],
    ['a log', '[2026-01-01T00:00:00.000] slurmctld version 24.11.0-0rc1 started on cluster a\n'],
    ['--json', '{"meta": {"slurm": {"release": "24.11.6", "cluster": "a"}}}'],
  ])('from %s, and says so', (_what, text) => {
    const imported = bring({ text });
    expect(imported).toMatchObject({ slurm: '24.11', cluster: { release: '24.11' }, files: [{ used: true }] });
    expect(imported.files[0]?.notes).toContain('It shows Slurm 24.11, so that release is predicted.');
  });

  it('of the newest node, where some lag behind', () => {
    const { slurm, releaseNote } = bring({ text: node('a', '24.11.7') + node('b', '25.05.1') + node('c', '24.11.7') });
    expect(slurm).toBe('25.05');
    expect(releaseNote).toBe('It shows Slurm 24.11 and 25.05; the newest seen, 25.05, is predicted.');
  });

  it('that is not modelled, and names the nearest', () => {
    const { slurm, releaseNote } = bring({ text: 'slurm 22.05.8\n' });
    expect(slurm).toBe('22.05');
    expect(releaseNote).toMatch(/22\.05 is not modelled.*23\.11/);
  });

  it('that was asked for before the one that it sees', () => {
    const { slurm, releaseNote } = bringInto(newPlan(), { text: node('a', '24.11.7') }, { slurm: '25.11' });
    expect([slurm, releaseNote]).toEqual(['25.11', 'It shows Slurm 24.11, but 25.11 was asked for.']);
  });

  it('from no comment or script, and then keeps the plan’s', () => {
    const files = {
      'slurm.conf': `# slurm 20.11.8\n#Version=20.11.8\n${SLURM_CONF}`,
      'job.sh': '#!/bin/bash\n#SBATCH -n1\nVersion=23.02.7\nsrun ./a\n',
    };
    const imported = bringInto(inRelease(newPlan(), '25.05'), files);
    expect(imported).toMatchObject({ slurm: '25.05', releaseNote: null, cluster: { release: '25.05' } });
  });
});
