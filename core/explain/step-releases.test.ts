import { describe, expect, it } from 'vitest';
import type { Release } from '../releases/release';
import { lastOf, planOf, site, typed, type Case } from './testing/play';

function lastOn(release: Release, lines: readonly string[], where: Pick<Case, 'files'> = site({ nodes: 2 })) {
  const plan = planOf(where, typed(...lines));
  return lastOf({ ...plan, cluster: { ...plan.cluster, release } });
}

function wordsOn(release: Release, lines: readonly string[]): string {
  const { summary, reasons } = lastOn(release, lines).account;
  return [summary, ...reasons.map(({ text }) => text)].join(' ');
}

describe('the account of a step', () => {
  it.each<[string, Release, Release, string[]]>([
    ['starting with the job’s first', '24.05', '24.11', ['salloc -N2 -n2', 'srun -N1 -n1']],
    ['It excludes n9, which is not a node', '24.11', '25.05', ['salloc -n2', 'srun -n1 -x n9']],
    ['Slurm 23.11 ignores -c', '23.11', '24.05', ['salloc -n4', 'srun -n2 -c2 --exact -O']],
    ['finds no nodes to fill with tasks', '25.11', '26.05', ['salloc -N2 --exclusive', 'srun -N1 -r1 -c4']],
    ['goes without 4 cores', '24.11', '25.05', ['salloc --exclusive --gres=gpu:4', 'srun -n2 --gres=gpu:1']],
    [
      'lets it share cores 1-2 with',
      '24.11',
      '25.05',
      ['salloc -N1 -n8', 'srun -n1 -c6 -m block:block', 'srun -n1 -c4 --exact -O -m block:block'],
    ],
    [
      'n2 ruled out: Slurm 25.05 miscounts',
      '25.05',
      '25.11',
      ['salloc -N2 --gres=gpu:4', 'srun -N2 --overlap --gpus=2'],
    ],
    [
      'does not bind those for a task that is alone',
      '25.05',
      '25.11',
      ['salloc --gres=gpu:4', 'srun -n1 --gpu-bind=single:1'],
    ],
    ['the CPU that has its number', '24.05', '24.11', ['salloc --exclusive', 'srun -n2 --cpu-bind=rank']],
  ])('says “%s” on %s and not on %s', (words, before, after, lines) => {
    expect(wordsOn(before, lines)).toContain(words);
    expect(wordsOn(after, lines)).not.toContain(words);
  });

  it('says nothing of a binding that would leave a lone task all of its GPUs anyway', () => {
    expect(wordsOn('25.05', ['salloc -n1 --gpus-per-task=2', 'srun'])).not.toContain('alone on its node');
  });
});

describe('allow-task-sharing in a device cgroup', () => {
  const confined = site({ cgroup: 'ConstrainDevices=yes' });
  const lines = [
    'salloc -n4 --gres=gpu:4',
    'srun -n1 --exact --gres=gpu:2',
    'srun -n2 --exact --gpus-per-task=1 --gres-flags=allow-task-sharing',
  ];
  const isMisnumbered = (release: Release): boolean =>
    lastOn(release, lines, confined).hazards.some(({ text }) => text.includes('the node’s numbers'));

  it('is a hazard only where the variables have the node’s numbers', () => {
    expect([isMisnumbered('23.11'), isMisnumbered('24.05')]).toEqual([true, false]);
  });
});
