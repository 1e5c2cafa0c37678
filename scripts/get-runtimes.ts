import { existsSync } from 'node:fs';
import { chromium } from '@playwright/test';
import { fail, succeed, type Result } from '../core/base/result';
import { run } from './processes';
import { findChromium, findElectron, findOnPath, TEST_ELECTRON_FOLDER } from './runtimes';

const DOWNLOAD = { stdio: 'ignore', timeout: 300_000 } as const;

/** The path of an Electron that starts here, or why there is none. */
export function getElectron(purpose: 'use' | 'tests'): Result<string, string> {
  if (!findElectron()) {
    console.error('Downloading Electron…');
    run([process.execPath, 'node_modules/electron/install.js'], DOWNLOAD);
  }
  if (!findElectron() && purpose === 'tests' && findOnPath('micromamba')) {
    run(['bash', 'scripts/get-test-electron.sh', TEST_ELECTRON_FOLDER]);
  }
  const electron = findElectron();
  if (!electron) return fail('Electron could not be downloaded ("npx install-electron" shows why)');
  const starts = run([electron, '--version'], { stdio: 'ignore', env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' } });
  return starts ? succeed(electron) : fail(`Electron does not start here (running ${electron} shows why)`);
}

export function getChromium(): Result<string, string> {
  const find = (): string | undefined => findChromium() ?? [chromium.executablePath()].find(existsSync);
  if (!find()) {
    console.error('Downloading Chromium…');
    run([process.execPath, 'node_modules/@playwright/test/cli.js', 'install', 'chromium'], DOWNLOAD);
  }
  const found = find();
  return found ? succeed(found) : fail('there is no Chromium, Chrome or Edge (install one, or set STEPSCOPE_CHROMIUM)');
}
