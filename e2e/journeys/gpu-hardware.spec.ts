import type { Page } from '@playwright/test';
import { NVIDIA_LIST, NVIDIA_QUERY } from '../../core/site/testing/samples';
import { openClusterTab } from './cluster-steps';
import { expect, expectAccessible, idle, test } from './fixtures';
import { addCommand } from './fixtures/planner';
import { inspector, newPlan, openRunTab, rowOf } from './run-steps';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });

const SITE = {
  'slurm.conf': `GresTypes=gpu
DefMemPerCPU=1000
NodeName=g[01-02] Sockets=1 CoresPerSocket=8 RealMemory=64000 Gres=gpu:3g.40gb:1,gpu:1g.10gb:1,gpu:a100:1
PartitionName=all Nodes=ALL Default=YES
`,
  'gres.conf': 'AutoDetect=nvml\n',
};

async function apply(page: Page): Promise<void> {
  await button(page, 'Apply').click();
  await idle(page);
}

test('a MIG task is told a stand-in until its node’s GPUs are imported or typed', async ({ page, files }, info) => {
  await newPlan(page, files);
  await openClusterTab(page);
  const folder = await files.folder(SITE);
  await button(page, 'Import').click();
  await files.choose(folder, () => page.getByRole('menuitem', { name: /^A folder/ }).click());
  await apply(page);

  await openRunTab(page);
  await addCommand(page, 'srun -N2 --gres=gpu:a100:1,gpu:3g.40gb:1,gpu:1g.10gb:1 ./app');
  const tasks = inspector(page).getByRole('list', { name: 'Tasks' }).getByRole('listitem');
  await expect(tasks.first()).toContainText(/GPU-unknown-0,.?MIG-unknown-1,.?MIG-unknown-2/);
  await expect(inspector(page)).toContainText('stands in for a UUID');
  await expect(inspector(page)).toContainText('Which GPU has which index is assumed');
  await page.screenshot({ path: info.outputPath('assumed.png') });

  await openClusterTab(page);
  await button(page, 'Import').click();
  await page.getByRole('menuitem', { name: /^Pasted text/ }).click();
  await page
    .getByLabel('Text to import')
    .fill(`admin@g01:~$ nvidia-smi -L; nvidia-smi -q\n${NVIDIA_LIST}${NVIDIA_QUERY}`);
  await button(page, 'Preview').click();
  await apply(page);

  await button(page, 'GPU hardware…').click();
  const field = (name: string) => page.getByRole('textbox', { name, exact: true });
  async function type(name: string, text: string): Promise<void> {
    await field(name).fill(text);
    await field(name).press('Enter');
    await idle(page);
  }
  await expect(field('Device file of GPU 0')).toHaveValue('/dev/nvidia1');
  await expect(field('UUID of MIG instance 1 of GPU 0')).toHaveValue(/^MIG-.*a1$/);
  await expectAccessible(page);
  await page.screenshot({ path: info.outputPath('dialog.png') });
  await type('Show the UUIDs of node', 'g02');
  await expect(field('UUID of GPU 1')).toHaveValue('');
  await type('UUID of GPU 1', 'GPU-typed');
  await type('Device file of GPU 0', '/dev/nvidia0');
  await expect(field('Device file of GPU 1')).toHaveValue('/dev/nvidia1');
  await button(page, 'Done').click();
  await page.screenshot({ path: info.outputPath('cluster.png') });

  await openRunTab(page);
  await rowOf(page, 'srun -N2').first().click();
  await expect(tasks.first()).toContainText(/GPU-0a1b.*01,.?MIG-0a1b.*a0,.?MIG-0a1b.*a1/);
  await expect(tasks.last()).toContainText(/GPU-typed,.?MIG-unknown-1/);
  await expect(inspector(page)).not.toContainText('Which GPU has which index is assumed');
  await page.screenshot({ path: info.outputPath('known.png') });
});
