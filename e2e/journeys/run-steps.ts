import type { Locator, Page } from '@playwright/test';
import { expect, idle, type Files } from './fixtures';
import { addCommand } from './fixtures/planner';

export const commandBar = (page: Page): Locator => page.getByRole('textbox', { name: 'Command', exact: true });

export const inspector = (page: Page): Locator => page.getByRole('complementary', { name: 'Inspector' });

export const forecast = (page: Page): Locator => page.getByRole('status', { name: 'Preview' });

export const rowOf = (page: Page, text: string | RegExp): Locator =>
  page.locator('.history-main').filter({ hasText: text });

export const map = (page: Page): Locator =>
  page.getByRole('region', { name: 'Map', exact: true }).getByRole('img').last();

export async function newPlan(page: Page, files: Files): Promise<void> {
  await files.fromMenu('New plan');
  await expect(page.getByRole('textbox', { name: 'Plan title' })).toHaveValue('Untitled');
}

export const openRunTab = (page: Page): Promise<void> => page.getByRole('tab', { name: 'Run', exact: true }).click();

export async function paste(page: Page, text: string): Promise<void> {
  await commandBar(page).evaluate((bar, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', pasted);
    bar.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, text);
  await idle(page);
}

export async function end(page: Page, text: string): Promise<void> {
  await rowOf(page, text).click();
  await idle(page);
  await inspector(page).getByRole('button', { name: 'End', exact: true }).click();
  await idle(page);
}

/** The map's pixels, once they have stopped moving. */
export async function pictureOf(page: Page): Promise<string> {
  await page.mouse.move(0, 0);
  await idle(page);
  return map(page).evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
}

/** A new plan, on the Run tab, with these lines typed in turn. */
export async function planWith(page: Page, files: Files, ...lines: string[]): Promise<void> {
  await newPlan(page, files);
  await openRunTab(page);
  for (const line of lines) await addCommand(page, line);
}

export async function fromRowMenu(page: Page, text: string, item: string): Promise<void> {
  await rowOf(page, text).click({ button: 'right' });
  await page.getByRole('menuitem', { name: item }).click();
  await idle(page);
}

export async function reword(page: Page, text: string, line: string): Promise<void> {
  await rowOf(page, text).press('F2');
  await commandBar(page).fill(line);
  await commandBar(page).press('Enter');
  await idle(page);
}
