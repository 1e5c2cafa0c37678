import { defineConfig } from '@playwright/test';
import { DIST } from './scripts/paths';

const ofReleases = ['install*', 'packaged*'];

export default defineConfig({
  testDir: 'e2e/journeys',
  testMatch: '*.spec.ts',
  outputDir: process.env.STEPSCOPE_DIST ? `${DIST}/test-results` : 'test-results',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  // One that passes only the second time is listed as flaky.
  retries: process.env.CI ? 1 : 0,
  reporter: 'list',
  projects: [
    { name: 'electron', testIgnore: [...ofReleases, 'page-recovery*'] },
    // The page is the same bundle as the window, so it repeats the main journeys and those that lean on its host.
    {
      name: 'page',
      testIgnore: [...ofReleases, 'desktop*'],
      grep: /steps\.spec|scripts\.spec|page-recovery|advisor|imported/,
    },
    { name: 'packaged', testMatch: 'packaged*.spec.ts', timeout: 300_000 },
    { name: 'install', testMatch: 'install*.spec.ts', timeout: 400_000 },
  ],
});
