import { expect, idle, test } from './fixtures';
import { addCommand, JOB } from './fixtures/planner';

test('unsaved work survives a reload, and saving clears its copy', async ({ page, files }) => {
  await addCommand(page);
  await page.reload();
  await idle(page);
  await expect(page.getByText('./my-own-program').first()).toBeVisible();
  const [saved] = await files.saved(() => page.keyboard.press('ControlOrMeta+s'));
  expect(saved.text).toContain(JOB);
  await idle(page);
  await page.reload();
  await idle(page);
  await expect(page.getByText('./my-own-program')).toHaveCount(0);
});
