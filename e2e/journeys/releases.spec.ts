import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { expect, expectAccessible, idle, test } from './fixtures';
import { inspector, openRunTab, rowOf } from './run-steps';

const SITE = {
  'slurm.conf': `ClusterName=site
SlurmctldHost=head
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
TaskPlugin=task/cgroup,task/affinity
JobContainerType=job_container/none
GresTypes=gpu
NodeName=n[1-2] Sockets=2 CoresPerSocket=2 ThreadsPerCore=2 RealMemory=128000 Gres=gpu:a100:2
PartitionName=main Nodes=ALL Default=YES
`,
  'gres.conf': 'Name=gpu Type=a100 File=/dev/nvidia0 Cores=0-1\nName=gpu Type=a100 File=/dev/nvidia1 Cores=2-3\n',
  'version.txt': '$ sinfo -V\nslurm 25.05.8\n',
};

/** As recorded, its one task sees both GPUs up to 25.05, and then one. */
const LONE =
  '#!/bin/bash\n#SBATCH --exclusive --gres=gpu:2\nsrun --ntasks-per-node=1 -c4 --gpu-bind=single:1 ./train\n';

const button = (page: Page, name: string | RegExp) => page.getByRole('button', { name });

test('a site’s release is imported and changed, and an upgrade is weighed on its scripts', async ({ page, files }) => {
  const folder = await files.folder({ ...SITE, 'lone.sh': LONE });
  await files.fromMenu('New plan');
  await files.choose(folder, () => files.fromMenu('Import configuration folder…'));
  await expect(page.getByRole('dialog')).toContainText('It shows Slurm 25.05, so that release is predicted.');
  await button(page, 'Apply').click();
  await expect(button(page, 'Slurm 25.05')).toBeVisible();

  await openRunTab(page);
  await rowOf(page, './train').click();
  const note = inspector(page).getByRole('group', { name: 'Other releases' });
  await expect(note).toContainText('In 25.11 and 26.05, its task gets other GPUs.');
  await note.locator('summary').click();
  await button(page, 'Predict Slurm 25.11').click();
  await expect(note).toContainText('In 23.11 to 25.05, its task gets other GPUs.');
  await button(page, 'Undo').click();
  await button(page, /^Slurm 25.05/).click();
  await expect(page.getByRole('menuitem', { name: /in use/ })).toContainText('Slurm 25.05');
  await page.keyboard.press('Escape');

  await page.getByRole('tab', { name: 'Compare' }).click();
  await page.getByRole('radio', { name: 'Upgrade' }).click();
  const list = page.getByRole('navigation', { name: 'Upgrade' });
  await expect(list).toContainText('1 of 1 script changes.');
  const scripts = await files.folder({
    'ann/<b>.sh': LONE.replaceAll('\n', '\r\n'),
    'bo/plain.sh': '#!/bin/bash\n#SBATCH -n2\nsrun ./a\n',
    'README.md': LONE,
  });
  await button(page, 'Add scripts').click();
  await files.choose(scripts, () => page.getByRole('menuitem', { name: /^A folder/ }).click());
  await expect(list).toContainText('2 of 3 scripts change.');
  await list.getByRole('button', { name: /alone on its node/ }).click();
  const change = page.getByRole('region', { name: 'Change' });
  await expect(change.getByRole('row', { name: /GPUs of rank 0/ }).getByRole('cell')).toHaveText(['0-1', '0']);
  await idle(page);
  await expectAccessible(page);

  const [saved] = await files.saved(() => button(page, 'Save a page for users').click(), 1);
  expect(saved.text).toContain('ann/&#60;b&#62;.sh');
  await button(page, 'Apply').click();
  await expect(list).toContainText('1 of 3 scripts changes.');
  await list.getByRole('button', { name: /What else/ }).click();
  await expect(page.getByRole('region', { name: 'What else changes' })).toContainText('--segment');
  await page.getByLabel('Upgrade to').selectOption('25.05');
  await expect(list).toContainText('No change is seen in 3 scripts.');
});

test('a plan of a release that is not modelled opens, and a lesson says where the release parts from it', async ({
  page,
  files,
}) => {
  const plan = { ...JSON.parse(readFileSync('assets/examples/five-steps.json', 'utf8')), slurm: '22.05' };
  const folder = await files.folder({ 'old.stepscope': JSON.stringify(plan) });
  await files.choose(`${folder}/old.stepscope`, () => files.fromMenu('Open plan…'));
  await expect(button(page, 'Slurm 23.11, for 22.05')).toBeVisible();
  await expect(page.getByText('Slurm 22.05 is not modelled.')).toBeVisible();
  await expect(rowOf(page, './train')).toContainText('running');

  await page.getByRole('tab', { name: 'Lessons' }).click();
  await button(page, 'Racks and segments').click();
  const lesson = page.getByRole('region', { name: 'Lesson' });
  await expect(lesson).toContainText('0 of');
  await expect(button(page, /^Slurm 23.11$/)).toBeVisible();
  const onward = lesson.getByRole('button', { name: /^(Start|Next|Reveal)$/ });
  await expect(async () => {
    if (await onward.isVisible()) await onward.click();
    await expect(lesson.getByRole('note')).toContainText('These words are for Slurm 26.05', { timeout: 200 });
  }).toPass({ intervals: [0] });
  await button(page, 'Play it in 26.05').click();
  await expect(lesson.getByRole('note')).toBeHidden();
});
