import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { RecordedClock } from '../../../service/replay/recorded-clock';
import { runBackfill } from '../../../simulate/jobs/scheduling';
import { playCommand, runClock } from '../../../simulate/play';
import { World } from '../../../simulate/world';
import { loadCluster } from '../../../site/load/load-cluster';
import * as scattered from '../../topology/block/scattered';
import { Futures } from '../will-run/futures';
import { Lookout } from './lookout';
import { NodeSpace } from './node-space';
import { SearchMemo } from './search-memo';

const BLOCKS = 'BlockName=a Nodes=g[1-2]\nBlockName=b Nodes=g[3-4]\nBlockName=c Nodes=c[1-3]\nBlockSizes=2,4';

const site = (settings: string, release?: string) =>
  loadCluster({
    release,
    hardware: [],
    files: {
      'slurm.conf': `SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=500
GresTypes=gpu
${settings}
NodeName=g[1-4] Sockets=2 CoresPerSocket=4 RealMemory=8000 Gres=gpu:4 Weight=2
NodeName=c[1-3] Sockets=2 CoresPerSocket=4 RealMemory=8000
PartitionName=all Nodes=ALL Default=YES
PartitionName=urgent Nodes=g[1-3] PriorityTier=2 PreemptMode=OFF`,
      'gres.conf': 'NodeName=g[1-4] Name=gpu File=/dev/nvidia[0-3]',
      ...(settings.includes('topology/block') && { 'topology.conf': BLOCKS }),
    },
  });

const sites = [
  'SchedulerParameters=sched_interval=30',
  'SchedulerParameters=sched_interval=30,bf_window=60,bf_max_job_test=4,bf_busy_nodes',
  'SchedulerParameters=sched_interval=30\nPreemptType=preempt/partition_prio\nPreemptMode=REQUEUE',
];

const job = fc
  .tuple(
    fc.constantFrom(
      '-n1',
      '-n6',
      '-n20',
      '-N2 --exclusive',
      '-N5 --exclusive',
      '--gpus=2',
      '-N2 --gres=gpu:3',
      '--mem=6000',
    ),
    fc.constantFrom('-t4', '-t9', '-t20', '-t45', '-t90'),
    fc.constantFrom('', '', '', '-p urgent', '--time-min=3', '--array=1-3', '--begin=now+300'),
  )
  .map((words) => `sbatch ${words.join(' ')}`);

const line = fc.oneof(
  { arbitrary: job, weight: 12 },
  fc.integer({ min: 1, max: 9 }).map((id) => `scancel ${id}`),
  fc.constant(
    'scontrol create reservation Users=root StartTime=now+25minutes Duration=10 Nodes=g[1-2] Flags=ignore_jobs',
  ),
);

const history = fc.tuple(
  fc.constantFrom(...sites),
  fc.array(fc.tuple(fc.constantFrom(0, 0, 30, 240), line), { minLength: 12, maxLength: 18 }),
);

const LAST_WAIT = 3 * 3600;

/** When and where each job last started, with the limit that it got. */
function play([settings, lines], release: string, isByHand: boolean) {
  const world = new World(site(settings, release));
  const clock = isByHand && new RecordedClock(world, false);
  const wait = (seconds) => (clock ? clock.wait(seconds) : runClock(world, world.now + seconds));
  let at = 0;
  lines.forEach(([seconds, text], place) => {
    wait(seconds);
    at += seconds;
    playCommand(world, { kind: 'run', id: String(place), text, at });
  });
  wait(LAST_WAIT);
  return world.jobs.map(({ label, clock, allocation, timeLimit, decisions }) => ({
    label,
    timeLimit,
    start: clock.started,
    nodes: allocation?.nodes.map(({ node }) => node.name).join(),
    isBackfilled: decisions[0]?.kind === 'backfilled',
  }));
}

afterEach(() => void vi.restoreAllMocks());

