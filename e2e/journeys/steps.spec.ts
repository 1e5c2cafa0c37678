import { readFileSync } from 'node:fs';
import { drawGpuNode, openClusterTab } from './cluster-steps';
import { expect, expectAccessible, idle, test } from './fixtures';
import { addCommand } from './fixtures/planner';
import { commandBar, end, forecast, inspector, map, newPlan, openRunTab, pictureOf, rowOf } from './run-steps';

const { commands } = JSON.parse(readFileSync(new URL('../cases/journey.jsonl', import.meta.url), 'utf8'));

async function expectTasksAsRecorded(page, { nodes }) {
  const rows = inspector(page).getByRole('list', { name: 'Tasks' }).getByRole('listitem');
  await expect(rows).toHaveCount(nodes.node1.tasks.length);
  for (const { rank, cpus, env } of nodes.node1.tasks) {
    await expect(rows.nth(rank).locator('.task-cells > span').nth(1)).toHaveText(
      `CPUs ${cpus.replaceAll(',', ',\u200b')}`,
    );
    await expect(rows.nth(rank)).toContainText(`CUDA_VISIBLE_DEVICES=${env.CUDA_VISIBLE_DEVICES}`);
  }
}

test('on a drawn node, a --whole step waits for two --exact steps, as it does in Slurm', async ({ page, files }) => {
  const [job, first, second, whole, overlap, , secondEnds] = commands;
  await newPlan(page, files);
  await drawGpuNode(page);
  await openRunTab(page);
  await addCommand(page, job.run);
  for (const step of [first, second]) {
    await addCommand(page, step.run);
    await expectTasksAsRecorded(page, step.expect.step);
  }
  await expect(
    page
      .getByRole('row', { name: /^1\.1 core_bitmap_job/ })
      .getByRole('cell')
      .first(),
  ).toHaveAccessibleName(second.expect.step.nodes.node1.cores);

  await addCommand(page, whole.run);
  await expect(rowOf(page, '--whole')).toContainText(whole.expect.step.state);
  await expect(inspector(page).getByRole('group', { name: 'Held by' }).getByRole('button')).toHaveText(['1.0', '1.1']);
  await addCommand(page, overlap.run);
  await expect(rowOf(page, '--overlap')).toContainText(overlap.expect.step.state);

  await end(page, '-c2');
  await expect(rowOf(page, '--whole')).toContainText('waiting');
  await end(page, '-c3');
  await expect(rowOf(page, '--whole')).toContainText('running');
  await rowOf(page, '--whole').click();
  await expectTasksAsRecorded(page, secondEnds.expect.changed[3].step);
});

test('typing previews, completes and toggles, and a mistyped flag is underlined', async ({ page }) => {
  const before = await pictureOf(page);
  await commandBar(page).fill('srun -n1 -N1 --gres=none --mem=1G --exa');
  await commandBar(page).press('c');
  await expect(page.getByRole('option', { name: /--exact/ })).toBeVisible();
  await commandBar(page).press('Tab');
  await expect(page.getByRole('button', { name: '--exact', exact: true })).toHaveAttribute('aria-pressed', 'true');
  await expect(forecast(page)).toContainText('1 task');
  expect(await pictureOf(page)).not.toBe(before);

  await page.getByRole('button', { name: '--whole', exact: true }).click();
  await expect(commandBar(page)).toHaveText('srun -n1 -N1 --gres=none --mem=1G --whole');
  await expect(forecast(page)).toContainText('Waits');

  await commandBar(page).fill('srun -n1 --ovelrap');
  await expect(page.locator('.cm-lintRange-error')).toHaveText('--ovelrap');
  await expect(forecast(page)).toContainText('--overlap');
  await commandBar(page).press('Enter');
  await expect(commandBar(page)).toHaveText('srun -n1 --ovelrap');
  expect(await pictureOf(page)).toBe(before);
});

test('the editor lists keys, and a setting that is too old plays as modernised', async ({ page }) => {
  await openClusterTab(page);
  await page.getByRole('textbox', { name: 'slurm.conf' }).press('ControlOrMeta+End');
  await page.keyboard.insertText('SelectType=select/cons_res\nHashPl');
  await page.keyboard.press('Control+Space');
  await page.getByRole('option', { name: 'HashPlugin' }).click();
  await page.keyboard.insertText('hash/k12');
  await page.locator('.cm-line', { hasText: 'HashPlugin=hash/k12' }).hover({ position: { x: 30, y: 8 } });
  await expect(page.getByText('It came with 24.05.')).toBeVisible();
  await openRunTab(page);
  await expect(page.getByRole('alert')).toContainText('as Modernise would leave it');
  await expect(rowOf(page, 'running')).toHaveCount(5);
});

