import { getChromium, getElectron } from './get-runtimes';
import { npmRun, run } from './processes';
import { findOnPath, hasDisplay } from './runtimes';

interface Check {
  readonly name: string;
  readonly run: () => boolean;
  /** Why this machine cannot run it. */
  readonly obstacle?: string;
}

const onScreen = findOnPath('xvfb-run') ? ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1920x1080x24'] : [];
const electron = getElectron('tests');
const chromium = getChromium();
const noScreen = hasDisplay() || onScreen.length > 0 ? undefined : 'there is no display (install xvfb)';
const noWindow = electron.ok ? noScreen : electron.problem;

const journeys = (project: string) => (): boolean =>
  run(
    [
      ...onScreen,
      process.execPath,
      'node_modules/@playwright/test/cli.js',
      'test',
      '--project',
      project,
      '--workers=2',
      `--output=test-results/${project}`,
    ],
    { env: { ...process.env, STEPSCOPE_CHROMIUM: chromium.ok ? chromium.value : undefined } },
  );

const CHECKS: readonly Check[] = [
  { name: 'build', run: () => npmRun('build') },
  { name: 'types', run: () => npmRun('types') },
  { name: 'lint', run: () => npmRun('lint') },
  { name: 'import rules', run: () => npmRun('imports') },
  { name: 'unit tests and recorded cases', run: () => npmRun('test:unit') },
  { name: 'journeys in Electron', run: journeys('electron'), obstacle: noWindow },
  { name: 'journeys on the page', run: journeys('page'), obstacle: chromium.ok ? undefined : chromium.problem },
  {
    name: 'the packaged app',
    run: journeys('packaged'),
    obstacle: process.platform === 'linux' ? noWindow : 'its journey is written for Linux',
  },
  { name: 'the npm package', run: journeys('install') },
];

function perform({ name, run: check, obstacle }: Check): string {
  if (obstacle) return `${process.env.CI ? 'FAILED ' : 'SKIPPED'}  ${name}: ${obstacle}`;
  console.log(`\n── ${name}`);
  const began = Date.now();
  return `${check() ? 'passed ' : 'FAILED '}  ${name} (${Math.round((Date.now() - began) / 1000)} s)`;
}

const outcomes = CHECKS.map(perform);
console.log(`\n${outcomes.join('\n')}`);
process.exitCode = outcomes.some((outcome) => outcome.startsWith('FAILED')) ? 1 : 0;
