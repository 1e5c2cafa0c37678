import { mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { chromium } from '@playwright/test';
import { buildSync } from 'esbuild';
import { at, upTo } from '../../core/base/lists';
import { ROOT } from '../../scripts/paths';
import { findChromium, findElectron, hasDisplay } from '../../scripts/runtimes';
import { Desktop } from '../journeys/fixtures/desktop';
import type { Row } from './core-rows';
import { percentile95 } from './plans';

const [ZOOMS, FRAMES] = [8, 40];

/** Rows, or why they cannot be measured here. */
export async function frameRows(scratch: string): Promise<Row[] | string> {
  const executablePath = findChromium();
  if (!executablePath) return 'there is no Chromium';
  const outfile = join(scratch, 'frames.js');
  buildSync({ entryPoints: [join(ROOT, 'e2e/bench/frames.ts')], bundle: true, outfile });
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage();
    await page.addScriptTag({ path: outfile });
    const devTools = await page.context().newCDPSession(page);
    await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
    const scriptSoFar = async (): Promise<number> =>
      (await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ScriptDuration')?.value ??
      NaN;
    const rows: Row[] = [];
    for (const zoom of upTo(ZOOMS)) {
      for (const motion of ['pan', 'scrub']) {
        const times: number[] = [];
        let [pixels, before] = [0, await scriptSoFar()];
        for (const frame of upTo(FRAMES)) {
          pixels = await page.evaluate<number>(`paintFrame(${zoom}, '${motion}', ${frame})`);
          const after = await scriptSoFar();
          times.push((after - before) * 1000);
          before = after;
        }
        const work = `A frame of 10,000 nodes, ${Math.round(pixels)} px each: ${motion}`;
        rows.push({ work, measured: percentile95(times), unit: 'ms', target: { most: 8 } });
      }
    }
    return rows;
  } finally {
    await browser.close();
  }
}

export async function launchRows(scratch: string): Promise<Row[] | string> {
  if (!findElectron() || !hasDisplay()) return 'it needs Electron and a display';
  const seconds: number[] = [];
  for (const turn of upTo(3)) {
    const desktop = new Desktop(await mkdtemp(join(scratch, `launch-${turn}-`)), []);
    const start = performance.now();
    try {
      await desktop.launch({ keepSize: true });
      seconds.push((performance.now() - start) / 1000);
    } finally {
      await desktop.kill();
    }
  }
  const measured = at(
    seconds.sort((a, b) => a - b),
    1,
  );
  return [{ work: 'Launch to a usable window', measured, unit: 's', target: { most: 1.5 } }];
}
