import type { Page } from '@playwright/test';
import { drawGpuNode, gpusIn, openClusterTab, region, setNumber, tool } from './cluster-steps';
import { expect, expectAccessible, idle, test } from './fixtures';
import { newPlan } from './run-steps';

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const gpu = (page: Page, number: number) => button(page, new RegExp(`^GPU ${number}\\b`));
const core = (page: Page, number: number) => page.getByRole('checkbox', { name: `Core ${number}`, exact: true });
const findings = (page: Page) => page.getByRole('region', { name: 'Findings' });

async function fileOf(page: Page, name: string) {
  await idle(page);
  await page.getByRole('tab', { name }).click();
  return page.getByRole('textbox', { name });
}

test.beforeEach(async ({ page, files }) => {
  await newPlan(page, files);
  await idle(page);
});

test('each gesture of a drawing rewrites the files, and is one step to undo', async ({ page }) => {
  await drawGpuNode(page);
  await expect(await fileOf(page, 'slurm.conf')).toContainText(
    'NodeName=node1 Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=65536 Gres=gpu:4',
  );

  await gpu(page, 1).dragTo(region(page, 'Socket 1'));
  await expect(gpusIn(region(page, 'Socket 1'))).toHaveCount(3);
  await expect(page.locator('.cm-marked')).toHaveText('NodeName=node1 Name=gpu File=/dev/nvidia1 Cores=8-15');
  await expectAccessible(page);
  await button(page, 'Undo').click();
  await expect(gpusIn(region(page, 'Socket 1'))).toHaveCount(2);

  await tool(page, 'Reserve cores').click();
  await core(page, 0).dragTo(core(page, 2));
  await expect(await fileOf(page, 'slurm.conf')).toContainText('CpuSpecList=0-2');
  await button(page, 'Undo').click();
  await expect(page.getByRole('checkbox', { name: /^Core/, checked: true })).toHaveCount(0);

  await tool(page, 'Link GPUs').click();
  await gpu(page, 0).dragTo(gpu(page, 3));
  await expect(await fileOf(page, 'gres.conf')).toContainText('/dev/nvidia0 Cores=0-7 Links=-1,0,0,1');
  await expect(page.locator('.cluster-links path')).toHaveCount(1);

  await tool(page, 'Select').click();
  await page.getByLabel('NUMA per socket').selectOption('2');
  await gpu(page, 3).dragTo(region(page, 'NUMA 3'));
  await expect(gpusIn(region(page, 'NUMA 3'))).toHaveCount(1);
  await page.getByLabel('Slurm counts as sockets').selectOption('numa');
  await expect(await fileOf(page, 'slurm.conf')).toContainText('Sockets=4 CoresPerSocket=4');
  await expect(await fileOf(page, 'gres.conf')).toContainText('/dev/nvidia3 Cores=12-15');
  await expect(findings(page)).toContainText('No errors');
});

test('the keyboard alone adds, moves, links and removes GPUs, and reserves a core', async ({ page }) => {
  await openClusterTab(page);
  for (const key of ['s', 'g', 'g']) {
    await page.keyboard.press(key);
    await idle(page);
  }
  await gpu(page, 0).press('ArrowRight');
  await expect(gpusIn(region(page, 'Socket 1'))).toHaveCount(2);
  await expect(gpu(page, 0)).toBeFocused();
  await page.keyboard.press('l');
  await gpu(page, 0).press('Enter');
  await gpu(page, 1).press('Enter');
  await expect(await fileOf(page, 'gres.conf')).toContainText('Links=-1,1');
  await gpu(page, 1).press('Delete');
  await expect(gpusIn(page)).toHaveCount(1);
  await core(page, 0).press('ArrowDown');
  await page.keyboard.press('Space');
  await expect(core(page, 4)).toBeChecked();
  await expect(await fileOf(page, 'slurm.conf')).toContainText('CpuSpecList=4');
});

test('GPUs are split and shared, and node types are copied, renamed and grouped', async ({ page }) => {
  await drawGpuNode(page);
  await gpu(page, 3).click();
  await page.getByLabel('GPUs are shared').selectOption('shard');
  await expect(await fileOf(page, 'slurm.conf')).toContainText('Gres=gpu:4,shard:16');
  await button(page, 'Split into MIG').click();
  await page.getByRole('menuitem', { name: /^2 ×/ }).click();
  await expect(gpusIn(page)).toHaveCount(5);
  await tool(page, 'GRES').click();
  await page.getByRole('dialog').getByLabel('Name').fill('scratch');
  await button(page, 'Add').click();
  await expect(await fileOf(page, 'gres.conf')).toContainText('Name=scratch Count=1');

  await button(page, 'Duplicate this node type').click();
  await expect(page.getByLabel('Names')).toHaveValue('nodea1');
  await page.getByLabel('Names').fill('big[1-3]');
  await page.getByLabel('Names').press('Enter');
  await idle(page);
  await setNumber(page, 'Memory (GiB)', 512);
  await page.getByLabel('New partition').fill('large');
  await page.getByLabel('New partition').press('Enter');
  const slurmConf = await fileOf(page, 'slurm.conf');
  await expect(slurmConf).toContainText(
    'NodeName=big[1-3] Sockets=2 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=524288',
  );
  await expect(slurmConf).toContainText('PartitionName=large Nodes=big[1-3]');
  await expect(findings(page)).toContainText('4 nodes · 64 cores · 20 GPUs');
});

