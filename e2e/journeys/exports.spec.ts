import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, expectAccessible, test } from './fixtures';
import { rowOf } from './run-steps';

const SITE = {
  'slurm.conf': `ClusterName=uni\nSlurmctldHost=ctl(SECRET1)\nJobCompPass=SECRET2\nDefMemPerCPU=100 # SECRET3
NodeName=n[1-2] NodeAddr=SECRET[4-5] CPUs=4 RealMemory=4000\nPartitionName=main Nodes=ALL Default=YES\n`,
  'job.sh':
    '#!/bin/bash\n#SBATCH -n2 --export=ALL,API_KEY=SECRET6\nexport HF_TOKEN=SECRET7\nsrun ./train --token $HF_TOKEN\n',
};

test('a site’s secrets stay in the saved plan, and are in no export', async ({ page, files, chromiumOnce }) => {
  const site = await files.folder(SITE);
  await files.choose(site, () => files.fromMenu('Import configuration folder'));
  await expect(page.getByRole('dialog').getByRole('note')).toContainText('slurm.conf:3 (JobCompPass)');
  await page.getByRole('button', { name: 'Apply' }).click();
  const [plan] = await files.saved(() => files.fromMenu('Save as'));
  expect(plan?.text).toContain('JobCompPass=SECRET2');

  const dialog = page.getByRole('dialog', { name: 'Export for other people' });
  async function exported(label: string, shown: string): Promise<string> {
    await files.fromMenu(label);
    await expect(dialog.getByRole('region', { name: 'All that goes' })).toContainText(shown);
    await expectAccessible(page);
    const [file] = await files.saved(() => dialog.getByRole('button', { name: 'Export' }).click());
    expect(file?.text).not.toMatch(/SECRET\d|SECRET\[/);
    return file?.text ?? '';
  }
  expect(await exported('Export tasks as CSV', 'srun ./train')).toContain('srun ./train');
  const folder = await files.folder({ 'plan.html': await exported('Export as a web page', 'NodeName=n[1-2] CPUs=4') });
  const student = await (await chromiumOnce()).newPage();
  await student.goto(pathToFileURL(`${folder}/plan.html`).href);
  await expect(rowOf(student, 'srun ./train')).toBeVisible();
  await student.close();
});

test('a check’s output finds its own job, and one that is cut off is no disagreement', async ({ page, files }) => {
  const sample = (name: string) => readFileSync(`core/verify/samples/${name}`, 'utf8');
  const plan = JSON.parse(sample('two-nodes.json'));
  plan.commands.unshift({ kind: 'run', id: 'a', text: 'srun -n1 ./first' }, { kind: 'end', id: 'b', target: 'a' });
  const folder = await files.folder({ 'two-jobs.stepscope': JSON.stringify(plan) });
  await files.choose(`${folder}/two-jobs.stepscope`, () => files.fromMenu('Open plan'));
  await expect(rowOf(page, './first').first()).toBeVisible();
  await files.fromMenu('Check on my cluster');
  const dialog = page.getByRole('dialog');
  const output = sample('two-nodes.out');
  await dialog.getByLabel('Output of the check').fill(output);
  await expect(dialog.getByRole('status')).toContainText('did as predicted in all 5 steps');
  await expect(dialog.locator('option:checked')).toContainText('2: salloc');
  await dialog.getByLabel('Output of the check').fill(output.slice(0, output.indexOf('cpus=8,9,24') + 7));
  await expect(dialog.getByRole('status')).toContainText('cut off, so 3 steps could not be compared');
  await expect(dialog.getByRole('img', { name: 'Differs' })).toHaveCount(0);
});
