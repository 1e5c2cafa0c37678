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
  reporter: 'list',
  projects: [
    { name: 'electron', testIgnore: [...ofReleases, 'page-recovery*'] },
    { name: 'page', testIgnore: [...ofReleases, 'desktop*'] },
    { name: 'packaged', testMatch: 'packaged*.spec.ts', timeout: 300_000 },
    { name: 'install', testMatch: 'install*.spec.ts', timeout: 400_000 },
  ],
});
