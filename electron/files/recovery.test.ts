import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { modifiedAt, Places } from './places';
import { createRecovery } from './recovery';

let profile: string;
beforeEach(() => {
  profile = fs.mkdtempSync(join(tmpdir(), 'stepscope-profile-'));
});
afterEach(() => fs.rmSync(profile, { recursive: true }));

function startApp() {
  const places = new Places();
  const recovery = createRecovery(profile, places, (message) => expect.fail(message));
  function keep(text: string | null, path?: string) {
    const place = path ? places.grant(path) : { name: '', handle: null };
    recovery.keep(place, text === null ? null : { title: 'Plan', text, lineage: text, lesson: null, takenFrom: null });
    recovery.flush();
  }
  return { places, recovery, keep };
}

test('of two apps that share a profile, neither overwrites or clears the other’s work', () => {
  const [one, other] = [startApp(), startApp()];
  other.keep('saved in the end');
  other.keep(null);
  one.keep('mine');
  other.keep(null);
  other.keep('theirs');
  const { recovery } = startApp();
  recovery.recover(undefined);
  expect(
    recovery
      .list()
      .map(({ id }) => recovery.read(id).text)
      .sort(),
  ).toEqual(['mine', 'theirs']);
});

test('the work on the file that is opened comes before newer work', () => {
  const path = join(profile, 'plan.stepscope');
  startApp().keep('on the file', path);
  startApp().keep('newer');
  expect(startApp().recovery.recover(path)).toMatchObject({ name: 'plan.stepscope', text: 'on the file' });
});

test.each([
  ['edited', true],
  ['another program’s', false],
])('a file that came to hold "%s" before a crash counts as unchanged: %s', (text, isUnchanged) => {
  const path = join(profile, 'plan.stepscope');
  fs.writeFileSync(path, 'opened');
  fs.utimesSync(path, 1, 1);
  startApp().keep('edited', path);
  fs.writeFileSync(path, text);
  const { places, recovery } = startApp();
  expect(places.find(recovery.recover(path)).modified === modifiedAt(path)).toBe(isUnchanged);
});
