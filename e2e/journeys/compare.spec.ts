import { join } from 'node:path';
import type { Page } from '@playwright/test';
import { expect, expectAccessible, idle, test } from './fixtures';
import { EXAMPLE } from './fixtures/planner';
import { layoutFaults } from './layout-faults';
import { commandBar, forecast, openRunTab } from './run-steps';

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const figure = (page: Page, name: string) => page.getByRole('row', { name }).getByRole('cell');

/** Checks a screen's accessibility, and keeps a picture of it with the results. */
async function look(page: Page, name: string) {
  await idle(page);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), animations: 'disabled' });
  await expectAccessible(page);
}

async function fork(page: Page, how: string) {
  await page.getByRole('tab', { name: 'Compare' }).click();
  await button(page, 'Fork').click();
  await page.getByRole('menuitem', { name: how }).click();
}

async function commit(page: Page, label: string, text: string, place = 0) {
  const field = page.getByRole('textbox', { name: label, exact: true }).nth(place);
  await field.fill(text);
  await field.press('Enter');
}

test('a variant with other flags plays beside the plan, and can take its place', async ({ page }) => {
  await page.getByRole('tab', { name: 'Compare' }).click();
  await look(page, 'alone');
  await fork(page, 'With other flags');
  await page
    .getByRole('textbox', { name: 'Command 6 of the variant' })
    .fill('srun -N1 -n2 -c2 --gpus-per-task=1 --mem=32G ./infer');
  await expect(figure(page, 'Never started')).toHaveText(['1', /0$/]);
  await look(page, 'flags');
  await button(page, 'Close the editor').click();
  await page.getByRole('radio', { name: 'Differences' }).click();
  await expect(page.getByRole('region', { name: 'Differences' })).toContainText('never starts');
  await look(page, 'differences');

  await page.getByRole('slider', { name: 'Playhead of all variants' }).press('Home');
  await expect(page.getByText('Command 1 of 6')).toBeVisible();
  await expect(page.getByText('Highlight differences')).toContainText('0');

  await button(page, 'Play').click();
  await expect(page.getByText('Command 6 of 6')).toBeVisible();

  await button(page, 'Make this the plan').click();
  await expect(page.getByRole('region', { name: 'Before' })).toBeVisible();
  await expect(figure(page, 'Never started')).toHaveText(['0', /1$/]);
});

test('ranks that move are listed and drawn, and what is not modelled is named', async ({ page }) => {
  await page.setViewportSize({ width: 1024, height: 680 });
  await fork(page, 'With other flags');
  const command = page.getByRole('textbox', { name: 'Command 2 of the variant' });
  const text = await command.inputValue();
  const card = page.getByRole('region', { name: 'Other flags' });
  await command.fill(text.replace('srun', 'srun --network=x'));
  await expect(card).toContainText('Differs only in what is not modelled: --network=x.');

  await command.fill(text.replace('srun', 'srun --cpu-bind=none'));
  await expect(card).toContainText('Ranks of step 1.0');
  await expect(page.getByText('Highlight differences')).toContainText('1');
  await card.getByRole('button', { name: '1 difference from the plan.' }).click();
  await page.getByRole('button', { name: /^Rank 1 .*CPUs 0-5,16-21/ }).click();
  await expect(card).toContainText('Rank 1 of step 1.0');
  await look(page, 'ranks');

  await page.getByRole('radio', { name: 'Workload' }).click();
  await expect(card).toContainText('Differs only in what is ignored: --cpu-bind=none.');
  await idle(page);
  expect(await layoutFaults(page)).toEqual([]);
});

test('a broken configuration is named, and other hardware is played', async ({ page }) => {
  await fork(page, 'With another slurm.conf');
  await page.getByRole('textbox', { name: 'slurm.conf of the variant' }).press('Control+End');
  await page.keyboard.insertText('Nonsense=1');
  await expect(page.getByRole('region', { name: 'Other slurm.conf' }).getByRole('alert')).toContainText('slurm.conf:');
  await button(page, 'Remove this variant').click();
  await fork(page, 'With other hardware');
  await commit(page, 'Nodes', 'gpu[1-4]');
  await expect(figure(page, 'GPU utilisation')).toHaveText(['100%', /50%$/]);
  await look(page, 'hardware');
});

