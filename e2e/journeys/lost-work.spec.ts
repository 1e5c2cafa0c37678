import { expect, idle, test } from './fixtures';
import { addCommand } from './fixtures/planner';
import { end, fromRowMenu, inspector, openRunTab, paste, planWith, reword, rowOf } from './run-steps';

const button = (page, name) => page.getByRole('button', { name, exact: true });
const rows = (page) => page.locator('.history-main');
const JOBS = ['A', 'B', 'C'].map((name) => `sbatch -n1 --mem=1G -J ${name}`);

async function fork(page, how) {
  await page.getByRole('tab', { name: 'Compare' }).click();
  await button(page, 'Fork').click();
  await page.getByRole('menuitem', { name: how }).click();
}

async function savedPlan(files) {
  return JSON.parse((await files.saved(() => files.fromMenu('Save as…')))[0].text);
}

async function runsFor(page, text) {
  await rowOf(page, text).click();
  await inspector(page).getByRole('radio', { name: 'Time' }).click();
  return inspector(page).getByRole('textbox', { name: 'Runs for' });
}

async function setDuration(page, text, time) {
  const field = await runsFor(page, text);
  await field.fill(time);
  await field.press('Enter');
  await idle(page);
}

test('a fork that is made the plan keeps what was changed in the plan since', async ({ page, files }) => {
  await fork(page, 'With another gres.conf');
  await page.getByRole('textbox', { name: 'gres.conf of the variant' }).press('ControlOrMeta+End');
  await page.keyboard.insertText('# of the fork');
  await button(page, 'Close the editor').click();
  await fork(page, 'With other flags');
  await page.getByRole('textbox', { name: 'Command 6 of the variant' }).fill('srun -n1 --overlap ./infer');
  await button(page, 'Close the editor').click();

  await page.getByRole('tab', { name: 'Cluster' }).click();
  await page.getByRole('textbox', { name: 'slurm.conf', exact: true }).press('ControlOrMeta+End');
  await page.keyboard.insertText('DefMemPerCPU=1234');
  await page.getByRole('tab', { name: 'Lessons' }).click();
  await page.getByRole('radio', { name: 'Write your own' }).click();
  await page
    .getByRole('textbox', { name: /^Caption/ })
    .last()
    .fill('It waits.');

  await page.getByRole('tab', { name: 'Compare' }).click();
  await page
    .getByRole('region', { name: 'Other gres.conf' })
    .getByRole('button', { name: 'Make this the plan' })
    .click();
  await expect(page.getByRole('region', { name: 'Before', exact: true })).toBeVisible();
  const { cluster } = await savedPlan(files);
  expect(JSON.stringify(cluster)).toMatch(/DefMemPerCPU=1234.*# of the fork/);
  await page.getByRole('region', { name: 'Other flags' }).getByRole('button', { name: 'Make this the plan' }).click();
  const { commands } = await savedPlan(files);
  expect(commands.at(-1)).toMatchObject({ text: 'srun -n1 --overlap ./infer', caption: 'It waits.' });
});

test('a fork leaves alone a command that is typed in the place of its own', async ({ page }) => {
  await fork(page, 'With other flags');
  const last = page.getByRole('textbox', { name: 'Command 6 of the variant' });
  await last.fill('srun -n1 --overlap ./infer');
  await openRunTab(page);
  await rowOf(page, './infer').press('Delete');
  await addCommand(page, 'srun -n1 --overlap ./another');
  await page.getByRole('tab', { name: 'Compare' }).click();
  await expect(last).toHaveValue('srun -n1 --overlap ./another');
});

test('deleting a job takes its steps alone, and the notice’s Undo takes back that alone', async ({ page, files }) => {
  const lines = [JOBS[0], 'salloc -n1 --mem=1G', 'srun ./step', 'scancel 1', 'scontrol show node'];
  await planWith(page, files, ...lines);
  await rowOf(page, 'salloc').press('Delete');
  await expect(rows(page)).toContainText([lines[0], lines[3], lines[4]]);
  await expect(rows(page)).toHaveCount(3);
  await expect(rowOf(page, 'scancel')).toBeFocused();
  await addCommand(page, 'sinfo');
  await page.locator('.notice').getByRole('button', { name: 'Undo' }).click();
  await expect(rows(page)).toContainText([...lines, 'sinfo']);
  await expect(rowOf(page, './step')).toContainText('Step 2.0');
});

test('a cancelled job stays the one that is cancelled, and a double click deletes one row', async ({ page, files }) => {
  await planWith(page, files, ...JOBS);
  await fromRowMenu(page, '-J B', 'Cancel job');
  await rowOf(page, '-J A').hover();
  await page.locator('.history-row').first().getByRole('button', { name: 'Delete' }).dblclick({ delay: 60 });
  await idle(page);
  await expect(rows(page)).toHaveText([/Job 1.*cancelled.*-J B/, /Job 2.*running.*-J C/, 'scancel 1']);
});

test('a step keeps its duration and its End as its script changes, until it gets a sleep', async ({ page, files }) => {
  await planWith(page, files);
  await paste(
    page,
    '#!/bin/bash\n#SBATCH -n2 --mem-per-cpu=1G\nsrun -n1 --exact ./a &\nsrun -n1 --exact ./b &\nwait\n',
  );
  await setDuration(page, './b', '5:00');
  await end(page, './a');
  const script = page.getByRole('textbox', { name: 'Script', exact: true });
  await script.press('ControlOrMeta+Home');
  await script.press('ArrowDown');
  await script.press('End');
  await page.keyboard.type('\necho\n');
  await idle(page);
  await expect(rowOf(page, './a')).toContainText(/done.*line 5/);
  await expect(await runsFor(page, './b')).toHaveValue('5:00');

  await addCommand(page, 'salloc -n1 --mem=1G');
  await addCommand(page, 'srun sleep 100');
  await setDuration(page, 'sleep 100', '0:30');
  await reword(page, 'sleep 100', 'srun sleep 500');
  await expect(await runsFor(page, 'sleep 500')).toHaveValue('8:20');
});