test('a site keeps its partitions through edits, and one GPU can be of another type', async ({ page }) => {
  await openClusterTab(page);
  const lines = ['PartitionName=debug Nodes=gpu[01-02]', 'PartitionName=batch Nodes=gpu[01-08] Default=YES'];
  const nodes = 'NodeName=gpu[01-08] Sockets=2 CoresPerSocket=8 RealMemory=65536 Gres=gpu:a100:4';
  await (await fileOf(page, 'slurm.conf')).fill(['GresTypes=gpu', nodes, ...lines].join('\n'));
  await (await fileOf(page, 'gres.conf')).fill('Name=gpu Type=a100 File=/dev/nvidia[0-3]');
  await expect(gpusIn(page)).toHaveCount(4);
  const debug = page.getByLabel('In partition debug');
  await expect(debug).toBeChecked({ indeterminate: true });
  await setNumber(page, 'Memory (GiB)', 128);
  await expect(await fileOf(page, 'slurm.conf')).toContainText(`RealMemory=131072 Gres=gpu:a100:4${lines.join('')}`);

  await gpu(page, 0).click();
  await page.getByLabel('Type', { exact: true }).fill('h100');
  await page.getByLabel('Type', { exact: true }).press('Enter');
  await expect(await fileOf(page, 'slurm.conf')).toContainText('Gres=gpu:h100:1,gpu:a100:3');
  await button(page, 'Give all 4 this type').click();
  await expect(await fileOf(page, 'slurm.conf')).toContainText('Gres=gpu:h100:4');

  await debug.click();
  await expect(debug).toBeChecked();
  await debug.click();
  await expect(await fileOf(page, 'slurm.conf')).toContainText('PartitionName=debug Nodes=""');

  await button(page, 'Duplicate this node type').click();
  await expect(page.getByLabel('Names')).toHaveValue('nodea[1-8]');
  await page.getByLabel('Names').fill('gpu[09-10]');
  await page.getByLabel('Names').press('Enter');
  await expect(page.getByRole('list', { name: 'Node types' }).locator('strong')).toHaveText([
    'gpu[01-08]',
    'gpu[09-10]',
  ]);
  await expect(findings(page)).toContainText('No errors');
});

test('typing in a file redraws the node, and a fault is underlined with its fix', async ({ page }) => {
  await drawGpuNode(page);
  const gresConf = await fileOf(page, 'gres.conf');
  await gresConf.fill('Name=gpu File=/dev/nvidia[0-3] Cores=8-11');
  await expect(page.locator('.cm-lintRange-error').first()).toContainText('Cores=');
  await expect(findings(page)).toContainText('must be one whole socket');
  await idle(page);
  await button(page, 'Set Cores=8-15').click();
  await expect(gresConf).toHaveText('Name=gpu File=/dev/nvidia[0-3] Cores=8-15');
  await expect(gpusIn(region(page, 'Socket 1'))).toHaveCount(4);
  await expect(findings(page)).toContainText('No errors');
  await expect(gpu(page, 0)).toHaveAttribute('title', /wired to socket 0/);
  await gpu(page, 0).click();
  await button(page, 'It really sits here').click();
  await expect(gpu(page, 0)).not.toHaveAttribute('title');
});

test('the drawing grows with the window, and its links stay on their GPUs', async ({ page }) => {
  await drawGpuNode(page);
  await tool(page, 'Link GPUs').click();
  await gpu(page, 0).dragTo(gpu(page, 3));
  const width = async () => (await region(page, 'Drawing of node1').boundingBox()).width;
  const small = await width();
  await page.setViewportSize({ width: 1920, height: 1080 });
  await expect.poll(width).toBeGreaterThan(small * 1.3);
  await expect(region(page, 'Drawing of node1')).toBeInViewport({ ratio: 1 });
  const [link, from] = [await page.locator('.cluster-links path').boundingBox(), await gpu(page, 0).boundingBox()];
  expect(Math.abs(link.x - (from.x + from.width / 2))).toBeLessThan(8);
});
