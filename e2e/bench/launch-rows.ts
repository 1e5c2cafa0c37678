import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { at, upTo } from '../../core/base/lists';
import { DIST } from '../../scripts/paths';
import { findElectron, hasDisplay, ROOT_FLAGS } from '../../scripts/runtimes';
import { idle } from '../journeys/fixtures/driver';
import { median, type Row } from './core-rows';

const LAUNCHES = 5;
/** A debugger slows the start, so it attaches only after this long, and reads the page's own mark. */
const UNDISTURBED_MILLISECONDS = 4000;
const USABLE_AT = "performance.timeOrigin + performance.getEntriesByName('usable')[0].startTime";

async function launchSeconds(electron: string, profile: string): Promise<number> {
  const flags = [...ROOT_FLAGS, `--user-data-dir=${profile}`, '--remote-debugging-port=0'];
  const start = Date.now();
  const app = spawn(electron, [join(DIST, 'electron'), ...flags], { stdio: 'ignore' });
  const exited = once(app, 'exit');
  try {
    await setTimeout(UNDISTURBED_MILLISECONDS);
    const [port] = (await readFile(join(profile, 'DevToolsActivePort'), 'utf8')).split('\n');
    const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    const page = at(at(browser.contexts(), 0).pages(), 0);
    await page.getByRole('region', { name: 'Map', exact: true }).waitFor();
    await idle(page);
    return ((await page.evaluate<number>(USABLE_AT)) - start) / 1000;
  } finally {
    app.kill();
    await exited;
  }
}

export async function launchRows(scratch: string): Promise<Row[] | string> {
  const electron = findElectron();
  if (!electron || !hasDisplay()) return 'it needs Electron and a display';
  const seconds: number[] = [];
  for (const turn of upTo(LAUNCHES))
    seconds.push(await launchSeconds(electron, await mkdtemp(join(scratch, `launch-${turn}-`))));
  return [{ work: 'Launch to a usable window', measured: median(seconds), unit: 's', target: { most: 1.5 } }];
}
