import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { contentPolicy } from './scripts/content-policy.ts';
import { DIST, ROOT } from './scripts/paths.ts';

const PAGE = 'stepscope.html';

/** Builds the one page that the browser and the desktop app both show. */
export default defineConfig({
  root: join(ROOT, 'renderer'),
  plugins: [react(), viteSingleFile({ outputFileName: PAGE }), contentPolicy(PAGE)],
  // From file:// a worker starts only as an inline classic script.
  worker: { format: 'iife' },
  build: { outDir: DIST, emptyOutDir: false, modulePreload: false, reportCompressedSize: false },
});
