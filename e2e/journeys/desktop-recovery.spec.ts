import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, idle, test } from './fixtures';
import type { Desktop } from './fixtures/desktop';
import { addCommand, choosePreset, enterCommand, EXAMPLE, JOB, planIn, slurmConfIn } from './fixtures/planner';

const read = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

/** Makes the worker that is next asked to simulate die, or never answer. */
const breakNextSimulation = ({ app }: Desktop, fault: 'die' | 'hang') =>
  app.evaluateHandle((_electron, how) => {
    const { prototype } = process.getBuiltinModule('node:worker_threads').Worker;
    const { postMessage } = prototype;
    const state = { hit: false, ended: false };
    prototype.postMessage = function (call) {
      if (call.method !== 'simulate') return postMessage.call(this, call);
      prototype.postMessage = postMessage;
      state.hit = true;
      this.once('exit', () => {
        state.ended = true;
      });
      if (how === 'die') void this.terminate();
    };
    return state;
  }, fault);

test('after kill -9 the edits come back, still tied to their untouched file', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  await desktop.launch({ args: [path] });
  await addCommand(desktop.page);
  await expect.poll(() => read(desktop.recoveryCopy)).toContain(JOB);
  await desktop.kill();
  expect(read(path)).toBe(EXAMPLE);

  // Twice, since recovering must not itself use the copy up.
  await desktop.launch();
  await desktop.kill();
  await desktop.launch();
  await expect.poll(() => desktop.title()).toBe('• plan.stepscope – Stepscope');
  await desktop.clickMenu('save');
  await expect.poll(() => read(path)).toContain(JOB);
  await expect.poll(() => existsSync(desktop.recoveryCopy)).toBe(false);
});

test('after a crash, opening the same plan stays on the recovered work', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  await desktop.launch({ args: [path] });
  await addCommand(desktop.page);
  await choosePreset(desktop.page, 'Frontier');
  await expect.poll(() => read(desktop.recoveryCopy)).toContain('mi250x');
  await desktop.kill();
  const draft = join(scratch, '.stepscope-0b0e7a52-6f0c-4d0a-9c53-2f1f0c9f6a11');
  writeFileSync(draft, 'half a plan');

  const { page } = await desktop.launch({ args: [path] });
  const asked = await desktop.answerMessages('Cancel');
  await expect(page.getByText('./my-own-program').first()).toBeVisible();
  await expect(page.getByRole('dialog')).toHaveCount(0);
  await expect.poll(() => existsSync(draft)).toBe(false);
  await desktop.clickMenu('undo');

  // Opening it once more offers the saved file, which Save makes the same as the window.
  await desktop.choose(path, () => desktop.clickMenu('open'));
  await page.getByRole('dialog').getByRole('button', { name: 'Save' }).click();
  await expect.poll(() => read(path)).toContain(JOB);
  expect(slurmConfIn(read(path))).toEqual(slurmConfIn(EXAMPLE));
  await idle(page);
  await addCommand(page, 'srun -n1 --overlap ./afterwards');
  await desktop.clickMenu('save');
  await expect.poll(() => read(path)).toContain('./afterwards');
  expect([read(path).includes(JOB), await asked()]).toEqual([true, []]);
});

test('a copy that cannot be read outlasts new work, and one from release 0.1.0 comes back', async ({ desktop }) => {
  const damaged = `{"name":"plan.stepscope","text":"${JOB}`;
  mkdirSync(desktop.profile);
  writeFileSync(desktop.recoveryCopy, damaged);
  await desktop.launch();
  await addCommand(desktop.page, 'srun -n1 --overlap ./afterwards');
  await expect.poll(() => read(desktop.recoveryCopy)).toContain('./afterwards');
  await desktop.page.getByRole('alert').getByRole('button', { name: 'Show' }).click();
  const [salvaged] = await desktop.saved(() => desktop.page.getByRole('button', { name: 'Save as…' }).click());
  expect(salvaged.text).toBe(damaged);
  await desktop.kill();

  const file = { path: salvaged.path, modified: statSync(salvaged.path).mtimeMs };
  writeFileSync(desktop.recoveryCopy, JSON.stringify({ name: salvaged.name, text: EXAMPLE, file }));
  await desktop.launch();
  await expect.poll(() => desktop.title()).toBe(`• ${salvaged.name} – Stepscope`);
  await desktop.clickMenu('save');
  await expect.poll(() => read(salvaged.path)).toContain('stepscope-plan');
});