test('a variant takes its cluster from a folder or from another plan', async ({ page, files }) => {
  const site = await files.folder({
    'slurm.conf':
      'ClusterName=annex\nGresTypes=gpu\nNodeName=a[1-8] CPUs=32 RealMemory=262144 Gres=gpu:4\nPartitionName=all Nodes=ALL Default=YES\n',
    'gres.conf': 'Name=gpu File=/dev/nvidia[0-3]\n',
  });
  const plans = await files.folder({
    'twice.stepscope': EXAMPLE.replaceAll('gpu[1-2]', 'gpu[1-4]').replace('Five steps in one job', 'Twice the nodes'),
    'cut.stepscope': EXAMPLE.slice(0, 400),
  });
  await files.choose(site, () => fork(page, 'On a configuration folder'));
  await expect(page.getByRole('region', { name: 'annex' })).toBeVisible();
  await files.choose(join(plans, 'cut.stepscope'), () => fork(page, 'On another plan'));
  await expect(page.getByRole('alert')).toContainText('cut short');
  await button(page, 'Dismiss').click();
  await files.choose(join(plans, 'twice.stepscope'), () => fork(page, 'On another plan'));
  await expect(page.getByRole('region', { name: 'Twice the nodes' })).toBeVisible();
  await expect(figure(page, 'GPU utilisation')).toHaveText(['100%', /25%$/, /50%$/]);
});

test('a long comparison can be cancelled, and does not hold up typing', async ({ page }) => {
  await fork(page, 'With other hardware');
  await commit(page, 'Nodes', 'gpu[1-10000]');
  await idle(page);
  await page.getByRole('radio', { name: 'Workload' }).click();
  await commit(page, 'Jobs', '100000');
  await expect(page.getByRole('progressbar', { name: 'Comparison' })).toBeVisible();
  // The editor asks the worker that answers keystrokes.
  await page.getByRole('radio', { name: 'Flags' }).click();
  await page.getByRole('radio', { name: 'Hardware' }).click();
  await expect(page.getByRole('textbox', { name: 'Nodes' })).toHaveValue('gpu[1-10000]');
  await button(page, 'Cancel').click();
  await button(page, 'Start again').click();
  await expect(page.getByRole('progressbar', { name: 'Comparison' })).toBeVisible();
  await openRunTab(page);
  await commandBar(page).fill('srun -n1 -N1 --overlap');
  await expect(forecast(page)).toContainText('1 task');

  await page.getByRole('tab', { name: 'Compare' }).click();
  await commit(page, 'Jobs', '1100');
  await page.getByRole('radio', { name: 'Differences' }).click();
  const rows = page.getByRole('list', { name: 'Jobs and steps that differ' }).getByRole('listitem');
  await expect(rows.first()).toBeVisible({ timeout: 60_000 });
  expect(await rows.count()).toBeLessThan(50);
});

test('a workload plays on two clusters, and comes from sacct', async ({ page, files }) => {
  await fork(page, 'On Perlmutter GPU');
  await page.getByRole('radio', { name: 'Workload' }).click();
  await expect(figure(page, 'Finish time')).toHaveText([/\d h/, /\d h/]);
  await expect(page.getByText('The cluster starts empty')).toBeVisible();
  await look(page, 'workload');

  const folder = await files.folder({ 'jobs.txt': 'JobID|Elapsed|ReqTRES\r\n1|01:00:00|cpu=64,gres/gpu=2,node=1\r\n' });
  await files.choose([join(folder, 'jobs.txt')], () => button(page, 'From sacct…').click());
  await expect(page.getByRole('textbox', { name: 'Flags' })).toHaveCount(1);
  await expect(page.getByRole('textbox', { name: 'Flags' })).toHaveValue('-N1 -n2 -c32 --gpus-per-task=1 -t 02:00:00');
  await expect(figure(page, 'Never started')).toHaveText(['1', /0$/]);

  await page.getByRole('radio', { name: 'Who starts it first?' }).click();
  await page.getByRole('textbox', { name: 'Job to start' }).fill('sbatch -N3');
  await expect(page.getByRole('table', { name: 'Where the job starts first' }).getByRole('row')).toHaveText([
    /Perlmutter.*at once first/,
    /Plan/,
    /Perlmutter GPU shared.*PartitionNodeLimit/,
  ]);
  await expect(page.getByRole('region', { name: 'What -M picks' })).toContainText('Slurm picks Perlmutter');
  await look(page, 'first');
});

test('a preemptible partition and a limit on GPUs are weighed', async ({ page }) => {
  await fork(page, 'With a preemptible partition');
  await expect(page.getByRole('alert')).toContainText('marked as preemptible');
  await button(page, 'Dismiss').click();
  await page.getByRole('radio', { name: 'Workload' }).click();
  await page.getByRole('checkbox', { name: 'Preemptible' }).first().check();
  await commit(page, 'User', 'u1', 0);
  await commit(page, 'User', 'u2', 1);
  await commit(page, 'Seconds apart', '200');
  await fork(page, 'With a preemptible partition');
  await expect(figure(page, 'Jobs preempted')).toHaveText(['0', /[1-9]/]);
  await look(page, 'preemptible');

  await fork(page, 'With a limit on each user');
  await expect(page.getByRole('textbox', { name: 'sacctmgr.txt of the variant' })).toContainText('gres/gpu=4');
  await look(page, 'limit');
  await button(page, 'Close the editor').click();
  await expect(figure(page, 'Held back by limits')).toHaveText(['0', '0', /[1-9]/]);
  await page.getByRole('radio', { name: 'Waits' }).click();
  await expect(page.getByRole('table', { name: 'Mean wait by user' })).toContainText('u2');
  await look(page, 'waits');
  expect(await layoutFaults(page)).toEqual([]);
});

