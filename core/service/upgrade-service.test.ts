import { describe, expect, it } from 'vitest';
import { planOf, scripted, site, typed } from '../explain/testing/play';
import { createService } from './service';

const service = createService();
const upgrade = { from: '24.11', to: '26.05' };

const planWith = (lines: string, options = {}) =>
  planOf(
    site({ nodes: 2, ...options }),
    scripted(`#!/bin/bash\n#SBATCH -N2 --exclusive --gpus-per-node=4\n${lines}\n`),
  );

const judged = (lines: string, releases = upgrade) =>
  service.upgradeScript({ ...releases, name: 'job.sh', plan: planWith(lines) });

const LONE_TASK = 'srun -n2 --gpu-bind=single:1 ./train';
const BOTH_GRES = 'srun -n8 --gres=gpu:2 ./train';

describe('a script that changes', () => {
  it('has both sides, the rule, and flags that keep the old side', () => {
    expect(judged(LONE_TASK)).toMatchObject({
      status: 'changed',
      causes: ['bindsGresOfLoneTask'],
      changes: [
        {
          line: 3,
          summary: 'every task gets other GPUs',
          facts: [{ what: 'GPUs of ranks 0-1', before: '0-3', after: '0' }],
        },
      ],
      fix: {
        label: 'Use --gpu-bind=none on line 3',
        isSafeBefore: true,
        edits: [{ line: 3, after: 'srun -n2 --gpu-bind=none ./train' }],
      },
    });
  });

  it('gives each step its own cause, and mends them together', () => {
    const { changes, fix } = judged(`${LONE_TASK}\n${BOTH_GRES}`);
    expect(changes.map(({ line, causes, aspects }) => [line, causes, aspects])).toEqual([
      [3, ['bindsGresOfLoneTask'], ['gpus']],
      [4, ['refusesGresBesideGpusPerNode'], ['refusal']],
    ]);
    const mended = { ...planWith(''), commands: fix?.commands ?? [] };
    const { after } = service.upgradeScenes({ ...upgrade, plan: mended, key: changes[1]?.key ?? '' });
    expect(after.tasks).toHaveLength(8);
  });

  it('folds the turns of a loop', () => {
    expect(judged(`for i in 1 2 3; do ${LONE_TASK}; done`).changes).toMatchObject([{ line: 3, count: 3 }]);
  });

  it('needs no fix where a refusal goes away', () => {
    expect(judged(BOTH_GRES, { from: '26.05', to: '24.11' })).toMatchObject({ fix: null, noFix: 'not-needed' });
  });

  it('says so where no flags will do', () => {
    const turns = judged(LONE_TASK, { from: '26.05', to: '24.11' });
    expect(turns).toMatchObject({ status: 'changed', fix: null, noFix: 'none-found' });
  });
});

it.each([
  ['unchanged', 'srun -n8 ./train'],
  ['assumed', 'srun -n $(cat ranks) ./train'],
  ['refused', 'srun -N3 ./train'],
])('calls a script with no change %s', (status, line) => {
  expect(judged(line).status).toBe(status);
});

it('plays nothing on a configuration whose errors bear on placement', () => {
  const plan = planWith(LONE_TASK, { conf: 'DefMemPerCPU=plenty' });
  expect(service.upgradeScript({ ...upgrade, name: 'job.sh', plan }).status).toBe('unread');
  expect(service.upgradeConfiguration({ ...upgrade, plan }).left).toMatchObject([{ line: 5, isNew: false }]);
});

it('tells the changes that the upgrade needs from those that are due already', () => {
  const plan = planWith(LONE_TASK, { conf: 'AccountingStorageLoc=db\nAccountingStorageUser=slurm' });
  expect(service.upgradeConfiguration({ ...upgrade, plan }).settled).toMatchObject([
    { message: expect.stringContaining('AccountingStorageUser'), isNew: true },
    { message: expect.stringContaining('AccountingStorageLoc'), isNew: false },
  ]);
});

it('names the configuration as a cause, where its diff moves a script', () => {
  const { files } = site();
  const narrow = 'Name=gpu File=/dev/nvidia[0-1] Cores=2-3\nName=gpu File=/dev/nvidia[2-3] Cores=6-7\n';
  const plan = planOf(
    { files: { ...files, 'gres.conf': narrow } },
    scripted('#!/bin/bash\n#SBATCH -n4 -c2 --gres=gpu:4\nsrun --gpu-bind=closest ./a\n'),
  );
  const request = { from: '24.05', to: '24.11', plan };
  expect(service.upgradeConfiguration(request).diff).toContain('+Name=gpu File=/dev/nvidia[0-1] Cores=0-3');
  expect(service.upgradeScript({ ...request, name: 'job.sh', fixes: false }).causes).toEqual(['configuration']);
});

it('groups scripts by cause, with the plainest as the example', () => {
  const scripts = [`${LONE_TASK}\n${BOTH_GRES}`, 'srun ./train', LONE_TASK].map((lines) => judged(lines));
  const report = service.upgradeReport({ ...upgrade, configuration: null, scripts });
  expect(report.counts).toMatchObject({ changed: 2, unchanged: 1 });
  expect(report.groups.map(({ cause, scripts, example }) => [cause.id, scripts, example.script])).toEqual([
    ['bindsGresOfLoneTask', [0, 2], 2],
    ['refusesGresBesideGpusPerNode', [0], 0],
  ]);
});

it('gives both sides to draw', () => {
  const plan = planOf(site(), typed('salloc --exclusive -G4', 'srun -n1 --gpu-bind=single:1'));
  const { before, after } = service.upgradeScenes({ ...upgrade, plan, key: 's:1' });
  expect([before, after].map(({ tasks }) => tasks[0]?.gpus.length)).toEqual([4, 1]);
});
