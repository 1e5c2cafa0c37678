import type { Page } from '@playwright/test';
import { expect, expectAccessible, idle, test } from './fixtures';
import { addCommand, EXAMPLE, JOB, planIn, slurmConfIn } from './fixtures/planner';

const step = (program: string) => `srun -n1 --overlap ./${program}`;

const shows = (page: Page, program: string) => expect(page.getByText(`./${program}`).first()).toBeVisible();

async function reload(page: Page) {
  await page.reload();
  await idle(page);
}

async function newTab(beside: Page, url = beside.url()) {
  const tab = await beside.context().newPage();
  await tab.goto(url);
  await idle(tab);
  return tab;
}

/** As its close button does. Gives whether the page asked the user to stay. */
async function asksOnClosing(tab: Page) {
  const asked = tab.waitForEvent('dialog').then(
    (dialog) => dialog.dismiss().then(() => true),
    () => false,
  );
  await tab.close({ runBeforeUnload: true });
  return asked;
}

async function fromMenu(tab: Page, name: string) {
  await tab.getByRole('button', { name: 'File', exact: true }).click();
  await tab.getByRole('menuitem', { name }).click();
}

test('each tab keeps its own work, and that of closed tabs is all offered', async ({ page }) => {
  await addCommand(page, step('in-first'));
  // A tab that a page opens starts with its session, as a duplicated one does.
  await expect.poll(() => page.evaluate(() => localStorage.length)).toBe(1);
  const [twin] = await Promise.all([page.waitForEvent('popup'), page.evaluate(() => void open(location.href))]);
  await shows(twin, 'in-first');
  await fromMenu(twin, 'New plan');
  await twin.getByRole('button', { name: 'Discard' }).click();
  await idle(twin);

  const second = await newTab(page);
  await expect(second.getByText('./in-first')).toHaveCount(0);
  await addCommand(second, step('in-second'));
  await reload(page);
  await shows(page, 'in-first');
  await expect(page.getByText('./in-second')).toHaveCount(0);
  expect([await asksOnClosing(page), await asksOnClosing(second)]).toEqual([false, false]);

  const later = await newTab(twin);
  const isFirstShown = (await later.getByText('./in-first').count()) > 0;
  await shows(later, isFirstShown ? 'in-first' : 'in-second');
  await later.getByRole('button', { name: 'Show', exact: true }).click();
  await expect(later.getByRole('list', { name: 'Recovery copies' }).getByRole('listitem')).toHaveCount(1);
  await expectAccessible(later);
  await later.getByRole('button', { name: 'Open', exact: true }).click();
  await later.getByRole('button', { name: 'Discard', exact: true }).click();
  await shows(later, isFirstShown ? 'in-second' : 'in-first');
});

test('work keeps its file’s name, and outlasts a download that is refused', async ({ page, files, scratch }) => {
  await files.choose(planIn(scratch), () => files.fromMenu('Open plan'));
  await expect(page).toHaveTitle('plan.stepscope – Stepscope');
  await addCommand(page);
  await reload(page);
  const [download] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('ControlOrMeta+s')]);
  expect(download.suggestedFilename()).toBe('plan.stepscope');
  await download.cancel();
  await idle(page);
  await reload(page);
  await shows(page, 'my-own-program');
  await expect(page.getByText('If plan.stepscope was not downloaded, save it again.')).toBeVisible();

  await files.fromMenu('New plan');
  await idle(page);
  await reload(page);
  await expect(page.getByText('./my-own-program')).toHaveCount(0);
  await files.fromMenu('Recover work');
  const [saved] = await files.saved(() => page.getByRole('button', { name: 'Save as…' }).click());
  expect(saved.text).toContain(JOB);
});

test('a cluster that an import replaced can be had back after a reload', async ({ page, files }) => {
  const folder = await files.folder({
    'slurm.conf': 'NodeName=theirs CPUs=4\nPartitionName=all Nodes=ALL Default=YES\n',
  });
  await files.choose(`${folder}/slurm.conf`, () => files.fromMenu('Import script or files'));
  await page.getByRole('dialog').locator('footer .primary').click();
  await page.getByRole('tab', { name: 'Run', exact: true }).click();
  await addCommand(page);
  await reload(page);
  await page.getByRole('button', { name: 'Undo', exact: true }).click();
  const [saved] = await files.saved(() => page.keyboard.press('ControlOrMeta+s'));
  expect(slurmConfIn(saved.text)).toEqual(slurmConfIn(EXAMPLE));
  expect(saved.text).toContain(JOB);
});

test('the copy that release 0.1.0 left comes back', async ({ page }) => {
  const work = { name: 'old.stepscope', handle: null, text: EXAMPLE };
  await page.evaluate(
    (copy) => localStorage.setItem(`stepscope:unsaved:${location.pathname}`, copy),
    JSON.stringify(work),
  );
  await expect(await newTab(page)).toHaveTitle('• old.stepscope – Stepscope');
});

test('storage that is full or blocked is said, and leaving then asks', async ({ page }) => {
  await page.evaluate(() => {
    for (let [key, size] = [0, 2 ** 22]; size >= 1; key++) {
      try {
        localStorage.setItem(`filler ${key}`, 'x'.repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await addCommand(page);
  await expect(page.getByRole('alert')).toContainText('storage is full');
  expect(await asksOnClosing(page)).toBe(true);

  await page.context().addInitScript(() => {
    const get = () => {
      throw new DOMException('Access is denied for this document.', 'SecurityError');
    };
    for (const name of ['localStorage', 'sessionStorage']) Object.defineProperty(window, name, { get });
  });
  const blocked = await newTab(page);
  await addCommand(blocked);
  await expect(blocked.getByRole('alert')).toContainText('blocks storage');
  expect(await asksOnClosing(blocked)).toBe(true);
});
