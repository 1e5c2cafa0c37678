import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build, Platform, type Configuration } from 'electron-builder';
import installers from '../electron-builder.config';
import { findElectron, findOnPath } from './runtimes';

const TARGETS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: installers.linux.target,
  darwin: installers.mac.target,
  win32: installers.win.target,
};

/** On Linux the Electron that is already here is packed, which needs no download. */
function localElectron(): Configuration {
  const electron = process.platform === 'linux' ? findElectron() : undefined;
  if (!electron) return {};
  const electronDist = dirname(electron);
  if (!electronDist.includes('node_modules')) {
    console.error(`Packing the Electron in ${electronDist}. For a release, run "npx install-electron" first.`);
  }
  return { electronDist, electronVersion: readFileSync(join(electronDist, 'version'), 'utf8').trim() };
}

const sevenZip = findOnPath('7zz');
if (sevenZip) process.env.ELECTRON_BUILDER_7ZIP_PATH ??= sevenZip;

const named = process.argv.slice(2);
const local = localElectron();
const built: string[] = [];
const failed: string[] = [];
// One at a time: some targets download their own tools, and the others should not fail with them.
for (const target of named.length > 0 ? named : (TARGETS[process.platform] ?? [])) {
  try {
    const config = { ...structuredClone(installers), ...local, beforeBuild: () => false };
    const files = await build({ targets: Platform.current().createTarget(target), config, publish: 'never' });
    built.push(`built      ${target}  ${files[0] ?? installers.directories.output}`);
  } catch (error) {
    failed.push(`NOT BUILT  ${target}  ${String(error).split('\n')[0]}`);
  }
}
console.log(`\n${[...built, ...failed].join('\n')}`);
// electron-builder sets an exit code of its own after any failure.
process.exit(built.length === 0 || (named.length > 0 && failed.length > 0) ? 1 : 0);
