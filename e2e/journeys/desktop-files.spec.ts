import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { DIST } from '../../scripts/paths';
import { findElectron } from '../../scripts/runtimes';
import { expect, idle, test } from './fixtures';
import { drop } from './fixtures/driver';
import { addCommand, EXAMPLE, JOB, planIn } from './fixtures/planner';

const read = (path: string) => readFileSync(path, 'utf8');

test('a plan is saved from the menu, and is among the recent files next time', async ({ desktop }) => {
  await desktop.launch();
  await expect(desktop.page.getByRole('button', { name: 'File', exact: true })).toHaveCount(0);
  await addCommand(desktop.page);
  await expect.poll(() => desktop.title()).toMatch(/^• /);
  const [saved] = await desktop.saved(() => desktop.clickMenu('save'));
  expect(saved.text).toContain(JOB);
  await expect.poll(() => desktop.title()).toBe(`${saved.name} – Stepscope`);
  await desktop.close();
  await desktop.exited();

  await desktop.launch();
  expect(await desktop.title()).not.toContain(saved.name);
  await desktop.app.evaluate(({ Menu }) =>
    Menu.getApplicationMenu().getMenuItemById('recent').submenu.items[0].click(),
  );
  await expect.poll(() => desktop.title()).toBe(`${saved.name} – Stepscope`);
});

test('closing with unsaved changes asks: Cancel stays, Save saves and closes', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  await desktop.launch({ args: [path] });
  await addCommand(desktop.page);
  await expect.poll(() => desktop.title()).toMatch(/^• /);
  const asked = await desktop.answerMessages('Cancel');
  await desktop.close();
  await expect.poll(asked).toEqual(['Save the changes to plan.stepscope?']);
  expect(read(path)).toBe(EXAMPLE);

  await desktop.answerMessages('Save');
  await desktop.close();
  await desktop.exited();
  expect(read(path)).toContain(JOB);
  expect(existsSync(desktop.recoveryCopy)).toBe(false);
});

test('changes that were given up on closing do not come back', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  await desktop.launch({ args: [path] });
  await addCommand(desktop.page);
  await expect.poll(() => existsSync(desktop.recoveryCopy)).toBe(true);
  await desktop.answerMessages('Don’t save');
  await desktop.close();
  await desktop.exited();
  expect([read(path), existsSync(desktop.recoveryCopy)]).toEqual([EXAMPLE, false]);
});

test('a plan that another program changed is replaced only on request', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  await desktop.launch({ args: [path] });
  await addCommand(desktop.page);
  writeFileSync(path, 'theirs');
  const asked = await desktop.answerMessages('Cancel');
  await desktop.clickMenu('save');
  await expect.poll(asked).toEqual(['plan.stepscope has changed since you opened it.']);
  expect(read(path)).toBe('theirs');
  await desktop.answerMessages('Replace');
  await desktop.clickMenu('save');
  await expect.poll(() => read(path)).toContain(JOB);
});

for (const [kind, text, message] of [
  ['damaged', EXAMPLE.slice(0, 500), /cut short/],
  ['newer', EXAMPLE.replace('"version": 1', '"version": 99'), /newer Stepscope/],
] as const) {
  test(`a ${kind} plan gets a message, and saving leaves it alone`, async ({ desktop, scratch }) => {
    const path = planIn(scratch, text);
    await desktop.launch({ args: [path] });
    await expect(desktop.page.getByText(message)).toBeVisible();
    await addCommand(desktop.page);
    await desktop.saved(() => desktop.clickMenu('save'));
    expect(read(path)).toBe(text);
  });
}

test('a second start hands its plan to the open window', async ({ desktop, scratch }) => {
  await desktop.launch();
  planIn(scratch);
  const args = [join(DIST, 'electron'), ...desktop.arguments, 'plan.stepscope'];
  await promisify(execFile)(findElectron(), args, { cwd: scratch });
  await expect.poll(() => desktop.title()).toBe('plan.stepscope – Stepscope');
});

test('a dropped plan opens, and is saved where it came from', async ({ desktop, scratch }) => {
  const path = planIn(scratch);
  const { page } = await desktop.launch();
  await drop(page, path);
  await expect.poll(() => desktop.title()).toBe('plan.stepscope – Stepscope');
  await idle(page);
  await addCommand(page);
  await page.keyboard.press('ControlOrMeta+s');
  await expect.poll(() => read(path)).toContain(JOB);
  expect(readdirSync(scratch).sort()).toEqual(['plan.stepscope', 'profile']);
});

test('an export does not follow a link out of the chosen folder', async ({ desktop, scratch }) => {
  const [chosen, elsewhere] = [join(scratch, 'chosen'), join(scratch, 'elsewhere')];
  for (const folder of [chosen, elsewhere]) mkdirSync(folder);
  symlinkSync(elsewhere, join(chosen, 'conf.d'), 'junction');
  const { page } = await desktop.launch();
  const files = ['slurm.conf', 'conf.d/nodes.conf'].map((name) => ({ name, data: 'text' }));
  await desktop.choose(chosen, async () => {
    const reply = await page.evaluate((files) => window.stepscope.request('exportFiles', { files }), files);
    expect(reply).toEqual({ error: expect.stringContaining('a link takes conf.d/nodes.conf out of this folder') });
  });
  expect([readdirSync(chosen), readdirSync(elsewhere)]).toEqual([['conf.d'], []]);
});

test('in a text field, Undo is the field’s, from the keys and from the menu', async ({ desktop }) => {
  const { page } = await desktop.launch();
  await addCommand(page);
  const title = page.getByRole('textbox', { name: 'Plan title' });
  const before = await title.inputValue();
  for (const undo of [() => page.keyboard.press('ControlOrMeta+z'), () => desktop.clickMenu('undo')]) {
    await title.pressSequentially('mine');
    await undo();
    await expect(title).toHaveValue(before);
  }
  await expect(page.getByText('./my-own-program').first()).toBeVisible();
});

test('the window keeps its size and place, and returns from a screen that is gone', async ({ desktop }) => {
  const bounds = () => desktop.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
  await desktop.launch({ keepSize: true });
  const wanted = { x: 40, y: 60, width: 1000, height: 640 };
  await desktop.app.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setBounds(to), wanted);
  await expect.poll(bounds).toEqual(wanted);
  await desktop.close();
  await desktop.exited();
  await desktop.launch({ keepSize: true });
  expect(await bounds()).toEqual(wanted);
  await desktop.kill();

  const window = { ...wanted, x: -30_000, maximized: false };
  writeFileSync(join(desktop.profile, 'preferences.json'), JSON.stringify({ window }));
  await desktop.launch({ keepSize: true });
  const leftEdge = await desktop.app.evaluate(({ screen }) =>
    Math.min(...screen.getAllDisplays().map(({ workArea }) => workArea.x)),
  );
  expect(await bounds()).toMatchObject({ x: leftEdge, width: wanted.width });
});
