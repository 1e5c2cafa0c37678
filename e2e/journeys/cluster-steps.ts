import type { Locator, Page } from '@playwright/test';
import { expect, idle } from './fixtures';

export async function openClusterTab(page: Page): Promise<void> {
  await page.getByRole('tab', { name: 'Cluster', exact: true }).click();
  await expect(page.getByRole('toolbar', { name: 'Palette' })).toBeVisible();
}

export async function setNumber(page: Page, name: string, value: number): Promise<void> {
  const field = page.getByRole('spinbutton', { name, exact: true });
  await field.fill(String(value));
  await field.press('Enter');
  await expect(field).toHaveAttribute('aria-valuenow', String(value));
  await idle(page);
}

export const region = (page: Page, name: string): Locator => page.getByRole('group', { name, exact: true });

export const gpusIn = (scope: Page | Locator): Locator => scope.getByRole('button', { name: /^GPU \d/ });

export const tool = (page: Page, name: string): Locator =>
  page.getByRole('toolbar', { name: 'Palette' }).getByRole('button', { name, exact: true });

/**
 * On a new plan, draws `nodes` nodes (node1…) of 2 sockets of 8 single-threaded cores, with 64 GiB and two GPUs dragged
 * onto each socket. It stays on the Cluster tab.
 */
export async function drawGpuNode(page: Page, nodes = 1): Promise<void> {
  await openClusterTab(page);
  await setNumber(page, 'Nodes', nodes);
  await setNumber(page, 'Sockets', 2);
  for (const [drawn, socket] of [0, 0, 1, 1].entries()) {
    await tool(page, 'GPU').dragTo(region(page, `Socket ${socket}`));
    await expect(gpusIn(page)).toHaveCount(drawn + 1);
  }
  await idle(page);
}
