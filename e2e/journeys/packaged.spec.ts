import { execFileSync } from 'node:child_process';
import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { flipFuses, FuseV1Options, FuseVersion, getCurrentFuseWire } from '@electron/fuses';
import { ROOT } from '../../scripts/paths';
import { expect, test } from './fixtures';
import { addCommand, JOB, planIn } from './fixtures/planner';

test('the Linux release has its fuses set, and works outside the checkout', async ({ desktop, scratch }) => {
  const [release, installed] = [join(scratch, 'release'), join(scratch, 'installed')];
  execFileSync('npx', ['tsx', 'scripts/package.ts', 'tar.gz'], {
    cwd: ROOT,
    env: { ...process.env, STEPSCOPE_RELEASE: release, ELECTRON_BUILDER_COMPRESSION_LEVEL: '1' },
  });
  const [archive] = (await readdir(release)).filter((name) => name.endsWith('.tar.gz'));
  await mkdir(installed);
  execFileSync('tar', ['-xf', join(release, archive), '-C', installed, '--strip-components=1']);
  const executable = join(installed, 'stepscope-desktop');

  const wire = await getCurrentFuseWire(executable);
  const [OFF, ON] = [...'01'].map((digit) => digit.charCodeAt(0));
  expect(wire).toMatchObject({
    [FuseV1Options.RunAsNode]: OFF,
    [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: OFF,
    [FuseV1Options.EnableNodeCliInspectArguments]: OFF,
    [FuseV1Options.GrantFileProtocolExtraPrivileges]: OFF,
    [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: ON,
    [FuseV1Options.OnlyLoadAppFromAsar]: ON,
  });

  // Playwright attaches through the inspector, so this copy gets that one fuse back.
  await flipFuses(executable, { version: FuseVersion.V1, [FuseV1Options.EnableNodeCliInspectArguments]: true });
  planIn(scratch);
  await desktop.launch({ executable, args: ['plan.stepscope'] });
  expect(await desktop.app.evaluate(({ app }) => [app.isPackaged, app.getAppPath()])).toEqual([
    true,
    join(installed, 'resources/app.asar'),
  ]);
  await expect.poll(() => desktop.title()).toBe('plan.stepscope – Stepscope');
  await addCommand(desktop.page);
  await desktop.page.keyboard.press('ControlOrMeta+s');
  await expect.poll(() => readFile(join(scratch, 'plan.stepscope'), 'utf8')).toContain(JOB);
});
