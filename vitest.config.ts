import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{core,cli,electron,renderer,scripts,e2e}/**/*.test.{ts,tsx}'],
    testTimeout: 60_000,
    isolate: false,
    // By default one core is left free, which on a small machine is half of them.
    maxWorkers: '100%',
  },
});
