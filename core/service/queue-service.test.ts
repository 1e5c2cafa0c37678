import fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupBy } from '../base/lists';
import { Pictures } from '../picture/picture';
import { createService } from './service';
import { busyPlans, queuePlan, TWO_TIERS } from './testing/queue-plans';

const service = createService();

const atRest = (plan, more = {}) => service.queue({ plan, position: service.simulate({ plan }).restPosition, ...more });

const brief = ({ blocks }) => blocks.map(({ label, kind, start, end }) => [label, kind, start, end]);

const ONE_NODE = ['NodeName=n1 Sockets=1 CoresPerSocket=8 RealMemory=8000', 'PartitionName=all Nodes=ALL Default=YES'];
const GAP = ['sbatch -t600 -n4 a.sh', 'sbatch -t600 -n8 b.sh', 'sbatch -t10 -n2 c.sh'];

test('a short job is drawn in the gap that it will take, and then runs in that very place', () => {
  const plan = queuePlan(ONE_NODE, GAP);
  const before = atRest(plan);
  expect(brief(before)).toEqual([
    ['1', 'running', 0, 36_000],
    ['2', 'reserved', 36_000, 72_000],
    ['3', 'starting', 30, 630],
  ]);
  expect(before.waiting.map(({ label, reason, start }) => [label, reason, start])).toEqual([
    ['2', 'Resources', 36_000],
    ['3', 'Priority', 30],
  ]);
  const running = service.queue({ plan, position: 4 }).blocks.find(({ label }) => label === '3');
  expect(running).toMatchObject({ kind: 'running', isBackfilled: true, strips: [{ node: 0, from: 0.5, to: 0.75 }] });
  expect(before.blocks[2].strips).toEqual(running.strips);
});

test('a command is tried without a trace, and the clock moves the next pass on', () => {
  const plan = queuePlan(ONE_NODE, GAP.slice(0, 2));
  const command = { kind: 'run', id: 'draft', text: 'sbatch -t601 -n2 c.sh' };
  expect(brief(atRest(plan, { command })).at(-1)).toEqual(['3', 'reserved', 72_000, 108_060]);
  const later = atRest(plan, { time: 100 });
  expect([later.waiting.length, later.windowEnd]).toEqual([1, 120 + 86_400]);
});

test('it says why nothing is planned', () => {
  const builtin = atRest(queuePlan(['SchedulerType=sched/builtin', ...ONE_NODE], GAP));
  expect(brief(builtin)).toEqual([['1', 'running', 0, 36_000]]);
  expect(builtin.notes.join()).toContain('sched/builtin');
  const short = atRest(
    queuePlan(['SchedulerParameters=bf_max_job_user=1', ...ONE_NODE], ['sbatch -n4 a.sh', ...GAP.slice(1)]),
  );
  expect(short.blocks[1].kind).toBe('expected');
  expect(short.waiting[1]).toMatchObject({ start: null, unplanned: 'past bf_max_job_user' });
  expect(short.notes).toContain('No time limit counts as a year.');
});

test('a victim has its grace time, and is then shown as requeued by its preemptor', () => {
  const lines = ['sbatch -t600 -N4 --exclusive a.sh', [60, 'sbatch -p high -t5 --exclusive b.sh']];
  const plan = queuePlan(TWO_TIERS, lines);
  expect(atRest(plan).blocks[0]).toMatchObject({ graceFrom: 60, end: 360, preemptor: '2', isOver: false });
  expect(atRest(plan).waiting[0].start).toBe(360);
  const position = service.simulate({ plan }).events.findIndex(({ time }) => time >= 360) + 1;
  expect(service.queue({ plan, position }).blocks[0]).toMatchObject({ ending: 'requeued', preemptor: '2', end: 360 });
});

test('a preemptor is drawn after its victim, on the node that it goes on to get', () => {
  const lines = [
    'sbatch -t600 -N3 --exclusive a.sh',
    'sbatch -t600 --exclusive b.sh',
    [60, 'sbatch -p high -t5 --exclusive c.sh'],
  ];
  const plan = queuePlan(TWO_TIERS, lines);
  const { nodes } = service.simulate({ plan }).work[2].phases.find(({ state }) => state === 'running');
  expect(atRest(plan).blocks.at(-1)).toMatchObject({ label: '3', start: 360, strips: [{ node: nodes[0].node }] });
});

test('a daily reservation is there for each day, and a held job comes last', () => {
  const daily =
    'scontrol create reservation Reservation=nightly StartTime=01:00 Duration=60 Nodes=n1 Users=root Flags=DAILY';
  const { reservations, waiting } = atRest(queuePlan(ONE_NODE, [daily, 'sbatch -H a.sh', 'sbatch -t120 b.sh']));
  expect(reservations.map(({ start }) => start)).toEqual([3600, 90_000]);
  expect(waiting.map(({ label }) => label)).toEqual(['2', '1']);
});

test('going on from the last world gives what playing afresh does, and agrees with the map', () => {
  fc.assert(
    fc.property(busyPlans, fc.integer({ min: 1, max: 3 }), (plan, stride) => {
      const simulation = service.simulate({ plan });
      const pictures = new Pictures(simulation);
      const onward = createService();
      for (let position = 0; position <= simulation.events.length; position += stride) {
        const view = onward.queue({ plan, position });
        expect(view).toEqual(service.queue({ plan: { ...plan }, position }));
        for (const { key, start } of view.waiting.slice(0, 2))
          expect(start).toBe(onward.inspect({ plan, key, position }).account.standing?.expected?.start ?? null);
        const held = view.blocks.filter(({ isOver, kind }) => !isOver && (kind === 'running' || kind === 'suspended'));
        const drawn = [
          ...held.map(({ key, kind, strips }) => [key, kind, ...new Set(strips.map(({ node }) => node))].join()),
          ...view.waiting.map(({ key }) => `${key},pending`),
        ];
        const jobs = pictures
          .at(position)
          .live.values()
          .filter(({ work }) => work.kind === 'job');
        const onMap = jobs.map(({ work, phase }) =>
          [work.key, phase.state, ...phase.nodes.map(({ node }) => node)].join(),
        );
        expect(drawn.sort()).toEqual(onMap.sort());
        for (const strips of groupBy(
          held.flatMap((block) => block.strips),
          ({ node }) => node,
        ).values()) {
          strips.sort((a, b) => a.from - b.from);
          expect(strips.filter(({ from }, place) => from < (strips[place - 1]?.to ?? 0))).toEqual([]);
        }
      }
    }),
    { seed: 16, numRuns: 6 },
  );
});