function withoutShortcuts() {
  vi.spyOn(Lookout.prototype, 'seesStart').mockReturnValue(true);
  vi.spyOn(SearchMemo.prototype, 'get').mockReturnValue(undefined);
  vi.spyOn(NodeSpace.prototype, 'firstHope').mockImplementation((from) => from);
  vi.spyOn(NodeSpace.prototype, 'afterSpan').mockReturnValue(-Infinity);
  vi.spyOn(scattered, 'areScattered').mockReturnValue(false);
  const all = new Int32Array([127]);
  vi.spyOn(Futures.prototype, 'readinessFor').mockReturnValue({ after: () => all });
}

const inBlocks = fc.tuple(
  fc.constantFrom(
    ...['', ',bf_topopt_enable'].map(
      (more) => `SchedulerParameters=sched_interval=30,bf_window=200${more}\nTopologyPlugin=topology/block`,
    ),
  ),
  fc.array(
    fc.tuple(
      fc.constantFrom(0, 0, 30, 240),
      fc.oneof(
        {
          weight: 12,
          arbitrary: fc
            .tuple(
              fc.constantFrom(
                '-n1',
                '-n6',
                '-N1 --exclusive',
                '-N2 --exclusive',
                '-N4 -c5',
                '-N4 -c5 --segment=2',
                '-N1 --exclusive=topo',
              ),
              fc.constantFrom(4, 9, 20, 45),
            )
            .map(([size, minutes]) => `sbatch ${size} -t${minutes}`),
        },
        fc.constant('scontrol update NodeName=c3 State=DRAIN Reason=repair'),
      ),
    ),
    { minLength: 12, maxLength: 18 },
  ),
);

test.each([
  ['no topology', '26.05', history, 25, 40],
  ['blocks', '26.05', inBlocks, 10, 10],
  ['no topology', '23.11', history, 5, 5],
  ['no topology', '24.11', history, 5, 5],
])('with %s in %s a plan starts each job as if every pass were run in full', (_, release, histories, runs, least) => {
  let backfilled = 0;
  const property = fc.property(histories, (given) => {
    const quick = play(given, release, false);
    withoutShortcuts();
    const plain = play(given, release, true);
    vi.restoreAllMocks();
    expect(quick).toEqual(plain);
    backfilled += quick.filter(({ isBackfilled }) => isBackfilled).length;
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? runs) });
  expect(backfilled).toBeGreaterThan(least);
});

const longJob = fc
  .tuple(
    fc.constantFrom(
      '-n1',
      '-n6',
      '-N2 --exclusive',
      '-N3 -n3',
      '-N6 --exclusive',
      '--gpus=2',
      '-N2 --gres=gpu:3',
      '-w c1',
    ),
    fc.integer({ min: 1, max: 200 }),
    fc.constantFrom('', '', '', '', '-p urgent', '--time-min=30', '--array=1-2'),
  )
  .map(([size, minutes, more]) => `sbatch ${size} -t${minutes} ${more}`);

const longQueue = fc.tuple(
  fc.constantFrom('bf_window=100', 'bf_window=240,bf_resolution=600', 'bf_running_job_reserve', 'bf_max_job_test=6'),
  fc.array(longJob, { minLength: 20, maxLength: 30 }),
  fc.constantFrom('26.05', '24.11', '23.11'),
);

test('passes that are left out while only time goes by would have planned as the last one did', () => {
  let repeats = 0;
  const property = fc.property(longQueue, ([parameters, lines, release]) => {
    const world = new World(site(`SchedulerParameters=${parameters}`, release));
    world.periodic.isByHand = true;
    lines.forEach((text, place) => playCommand(world, { kind: 'run', id: String(place), text }));
    let last = { plans: '', until: 0, events: -1 };
    for (let time = 60; time < 4 * 3600; time += 60) {
      runClock(world, time);
      world.now = time;
      const events = world.running.logLength;
      runBackfill(world, 'plans');
      const { planned, leeway } = world.forecast;
      const plans = JSON.stringify(
        [...planned].map(([key, own]) => [key, own.map(({ start, nodes }) => [start, nodes])]),
      );
      if (events === last.events && time < last.until) {
        expect(plans).toBe(last.plans);
        repeats++;
      } else last = { plans, until: leeway.end, events };
    }
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 10) });
  expect(repeats).toBeGreaterThan(1000);
});
