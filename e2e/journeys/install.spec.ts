import { execSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DIST, ROOT } from '../../scripts/paths';
import { expect, test } from './fixtures';

// As in a user's own shell: without what `npm test` and this checkout have set.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle|config_local)|STEPSCOPE_)/.test(name)),
);
const shell = (command: string, cwd: string) => execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

const USES_THE_LIBRARY = `
import { createService, type Plan } from 'stepscope';
const service = createService();
const plan: Plan = service.newPlan({ from: 'example' });
// @ts-expect-error The types are real, so a wrong request is refused.
void (() => service.newPlan({ from: 'elsewhere' }));
console.log(service.writePlan({ plan }));
`;

/** Packs the build that is there: building again would change it under the other journeys. */
function pack(scratch: string): string {
  const folder = join(scratch, 'source');
  cpSync(DIST, join(folder, 'dist'), { recursive: true, filter: (path) => !path.includes('test-results') });
  const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
  return join(folder, shell('npm pack --silent', folder).trim());
}

const SOURCES = { 'a tarball': pack, 'a git URL': () => `git+${pathToFileURL(ROOT).href}` };

for (const [name, source] of Object.entries(SOURCES)) {
  test(`installed from ${name}, the command and the typed library work without Electron`, async ({ scratch }) => {
    test.skip(name === 'a git URL' && !process.env.CI && !existsSync(join(ROOT, '.git')), 'this is not a git clone');
    const project = join(scratch, 'project');
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{ "private": true }');
    shell(`npm install --prefer-offline --no-audit --no-fund "${source(scratch)}"`, project);
    expect(shell('npm ls --all --parseable', project)).not.toMatch(/node_modules.electron/);

    writeFileSync(join(project, 'use.mts'), USES_THE_LIBRARY);
    const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
    const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', 'use.mts'];
    const compiled = spawnSync(process.execPath, [tsc, ...options], { cwd: project, encoding: 'utf8' });
    expect([compiled.stdout, compiled.status]).toEqual(['', 0]);
    writeFileSync(join(project, 'example.stepscope'), shell('node use.mjs', project));
    expect(shell('npx --no stepscope run example.stepscope', project)).toContain('gpu1');

    const command = join(project, 'node_modules/stepscope/dist/stepscope.cjs');
    const server = spawn(process.execPath, [command, 'serve', '--port', '0'], { cwd: project });
    try {
      const [said] = await once(server.stdout, 'data');
      const [address] = /http:\/\/127\.0\.0\.1:\d+\//.exec(String(said)) ?? [];
      expect(await (await fetch(address)).text()).toContain('<div id="root">');
    } finally {
      server.kill();
    }
  });
}