test('a full disk is reported, spoils no file, and keeps the window open', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  const { page, app } = await desktop.launch({ args: [path] });
  const disk = await app.evaluateHandle(() => {
    const fs = process.getBuiltinModule('node:fs');
    const { writeSync } = fs;
    // As write(2) does: the first bytes fit, and the rest do not.
    fs.writeSync = (descriptor, bytes, offset) => {
      if (offset > 0) throw Object.assign(new Error(), { code: 'ENOSPC' });
      return writeSync(descriptor, bytes, 0, 10);
    };
    return {
      makeRoom: () => {
        fs.writeSync = writeSync;
      },
    };
  });
  await addCommand(page);
  await expect(page.getByText('No recovery copy can be kept: the disk is full')).toBeVisible();
  await desktop.answerMessages('Save');
  await desktop.close();
  await expect(page.getByText('plan.stepscope was not saved: the disk is full')).toBeVisible();
  expect([read(path), readdirSync(scratch).sort()]).toEqual([EXAMPLE, ['plan.stepscope', 'profile']]);

  await disk.evaluate(({ makeRoom }) => makeRoom());
  await desktop.clickMenu('save');
  await expect.poll(() => desktop.title()).toBe('plan.stepscope – Stepscope');
  expect(read(path)).toContain(JOB);
});

test('a worker that dies is replaced, with the plan intact', async ({ desktop }) => {
  const { page } = await desktop.launch();
  await breakNextSimulation(desktop, 'die');
  await addCommand(page);
  await expect(page.getByText('The calculation stopped unexpectedly')).toBeVisible();
  await addCommand(page, 'srun -n1 --overlap ./afterwards');
  await expect(page.getByText('./afterwards').first()).toBeVisible();
  expect((await desktop.saved(() => desktop.clickMenu('save')))[0].text).toContain(JOB);
});

test('a worker that runs away is ended, and edits are kept safe meanwhile', async ({ desktop }) => {
  const { page } = await desktop.launch();
  await page.clock.install();
  const worker = await breakNextSimulation(desktop, 'hang');
  await enterCommand(page);
  await expect.poll(() => read(desktop.recoveryCopy)).toContain(JOB);
  await expect.poll(() => worker.jsonValue()).toEqual({ hit: true, ended: false });
  await page.clock.fastForward(30_000);
  await expect(page.getByText('The calculation was stopped after 30 seconds')).toBeVisible();
  await expect.poll(() => worker.jsonValue()).toEqual({ hit: true, ended: true });
  await idle(page);
  await addCommand(page, 'srun -n1 --overlap ./afterwards');
  await expect(page.getByText('./afterwards').first()).toBeVisible();
});

test('a page that crashes comes back with its edits', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  const { app, page } = await desktop.launch({ args: [path] });
  await addCommand(page);
  await expect.poll(() => desktop.title()).toMatch(/^• /);
  // Playwright cannot follow a page through a crash, so the title tells when it is back.
  await app.evaluate(({ BrowserWindow }) => {
    const [window] = BrowserWindow.getAllWindows();
    window.setTitle('crashed');
    process.kill(window.webContents.getOSProcessId(), 'SIGKILL');
  });
  await expect.poll(() => desktop.title()).toBe('• plan.stepscope – Stepscope');
  await desktop.clickMenu('save');
  await expect.poll(() => read(path)).toContain(JOB);
});
