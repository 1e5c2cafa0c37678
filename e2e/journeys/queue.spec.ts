import { writePlan } from '../../core/plan/plan-file';
import { queuePlan, TWO_TIERS } from '../../core/service/testing/queue-plans';
import { expect, expectAccessible, idle, test } from './fixtures';
import { addCommand, planIn } from './fixtures/planner';
import { layoutFaults } from './layout-faults';
import { commandBar, inspector, rowOf } from './run-steps';

const ONE_NODE = ['NodeName=n1 Sockets=1 CoresPerSocket=8 RealMemory=8000', 'PartitionName=all Nodes=ALL Default=YES'];
const BLOCKED = ['sbatch -t60 -n4 long.sh', 'sbatch -t60 -n8 wide.sh'];
const SHORT = 'sbatch -t20 -n2 short.sh';

const queue = (page) => page.getByRole('region', { name: 'Queue', exact: true });
const waiting = (page) => queue(page).getByRole('listitem');
const chart = (page) => queue(page).getByRole('img');

async function open({ desktop, scratch }, settings, lines, view: 'queue' | null = 'queue') {
  const plan = { ...queuePlan(settings, lines), ...(view && { view }) };
  const { page } = await desktop.launch({ args: [planIn(scratch, writePlan(plan))] });
  await expect(rowOf(page, 'Job 1').first()).toBeVisible();
  await idle(page);
  return page;
}

/** Gives the labels of the jobs that have slid so far. */
async function watchSlides(page) {
  const seen = await page.evaluateHandle(() => {
    const labels = [];
    const note = (node) => node.className === 'queue-slide' && labels.push(node.textContent);
    const observer = new MutationObserver((changes) => changes.forEach(({ addedNodes }) => addedNodes.forEach(note)));
    observer.observe(document.body, { childList: true, subtree: true });
    return labels;
  });
  return () => seen.jsonValue();
}

test('a short job is previewed in its gap, and slides into it at the next pass', async ({ desktop, scratch }) => {
  const page = await open({ desktop, scratch }, ONE_NODE, BLOCKED, null);
  await expect(queue(page)).toHaveCount(0);
  await page.keyboard.press('ControlOrMeta+j');
  await expect(waiting(page)).toHaveText([/Job 2.*1:00:00.*Resources/]);
  await expect(queue(page)).toContainText('Passes are assumed every 30 s');

  await commandBar(page).fill('sbatch -t61 -n2 short.sh');
  await expect(waiting(page).last()).toHaveText(/Job 3 if entered.*start 2:00:00/);
  await commandBar(page).fill('');
  expect(await layoutFaults(page)).toEqual([]);
  await expectAccessible(page);

  const slides = await watchSlides(page);
  await addCommand(page, SHORT);
  await expect(waiting(page).last()).toHaveText(/Job 3 short.sh.*start 0:30/);
  await page.getByRole('button', { name: 'Go there' }).click();
  await expect(waiting(page)).toHaveCount(1);
  await expect.poll(slides).toEqual(['Job 3']);
  await expect(rowOf(page, 'short.sh')).toContainText('running');

  await page.emulateMedia({ reducedMotion: 'reduce' });
  await page.getByRole('button', { name: 'Previous event' }).click();
  await expect(waiting(page)).toHaveCount(2);
  await page.getByRole('button', { name: 'Next event' }).click();
  await expect(waiting(page)).toHaveCount(1);
  await idle(page);
  expect(await slides()).toEqual(['Job 3']);
});

test('one selection runs through the picture, the lists and the inspector', async ({ desktop, scratch }) => {
  const page = await open({ desktop, scratch }, ONE_NODE, [...BLOCKED, SHORT]);
  const { width } = await chart(page).boundingBox();
  const onPlan = { position: { x: 0.7 * width, y: 80 } };
  await chart(page).hover(onPlan);
  await expect(page.locator('.tip')).toContainText(/Job 2 · wide.sh.*planned for 1:00:00/);
  await chart(page).click(onPlan);
  await expect(inspector(page).getByRole('heading', { name: 'Job 2' })).toBeVisible();
  await expect(queue(page).locator('[aria-current=true]')).toContainText('Job 2');

  await page.keyboard.press('Tab');
  await page.keyboard.press('ArrowDown');
  await expect(page.locator('.history-row.chosen')).toContainText('short.sh');

  await desktop.fromMenu('Export picture as SVG');
  const [svg] = await desktop.saved(() => page.getByRole('button', { name: 'Export', exact: true }).click());
  expect(svg.text).toContain('planned for 1:00:00');

  await page.getByRole('slider', { name: 'Playhead' }).press('End');
  await queue(page).getByRole('button', { name: 'Go to the longest queue' }).click();
  await expect(waiting(page)).toHaveCount(2);
});

test('the history and the timeline tell of a requeue by preemption', async ({ desktop, scratch }) => {
  const lines = ['sbatch -t60 -N4 --exclusive low.sh', 'sbatch -p high -t30 -N4 --exclusive high.sh', [400, 'squeue']];
  const page = await open({ desktop, scratch }, TWO_TIERS, lines);
  await expect(rowOf(page, 'low.sh')).toContainText('preempted and requeued');
  await expect(page.locator('.lane-bar.waiting').first()).toHaveText('preempted and requeued');
  await expect(waiting(page)).toHaveText([/Job 1.*BeginTime/]);
});

test('a long queue has a short list, and says where backfill stops', async ({ desktop, scratch }) => {
  const settings = [
    'SchedulerParameters=bf_max_job_test=5',
    'NodeName=n[1-200] CPUs=4 RealMemory=8000',
    'PartitionName=all Nodes=ALL Default=YES',
  ];
  const lines = ['sbatch -N200 --exclusive a.sh', ...Array.from({ length: 300 }, () => 'sbatch -t10 -N3 b.sh')];
  const page = await open({ desktop, scratch }, settings, lines);
  await expect(queue(page)).toContainText('300 waiting');
  await expect(queue(page)).toContainText('No time limit counts as a year. The pass stops at bf_max_job_test.');
  expect(await waiting(page).count()).toBeLessThan(40);
  await queue(page).getByRole('list').press('End');
  await expect(waiting(page).last()).toContainText('Job 301');
  await expect(waiting(page).last()).toBeInViewport();
});
