import { expect, idle, test } from './fixtures';
import { addCommand } from './fixtures/planner';
import { commandBar, paste, planWith, reword, rowOf } from './run-steps';

const output = (page) => page.getByRole('region', { name: 'Output' });
const shell = (page) => page.getByRole('button', { name: /^Shell:/ });

test('in a pending job’s shell only srun waits, and squeue prints each time', async ({ page }) => {
  await addCommand(page, 'salloc -N2 --exclusive');
  await expect(shell(page)).toHaveText('job 2, pending');
  await addCommand(page, 'srun -n1 ./later');
  await expect(rowOf(page, './later')).toContainText('waiting');
  await addCommand(page, 'squeue');
  await page.getByRole('button', { name: 'Hide the output' }).click();
  await addCommand(page, 'squeue');
  await expect(output(page)).toContainText(' PD ');
  await addCommand(page, 'scancel 1');
  await expect(rowOf(page, './later')).toContainText(/Step 2\.0.*running/);
});

test('a line is in the shell that typing afresh gives, and another can be picked', async ({ page, files }) => {
  await planWith(page, files, 'srun -n1 --mem=1G ./app', 'salloc -n2 --mem=4G -p none');
  await rowOf(page, 'salloc').dragTo(rowOf(page, './app').first(), { targetPosition: { x: 20, y: 4 } });
  await reword(page, 'salloc', 'salloc -n2 --mem=4G');
  await expect(page.locator('.history-main')).toHaveText([/Job 1/, /Step 1\.0/]);

  await rowOf(page, './app').press('F2');
  await expect(shell(page)).toHaveText('job 1');
  await shell(page).click();
  await page.getByRole('menuitem', { name: 'At the login prompt' }).click();
  await commandBar(page).press('Enter');
  await expect(rowOf(page, './app').first()).toContainText('Step 2.0');
});

test('the clock keeps its time through an edit, and the picture is true for it', async ({ page, files }) => {
  const step = (seconds) => `srun -n1 --exact --mem=1G sleep ${seconds}`;
  await planWith(page, files, 'salloc -n4 --mem=8G', step(100), step(235), step(300));
  const playhead = page.getByRole('slider', { name: 'Playhead' });
  await playhead.press('End');
  await playhead.press('ArrowLeft');
  await expect(page.getByRole('timer')).toHaveText('3:55');
  await rowOf(page, 'sleep 100').press('Delete');
  await idle(page);
  await expect(page.getByRole('timer')).toHaveText('3:55');
  await expect(rowOf(page, 'sleep 300')).toContainText('running');
  await rowOf(page, 'sleep 300').press('F2');
  await expect(page.getByRole('timer')).toHaveText('0:00');
  await reword(page, 'sleep 300', step(200));
  await expect(page.getByRole('timer')).toHaveText('3:55');
  await expect(rowOf(page, 'sleep 200')).toContainText('done');
});

test('a pasted session plays as typed, with its own job numbers, and undoes at once', async ({ page, files }) => {
  await planWith(page, files);
  const session = [
    '[me@login ~]$ salloc -n2 --mem-per-cpu=1G',
    'salloc: Granted job allocation 4711',
    '[me@login ~]$ srun -n1 --exact ./a &',
    '[1] 20931',
    '[me@login ~]$ srun -n1 --exact ./b &',
    '[me@login ~]$ scancel 4711.0',
    '[me@login ~]$ wait',
  ];
  await paste(page, session.join('\r\n'));
  await expect(page.locator('.history-main')).toHaveText([
    /Job 1.*running/,
    /Step 1\.0.*cancelled/,
    /Step 1\.1.*running/,
    'scancel 1.0',
    'wait',
  ]);
  await expect(rowOf(page, './b')).toHaveAttribute('aria-current', 'true');
  await page.getByRole('button', { name: 'Undo', exact: true }).click();
  await expect(page.locator('.history-main')).toHaveCount(0);
});