test('the advisor can be cancelled, and its winner applied', async ({ page, files }) => {
  test.slow();
  await page.getByRole('tab', { name: 'Compare' }).click();
  await page.getByRole('radio', { name: 'Advisor' }).click();
  await expect(page.getByRole('complementary', { name: 'Workload' })).toContainText('made-up mix');
  await button(page, 'Find the best configuration').click();
  await expect(page.getByRole('progressbar', { name: 'Sweep' })).toBeVisible();
  await button(page, 'Cancel').click();

  await commit(page, 'Jobs', '20');
  await commit(page, 'Seconds apart', '0');
  await commit(page, 'Flags', '-c2 --gres=mps:25 --mem=4G', 0);
  await commit(page, 'Flags', '-c2 --gres=mps:25 --mem=4G', 1);
  await commit(page, 'Flags', '-c4 --gpus=1 --mem=4G', 2);
  await commit(page, 'Flags', '-n2 --mem=4G', 3);
  await button(page, 'Find the best configuration').click();
  await expect(page.getByRole('figure', { name: 'Changes to the configuration' })).toContainText(/Name=(shard|mps)/, {
    timeout: 120_000,
  });
  await expect(page.getByRole('table', { name: 'Ranking' })).toContainText('As it is today');
  await look(page, 'advisor');

  await button(page, 'Apply').click();
  await expect(page.getByText('has changed since this sweep')).toBeVisible();
  await expect(page.getByRole('table', { name: 'Ranking' })).toBeHidden();
  await button(page, 'Undo').first().click();
  await button(page, 'See side by side').click();
  await expect(page.getByRole('region', { name: 'Advised' })).toBeVisible();
  await button(page, 'Dark theme').click();
  await look(page, 'advised');

  await page.getByRole('radio', { name: 'Advisor' }).click();
  await expect(page.getByRole('table', { name: 'Ranking' })).toBeVisible();
  await files.fromMenu('Open the example');
  await button(page, 'Discard').click();
  await page.getByRole('tab', { name: 'Compare' }).click();
  await expect(page.getByRole('radio', { name: 'Side by side' })).toBeChecked();
  await page.getByRole('radio', { name: 'Advisor' }).click();
  await expect(button(page, 'Find the best configuration')).toBeVisible();
});

test('the flag finder answers a description and a drawing', async ({ page }) => {
  await page.keyboard.press('ControlOrMeta+Shift+F');
  const answer = page.getByRole('dialog').getByRole('status');
  await expect(answer).toContainText('srun -N1 -n4 -c8 --gpus-per-task=1');
  await expect(answer).toContainText('In this job as it stands, the line would wait');
  await look(page, 'finder');
  await page.getByRole('spinbutton', { name: 'Threads a rank' }).fill('0');
  await expect(answer).toHaveText(/^Threads a rank must be a whole number/);
  await expect(button(page, 'Put in the command bar')).toBeDisabled();
  await page.getByRole('spinbutton', { name: 'Threads a rank' }).fill('5');
  await expect(answer).toContainText('20 cores');

  await page.getByRole('radio', { name: 'Place the ranks' }).click();
  const place = await button(page, 'GPU 1').boundingBox();
  await button(page, 'Rank 0').dragTo(button(page, 'Core 13'));
  await expect(answer).toContainText('srun');
  expect(await button(page, 'GPU 1').boundingBox()).toEqual(place);
  await button(page, 'Rank 0').dragTo(button(page, 'GPU 1'));
  await button(page, 'Add a rank').click();
  await button(page, 'Core 2').click();
  await button(page, 'GPU 2').press('ArrowRight');
  await expect(button(page, 'GPU 3')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(answer).toContainText('--cpu-bind=map_cpu:13,2 --gpu-bind=map_gpu:1,3');
  await look(page, 'placed');
  await button(page, 'Put in the command bar').click();
  await expect(page.getByRole('textbox', { name: 'Command', exact: true })).toContainText('map_gpu:1,3 ./app');
});

test('the flag finder follows the wiring of a large node', async ({ page }) => {
  await fork(page, 'On Frontier');
  await button(page, 'Make this the plan').click();
  await idle(page);
  await page.keyboard.press('ControlOrMeta+Shift+F');
  await page.getByRole('radio', { name: 'A job of its own' }).click();
  await expect(page.getByRole('dialog').getByRole('status')).toContainText('srun -N1 -n8 -c7 --gpus-per-task=1');
  await expect(button(page, 'Core 8')).toBeDisabled();
  await look(page, 'frontier');
});
