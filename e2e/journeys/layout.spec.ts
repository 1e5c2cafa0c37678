import type { Page } from '@playwright/test';
import { openClusterTab } from './cluster-steps';
import { expect, expectAccessible, idle, test, type Files } from './fixtures';
import { addCommand, planIn } from './fixtures/planner';
import { controlPlaces, layoutFaults } from './layout-faults';
import { inspector, openRunTab, rowOf } from './run-steps';

const SLURM_CONF = `ClusterName=test
SlurmctldHost=ctl
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
TaskPlugin=task/affinity
DefMemPerCPU=1000
GresTypes=gpu
NodeName=rack12-chassis3-compute[001-003] Sockets=2 CoresPerSocket=64 ThreadsPerCore=2 RealMemory=512000 Gres=gpu:nvidia_a100-sxm4-80gb:4
NodeName=rack14-big-memory[01-02,05,07-09],rack15-visualisation[1-2] Sockets=2 CoresPerSocket=8 RealMemory=64000
PartitionName=general-compute-interactive Nodes=rack12-chassis3-compute[001-003] Default=YES
PartitionName=large-memory-long-running-jobs Nodes=ALL`;

const SCRIPT = `#!/bin/bash
#SBATCH --job-name=a-rather-long-name-for-a-job --partition=general-compute-interactive --nodes=2 --exclusive --gres=gpu:4
export OMP_NUM_THREADS=$(cat /sys/fs/cgroup/cpuset.cpus.effective | wc -l)
srun --ntasks=8 --cpus-per-task=64 --gpus-per-task=1 ./train --config=experiments/a-long-path/settings.yaml`;

async function openLongNames(page: Page, files: Files): Promise<void> {
  const plan = {
    format: 'stepscope-plan',
    version: 1,
    title: 'Training on the general compute partition, with long names',
    slurm: '26.05',
    cluster: {
      files: [
        { name: 'slurm.conf', lines: SLURM_CONF.split('\n') },
        {
          name: 'gres.conf',
          lines: [
            'NodeName=rack12-chassis3-compute[001-003] Name=gpu Type=nvidia_a100-sxm4-80gb File=/dev/nvidia[0-3]',
          ],
        },
      ],
      hardware: [],
    },
    commands: [{ kind: 'run', id: 'c1', text: 'sbatch train.sh', script: SCRIPT }],
  };
  await files.choose(planIn(await files.folder({}), JSON.stringify(plan)), () => files.fromMenu('Open plan…'));
  await expect(page.getByRole('textbox', { name: 'Plan title' })).toHaveValue(plan.title);
  await openRunTab(page);
  await idle(page);
}

async function expectTidy(page: Page, what: string): Promise<void> {
  for (const size of [
    { width: 1024, height: 680 },
    { width: 1280, height: 720 },
  ]) {
    await page.setViewportSize(size);
    await page.mouse.move(0, 0);
    await idle(page);
    await expect.poll(() => layoutFaults(page), `${what} at ${size.width}×${size.height}`).toEqual([]);
  }
}

const findOnMap = (page: Page, text: string) => page.getByRole('searchbox', { name: /^Find a node/ }).fill(text);

test('long names, a script, a 128-core bitmap and output all fit a small window', async ({ page, files }) => {
  await openLongNames(page, files);
  await rowOf(page, 'sbatch train.sh').click();
  await rowOf(page, './train').click();
  await expect(page.getByRole('region', { name: 'Batch script' })).toBeVisible();
  await expectTidy(page, 'script');
  const bitmaps = page.getByRole('region', { name: 'Bitmaps' });
  await expect(bitmaps).toContainText('Slurm then marks no cores');
  await page.setViewportSize({ width: 1024, height: 680 });
  await expect(bitmaps.getByRole('cell', { name: '0-127' }).first()).toBeInViewport({ ratio: 0.99 });

  await inspector(page)
    .getByRole('button', { name: /^Rank 4/ })
    .click();
  await findOnMap(page, "pid 123's current affinity mask: ff00");
  await expect(page.getByRole('region', { name: 'Map', exact: true })).toContainText(
    'OS CPUs 8-15: cores 8-15 of rack12-chassis3-compute002.',
  );
  await expectTidy(page, 'mask');
  await findOnMap(page, '');
  await addCommand(page, 'scontrol suspend 1');
  await addCommand(page, 'scontrol show step');
  await expect(page.getByRole('region', { name: 'Output' })).toContainText('State=RUNNING');
  await expect(rowOf(page, './train')).toContainText('suspended');
  await expect(page.getByRole('region', { name: 'Prompt' })).toContainText('Step 1.0 is stopped with its job');
  await expectTidy(page, 'output');
  await openClusterTab(page);
  await expectTidy(page, 'cluster');
  await page.getByRole('button', { name: /^GPU 0/ }).click();
  await expectTidy(page, 'device');
  await page.getByRole('button', { name: /rack14-big-memory/ }).click();
  await expectTidy(page, 'names');
});

test('a notice covers nothing and moves nothing, on any tab', async ({ page, files }) => {
  await page.setViewportSize({ width: 1024, height: 680 });
  const folder = await files.folder({ 'one.stepscope': '{"format": "stepscope-plan", ', 'two.stepscope': '[]' });
  await openClusterTab(page);
  await idle(page);
  const before = await controlPlaces(page);
  for (const name of ['one', 'two']) {
    await files.choose(`${folder}/${name}.stepscope`, () => files.fromMenu('Open plan…'));
    await expect(page.getByRole('alert').first()).toContainText(name);
  }
  expect(await controlPlaces(page)).toEqual(before);
  await expectAccessible(page);
  const notices = await page.locator('.notices').boundingBox();
  for (const tab of await page.getByRole('tablist', { name: 'Views' }).getByRole('tab').all()) {
    await tab.click();
    await idle(page);
    const body = await page.getByRole('main').boundingBox();
    expect(body.y + body.height).toBeLessThanOrEqual(notices.y + 0.5);
  }
  await openRunTab(page);
  await expectTidy(page, 'notices');
  await page.getByRole('button', { name: '1 more' }).click();
  await expect(page.getByRole('alert').first()).toContainText('one.stepscope');
  await page.getByRole('button', { name: 'Dismiss' }).first().dblclick();
  await expect(page.getByRole('alert')).toHaveText(/two.stepscope/);
});
