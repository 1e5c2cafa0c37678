import type { Browser, Page } from '@playwright/test';
import * as z from 'zod';

const traceSchema = z.object({
  traceEvents: z.array(
    z.object({
      name: z.string(),
      pid: z.number(),
      tid: z.number(),
      ts: z.number(),
      dur: z.number().default(0),
      tdur: z.number().optional(),
    }),
  ),
});

/** Whatever runs the page's code: listeners, timers, frame callbacks, and the promises that they settle. */
const SCRIPT = new Set(['FunctionCall', 'RunMicrotasks']);
const END_OF_FRAME = 'Commit';

/** The milliseconds of script on the page's main thread in each frame that is shown while `action` runs. */
export async function frameTimes(browser: Browser, page: Page, action: () => Promise<void>): Promise<number[]> {
  await browser.startTracing(page, {
    categories: ['devtools.timeline', 'disabled-by-default-devtools.timeline', 'v8.execute'],
  });
  await action();
  const { traceEvents } = traceSchema.parse(JSON.parse((await browser.stopTracing()).toString()));
  const main = traceEvents.find(({ name }) => name === 'FireAnimationFrame');
  if (!main) throw new Error('The page painted no frame.');
  const own = traceEvents.filter(({ pid, tid }) => pid === main.pid && tid === main.tid);
  const frames: number[] = [];
  let [microseconds, counted] = [0, 0];
  for (const { name, ts, dur, tdur = dur } of own.sort((a, b) => a.ts - b.ts || b.dur - a.dur)) {
    if (name === END_OF_FRAME) {
      if (microseconds > 0) frames.push(microseconds / 1000);
      microseconds = 0;
    } else if (SCRIPT.has(name) && ts >= counted) {
      microseconds += Math.min(dur, tdur);
      counted = ts + dur;
    }
  }
  return frames;
}
