import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, idle, test } from './fixtures';
import type { Desktop } from './fixtures/desktop';
import { addCommand, enterCommand, EXAMPLE, JOB, planIn } from './fixtures/planner';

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
      this.once('exit', () => (state.ended = true));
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
    return { makeRoom: () => void (fs.writeSync = writeSync) };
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
