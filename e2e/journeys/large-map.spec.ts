import { writePlan } from '../../core/plan/plan-file';
import { gpuJobs } from '../bench/plans';
import { expect, idle, test } from './fixtures';
import { planIn } from './fixtures/planner';
import { inspector, map, pictureOf } from './run-steps';

const jobs = gpuJobs(600, 300);
const script = '#!/bin/bash\nsrun -n1 --exact sleep 600\nsrun sleep 900\n';
const commands = jobs.commands.map((command, place) => (place % 5 === 0 ? { ...command, script } : command));
const PLAN = writePlan({ ...jobs, commands });

async function open({ desktop, scratch }) {
  const { page } = await desktop.launch({ args: [planIn(scratch, PLAN)] });
  await expect(inspector(page)).toContainText('600 nodes');
  return page;
}

/** The largest difference in any channel of any pixel between the map and an earlier picture of it. */
const differenceFrom = (page, earlier) =>
  map(page).evaluate(async (canvas, source) => {
    const image = Object.assign(new Image(), { src: source });
    await image.decode();
    const [before, now] = [image, canvas].map((picture) => {
      const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      context.fillStyle = 'white';
      context.fillRect(0, 0, canvas.width, canvas.height);
      context.drawImage(picture, 0, 0);
      return context.getImageData(0, 0, canvas.width, canvas.height).data;
    });
    return before.reduce((most, value, at) => Math.max(most, Math.abs(value - now[at])), 0);
  }, earlier);

async function expectWhole(page) {
  const byNodes = await pictureOf(page);
  // A change of numbering paints everything again.
  await page.getByRole('radio', { name: 'OS CPUs' }).click();
  await idle(page);
  await page.getByRole('radio', { name: 'Cores' }).first().click();
  await idle(page);
  // Edges are smoothed a shade differently once they have been moved.
  expect(await differenceFrom(page, byNodes)).toBeLessThan(24);
}

test('a map painted node by node equals one painted whole, at every level of detail', async ({ desktop, scratch }) => {
  const page = await open({ desktop, scratch });
  const playhead = page.getByRole('slider', { name: 'Playhead' });
  const track = await playhead.boundingBox();
  const scrubTo = (share) => playhead.click({ position: { x: track.width * share, y: track.height / 2 } });
  for (const zooms of [-1, 1, 3, 3, 2]) {
    for (let turn = 0; turn < Math.abs(zooms); turn++) {
      await page.getByRole('button', { name: zooms < 0 ? 'Zoom out' : 'Zoom in' }).click();
      await idle(page);
    }
    await scrubTo(0.9);
    const emptied = await pictureOf(page);
    for (const share of [0.1, 0.5, 0.28, 0.26]) await scrubTo(share);
    expect((await pictureOf(page)) === emptied, 'the playhead changes the picture').toBe(false);
    await expectWhole(page);
    const { x, y, width, height } = await map(page).boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    await page.mouse.down();
    for (const [right, down] of [
      [300, 120],
      [-280, -150],
      [2, 1],
    ])
      await page.mouse.move(x + width / 2 + right, y + height / 2 + down, { steps: 5 });
    await page.mouse.up();
    await expectWhole(page);
  }
});

test('a job is found by its number among hundreds, and long lists stay short', async ({ desktop, scratch }) => {
  const page = await open({ desktop, scratch });
  await page.getByRole('searchbox', { name: 'Find a node, a job or a mask' }).fill('250');
  await expect(inspector(page).getByRole('heading', { name: 'Job 250' })).toBeVisible();
  await expect(page.locator('.history-row.chosen')).toBeInViewport();
  expect(await page.locator('.history-row').count()).toBeLessThan(60);
});
