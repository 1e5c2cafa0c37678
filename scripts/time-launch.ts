import { mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { _electron } from '@playwright/test';
import { DIST } from './paths';
import { findElectron, ROOT_FLAGS } from './runtimes';

const LAUNCHES = 5;

/** From starting the process until the example is simulated and painted, with a new profile. */
async function timeLaunch(): Promise<number> {
  const profile = mkdtempSync(join(tmpdir(), 'stepscope-launch-'));
  const args = [join(DIST, 'electron'), ...ROOT_FLAGS, `--user-data-dir=${profile}`];
  const began = performance.now();
  const app = await _electron.launch({ executablePath: findElectron(), args });
  const page = await app.firstWindow();
  await page.waitForFunction(() => document.documentElement.dataset.idle === 'true');
  const elapsed = Math.round(performance.now() - began);
  await app.close();
  rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  return elapsed;
}

const times: number[] = [];
while (times.length < LAUNCHES) times.push(await timeLaunch());
times.sort((a, b) => a - b);
console.log(`median ${times[LAUNCHES >> 1]} ms of ${times.join(', ')}; load average ${loadavg()[0]?.toFixed(1)}`);