test('a mistyped line of configuration keeps the last good picture and the work', async ({ page }) => {
  await openClusterTab(page);
  await page.getByRole('textbox', { name: 'slurm.conf' }).press('ControlOrMeta+End');
  await page.keyboard.insertText('NodeName=extra Sockest=2');
  await expect(page.locator('.cm-lintRange-error').first()).toContainText('Sockest');
  await openRunTab(page);
  await expect(page.getByRole('alert')).toContainText('last good picture');
  await expect(rowOf(page, 'running')).toHaveCount(5);
  await page.getByRole('button', { name: 'Undo', exact: true }).click();
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('editing, moving and deleting replay everything, and undo and redo', async ({ page }) => {
  await rowOf(page, './infer').press('F2');
  await expect(commandBar(page)).toContainText('./infer');
  await commandBar(page).fill('srun -N1 -n2 -c2 --gpus-per-task=1 --mem=32G ./infer');
  await commandBar(page).press('Enter');
  await expect(rowOf(page, './infer')).toContainText('running');
  await page.keyboard.press('ControlOrMeta+z');
  await expect(rowOf(page, './infer')).toContainText('waiting');

  await idle(page);
  await rowOf(page, './infer').dragTo(rowOf(page, './train'), { targetPosition: { x: 20, y: 4 } });
  await expect(rowOf(page, './infer')).toContainText('Step 1.0');
  await rowOf(page, './infer').press('Delete');
  await expect(rowOf(page, './train')).toContainText('Step 1.0');
  await page.getByRole('button', { name: 'Undo', exact: true }).click();
  await expect(rowOf(page, './infer')).toHaveCount(1);
  await page.getByRole('button', { name: 'Redo', exact: true }).click();
  await expect(rowOf(page, './infer')).toHaveCount(0);
});

test('a saved plan opens as it was, and a damaged one changes nothing', async ({ page, files }) => {
  await end(page, './train');
  const [saved] = await files.saved(() => files.fromMenu('Save as…'));
  await newPlan(page, files);
  const folder = await files.folder({ 'cut.stepscope': saved.text.slice(0, 400) });
  await files.choose(`${folder}/cut.stepscope`, () => files.fromMenu('Open plan…'));
  await expect(page.getByRole('alert')).toContainText('cut short');
  await files.choose(saved.path, () => files.fromMenu('Open plan…'));
  await expect(rowOf(page, './train')).toContainText('done');
  await expect(rowOf(page, './infer')).toContainText('running');
});

test('menus fail a node and suspend a job, squeue answers, and a mask is decoded', async ({ page }) => {
  await page.getByRole('searchbox').fill('0x30003');
  await expect(page.getByRole('region', { name: 'Map', exact: true })).toContainText(
    'OS CPUs 0-1,16-17: cores 0-1 of gpu1',
  );
  await rowOf(page, 'salloc').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Suspend' }).click();
  await expect(rowOf(page, 'salloc')).toContainText('suspended');
  await addCommand(page, 'squeue');
  await expect(page.getByRole('region', { name: 'Output' })).toContainText(/pipeline\s+\S+\s+S\s/);
  await page.getByRole('button', { name: 'Hide the output' }).click();

  const { width, height } = (await map(page).boundingBox()) ?? { width: 0, height: 0 };
  await map(page).click({ button: 'right', position: { x: width / 4, y: height / 2 } });
  await page.getByRole('menuitem', { name: 'Fail gpu1' }).click();
  await expect(rowOf(page, 'salloc')).toContainText('node failed');
});

test('a dialog gives the focus back, also where the palette opened it', async ({ page }) => {
  await rowOf(page, './infer').press('ControlOrMeta+k');
  await page.keyboard.type('about stepscope');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog', { name: /^Stepscope/ })).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(rowOf(page, './infer')).toBeFocused();
});

for (const colorScheme of ['light', 'dark'] as const) {
  test(`the Run tab and the palette are accessible in the ${colorScheme} theme`, async ({ page }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.getByRole('button', { name: 'Show the lanes' }).click();
    await idle(page);
    await expectAccessible(page);
    await rowOf(page, './infer').click();
    await expect(inspector(page).getByRole('region', { name: 'Fixes' })).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press('ControlOrMeta+k');
    await expectAccessible(page);
    await page.keyboard.type('go to lessons');
    await page.keyboard.press('Enter');
    await expect(page.getByRole('tab', { name: 'Lessons' })).toHaveAttribute('aria-selected', 'true');
  });
}
