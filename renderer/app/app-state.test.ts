import fc from 'fast-check';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { pictureAt } from '../state/pictures';
import { applyVariant, createService, timeAt } from '../../core/app';
import { fuzzSettings } from '../../core/syntax/testing/fuzz';
import { rowsOf } from '../features/history/rows';
import { shownPicture, shownTime } from '../state/derived';
import { showPlan } from '../state/plan-files';
import { positionAtTime } from '../state/playback';
import { getApp, positionOf, setApp } from '../state/store';
import { startSync } from '../state/sync';
import { disagreements } from '../testing/agreement';
import { ACTS, aimOf, anyAct, programOf, secondsFor } from './testing/user';

// The real service, reached as a worker is: later, and by copies.
vi.mock('../host', async () => {
  const core = (await import('../../core/app')).createService();
  const service = new Proxy({}, { get: (_, name) => async (request) => core[name](structuredClone(request)) });
  return { host: { service, setDocument() {}, noteEdit() {} } };
});

beforeAll(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  vi.stubGlobal('document', { documentElement: { dataset: {} } });
  vi.stubGlobal('requestAnimationFrame', () => 0);
  startSync();
});

afterAll(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

const afresh = createService();
const caughtUp = () => new Promise((resolve) => setImmediate(resolve));
const contents = ({ live, held }) => ({ held, live: live.values().map(({ work, phase }) => [work.key, phase]) });

function expectSameAsOpenedAfresh() {
  const state = getApp();
  const { plan } = afresh.readPlan({ text: afresh.writePlan({ plan: state.plan }) }).value;
  const simulation = afresh.simulate({ plan });
  const [time, position] = [shownTime(state), positionOf(state)];
  expect(state.played.plan).toBe(state.plan);
  // The playhead may stand between events of one time, and never before or after them.
  expect(timeAt(simulation, position)).toBeLessThanOrEqual(time);
  const isMidway = simulation.events[position]?.time === time;
  const expected = pictureAt(simulation, isMidway ? position : positionAtTime(simulation, time));
  expect(contents(shownPicture(state))).toEqual(contents(expected));
}

/** The list's lines, typed as they read and where they are indented, give the same jobs and steps. */
function expectListToSayWhatPlays() {
  const { plan, played } = getApp();
  const rows = rowsOf(plan, played).filter(({ isPart }) => !isPart);
  const isPlayed = ({ id }) =>
    !played.simulation.reports.get(id)?.diagnostics.some(({ code }) => code === 'no-such-job');
  const commands = rows.map(({ command }) =>
    isPlayed(command) ? { ...command, follows: undefined, jobs: undefined } : { ...command, text: 'sinfo' },
  );
  expect(afresh.simulate({ plan: { ...plan, commands } }).work).toEqual(played.simulation.work);
}

function expectEachThingWithItsOwn({ aimedAt }) {
  const { plan, played } = getApp();
  const { work, reports } = played.simulation;
  for (const { text, duration } of work.filter(({ kind }) => kind === 'step'))
    if (duration?.source === 'given') expect(duration.seconds).toBe(secondsFor(text));
  for (const { id, text = '' } of plan.commands) {
    const job = aimedAt.get(aimOf(id, text));
    const { typed, diagnostics } = reports.get(id) ?? {};
    if (job === undefined || diagnostics.length > 0) continue;
    const labels = work.filter(({ command }) => command === job).map(({ phases }) => phases[0].label?.split('_')[0]);
    expect(labels).toContain(/(\d+)[\d_]*$/.exec(typed.text)[1]);
  }
  const programs = ({ commands }) => commands.map(({ text = '' }) => programOf(text));
  for (const variant of plan.variants ?? []) {
    const { plan: forked, lost } = applyVariant(plan, variant);
    expect([programs(forked), lost]).toEqual([programs(plan), []]);
  }
}

const untouchedByForks = ({ cluster, commands }) => [
  /RealMemory=\d+/.exec(cluster.files['slurm.conf'])[0],
  commands.map(({ id, caption, script }) => [id, caption, script]),
];

const idsOf = ({ commands }) => commands.map(({ id }) => id);

const KEEP_THE_CLOCK = ['reword', 'rewriteScript', 'drag', 'move', 'remove', 'memory', 'caption', 'fork', 'adopt'];

it('shows, after whatever the user does, what the same plan shows when it is opened afresh', async () => {
  const start = { ...afresh.newPlan({ from: 'example' }), commands: [] };
  const property = fc.asyncProperty(fc.array(anyAct, { minLength: 1, maxLength: 40, size: 'max' }), async (acts) => {
    const intent = { programs: 0, aimedAt: new Map() };
    setApp({ notices: [] });
    showPlan(start);
    await caughtUp();
    for (const { name, a, b, hasty } of acts) {
      const before = getApp();
      await ACTS[name](intent, a, b);
      const added = idsOf(getApp().plan).filter((id) => name === 'type' && !idsOf(before.plan).includes(id));
      for (const id of added) expect(before.past.flatMap(idsOf)).not.toContain(id);
      if (hasty && name !== 'reload') continue;
      await caughtUp();
      vi.advanceTimersByTime(200);
      await caughtUp();
      const isScrubbed = before.played?.plan === before.plan && (before.playhead !== null || before.clock !== null);
      // Until the user moves it, the playhead follows the answer to an open script.
      const followsAnswer = before.script !== null && !before.scrubbed;
      if (isScrubbed && !followsAnswer && KEEP_THE_CLOCK.includes(name))
        expect(shownTime(getApp())).toBe(shownTime(before));
      if (name === 'adopt') expect(untouchedByForks(getApp().plan)).toEqual(untouchedByForks(before.plan));
      if (name === 'noticeUndo' && getApp().future === before.future)
        expect(getApp().plan.commands.length).toBeGreaterThanOrEqual(before.plan.commands.length);
      expectSameAsOpenedAfresh();
      expectListToSayWhatPlays();
      expect(disagreements(getApp().plan, afresh, positionOf(getApp()), getApp().played.simulation)).toEqual([]);
      expectEachThingWithItsOwn(intent);
    }
  });
  await fc.assert(property, fuzzSettings(1302, 60));
});
