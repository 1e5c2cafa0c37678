import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import AxeBuilder from '@axe-core/playwright';
import { test as base, chromium, expect, type Browser, type Page } from '@playwright/test';
import { findChromium, OFFLINE_FLAGS } from '../../scripts/runtimes';
import { openInBrowser } from './fixtures/browser';
import { Desktop } from './fixtures/desktop';
import { idle, type Driver } from './fixtures/driver';

export { expect, idle };

export interface Files extends Pick<Driver, 'fromMenu' | 'choose' | 'saved'> {
  /** Writes files, by relative path, into a new folder, and gives that folder. */
  folder(contents: Record<string, string | Uint8Array>): Promise<string>;
}

interface Fixtures {
  scratch: string;
  /** What pages threw or logged as errors. A journey fails unless it ends empty. */
  pageErrors: string[];
  /** The Electron app, not yet launched. */
  desktop: Desktop;
  driver: Driver;
  files: Files;
}

/** `page` is the app, ready and 1280×720: in Electron or as the HTML file, by project. */
export const test = base.extend<Fixtures, { chromiumOnce: () => Promise<Browser> }>({
  chromiumOnce: [
    async ({ headless }, use) => {
      let launched: Promise<Browser> | undefined;
      const options = { executablePath: findChromium(), headless, args: OFFLINE_FLAGS };
      await use(() => {
        launched ??= chromium.launch(options);
        return launched;
      });
      await (await launched)?.close();
    },
    { scope: 'worker' },
  ],
  scratch: async ({ browserName }, use) => {
    const folder = await mkdtemp(join(tmpdir(), `stepscope-${browserName}-`));
    await use(folder);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  },
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  pageErrors: async ({}, use) => {
    const errors: string[] = [];
    await use(errors);
    expect(errors, 'errors on the page').toEqual([]);
  },
  desktop: async ({ scratch, pageErrors }, use) => {
    const desktop = new Desktop(scratch, pageErrors);
    await use(desktop);
    await desktop.kill();
  },
  driver: async ({ desktop, chromiumOnce, pageErrors }, use, testInfo) => {
    const inBrowser = testInfo.project.name === 'page';
    const driver = inBrowser ? await openInBrowser(await chromiumOnce(), pageErrors) : await desktop.launch();
    await use(driver);
    if (testInfo.status !== testInfo.expectedStatus) {
      await driver.page.screenshot({ path: testInfo.outputPath('failure.png'), timeout: 5000 }).catch(() => undefined);
    }
    if (inBrowser) await driver.page.context().close();
  },
  page: async ({ driver }, use) => use(driver.page),
  files: async ({ driver, scratch }, use) =>
    use({
      fromMenu: (label) => driver.fromMenu(label),
      choose: (paths, action) => driver.choose(paths, action),
      saved: (action, count) => driver.saved(action, count),
      async folder(contents) {
        const folder = await mkdtemp(join(scratch, 'files-'));
        for (const [name, data] of Object.entries(contents)) {
          await mkdir(dirname(join(folder, name)), { recursive: true });
          await writeFile(join(folder, name), data);
        }
        return folder;
      },
    }),
});

/** Fails on any fault that axe calls serious or critical. */
export async function expectAccessible(page: Page): Promise<void> {
  // Axe's usual mode opens a second page, which Electron does not allow.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
}
