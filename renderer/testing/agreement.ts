import { pictureAt } from '../state/pictures';
import {
  heldTotalsOf,
  holdsResources,
  isActive,
  isLive,
  isSuspended,
  offlineWord,
  phaseAt,
  pictureOf,
  sumBy,
  timeAt,
  unique,
  type Picture,
  type Plan,
  type Service,
  type Shown,
  type Simulation,
  type WorkKey,
} from '../../core/app';
import { expandHostlist } from '../../core/base/hostlist';
import { resourceLanes, workLanes, type Bar } from '../features/timeline/lanes';

/** One moment of a plan, and the means to ask Slurm's commands about it. */
interface Witness {
  readonly plan: Plan;
  readonly service: Service;
  readonly position: number;
  readonly simulation: Simulation;
  readonly picture: Picture;
  /** Notes a disagreement where the two differ. */
  readonly same: (what: string, shown: unknown, expected: unknown) => void;
}

const ascending = (numbers: readonly number[]): number[] => unique(numbers).sort((a, b) => a - b);

/** What a command would print now, as rows of cells. */
function ask({ plan, service, position }: Witness, text: string): string[][] {
  const { output } = service.preview({ plan, position, command: { kind: 'run', id: 'asked', text } });
  const rows = output.flatMap((part) => part.split('\n')).filter((row) => row.trim() !== '');
  return rows.map((row) => row.trim().split('|'));
}

function nodesNamed({ simulation }: Witness, hostlist: string): number[] {
  const names = expandHostlist(hostlist);
  const all = simulation.cluster.nodes.map(({ name }) => name);
  return ascending(names.ok ? names.value.map((name) => all.indexOf(name)) : []);
}

const nodesOf = ({ phase }: Shown): number[] => ascending(phase.nodes.map(({ node }) => node));

const liveOf = ({ picture }: Witness, kind: 'job' | 'step'): Shown[] =>
  picture.live.values().filter(({ work }) => work.kind === kind);

function checkList({ simulation, picture, position, same }: Witness): void {
  const listed = simulation.work.flatMap((work) => {
    const phase = phaseAt(work, position);
    return phase && isLive(phase) ? [[work.key, phase.state]] : [];
  });
  const mapped = picture.live.values().map(({ work, phase }) => [work.key, phase.state]);
  same('the map and the list', mapped, listed);
  same('the totals, reached by the playhead and made afresh', picture.held, pictureOf(simulation.work, position).held);
}

function checkQueue(witness: Witness): void {
  const { same } = witness;
  // squeue folds an array's pending tasks into one row.
  const rows = ask(witness, 'squeue -h -o "%i|%T|%N"').filter(([id]) => !id?.includes('['));
  const folded = ({ phase }: Shown): boolean => phase.state === 'pending' && (phase.label ?? '').includes('_');
  const jobs = liveOf(witness, 'job').filter((job) => !folded(job));
  same(
    'the map and squeue',
    jobs.map((job) => `${job.phase.label} ${job.phase.state.toUpperCase()} ${nodesOf(job)}`).sort(),
    rows.map(([id, state, nodes = '']) => `${id} ${state} ${nodesNamed(witness, nodes)}`).sort(),
  );
}

function checkSteps(witness: Witness): void {
  const { picture, same } = witness;
  const steps = liveOf(witness, 'step').filter(({ phase }) => holdsResources(phase));
  const rows = ask(witness, 'squeue -h -s -o "%i|%N"');
  const listed = new Map(rows.map(([id = '', nodes = '']) => [id, nodesNamed(witness, nodes)]));
  const labels = steps.map(({ phase }) => phase.label ?? '');
  const numbered = (label: string): boolean => !/\.(batch|extern|interactive)$/.test(label);
  same('the map and squeue -s', labels.filter(numbered).sort(), [...listed.keys()].filter(numbered).sort());
  for (const step of steps) {
    const { label, state, nodes } = step.phase;
    const job = picture.live.get(step.work.job)?.phase;
    same(`step ${label} and its job`, state, job?.state);
    const strays = nodes.flatMap(({ node, cores }) => {
      const own = job?.nodes.find((holding) => holding.node === node);
      // A step keeps its cores where a merge of jobs gives its job others.
      const granted = picture.live
        .get(step.work.job)
        ?.work.phases.flatMap((phase) => phase.nodes.filter((holding) => holding.node === node));
      const isInside = granted?.some((holding) => cores.every((core) => holding.cores.includes(core)));
      const known = own && listed.get(label ?? '')?.includes(node) && isInside;
      return known ? [] : [node];
    });
    same(`nodes where step ${label} is drawn outside its job`, strays, []);
  }
}

function checkNodes(witness: Witness): void {
  const { simulation, picture, plan, service, position, same } = witness;
  const { nodes, types } = simulation.cluster;
  const hasNote = (key: WorkKey, words: string): boolean =>
    service.inspect({ plan, key, position })?.notes.some((note) => note.includes(words)) ?? false;
  for (const [name = '', state = '', cpus = '', memory = ''] of ask(
    witness,
    'sinfo -h -N -O "nodehost:0|,statelong:0|,cpusstate:0|,allocmem:0"',
  )) {
    const node = nodes.findIndex((one) => one.name === name);
    const { sockets = 0, coresPerSocket = 0 } = types[nodes[node]?.type ?? -1] ?? {};
    const held = picture.nodes.get(node) ?? [];
    const offline = picture.offline.get(node);
    const totals = heldTotalsOf(held);
    const [allocated = 0, , , all = 0] = cpus.split('/').map(Number);
    const expected = ['drained', 'draining', 'down'].includes(state) ? state : 'up';
    same(`the state of ${name} on the map and in sinfo`, offline ? offlineWord(offline, held) : 'up', expected);
    if (['idle', 'drained', 'down'].includes(state))
      same(
        `what runs on ${name}, which is ${state}`,
        held.filter(isActive).map(({ work }) => work.key),
        [],
      );
    // Slurm counts less only where the screen says why.
    const compare = (what: string, shown: number, counted: number, why: string): void => {
      const explained = counted < shown && held.some(({ work }) => work.kind === 'job' && hasNote(work.key, why));
      if (!explained) same(`the ${what} of ${name} on the map and in sinfo`, shown, counted);
    };
    compare('memory', totals.memory, Number(memory), 'does not count its memory');
    compare('cores', totals.cores, (allocated * sockets * coresPerSocket) / all, 'was resumed on cores');
  }
}

function checkTotals(witness: Witness): void {
  const jobs = liveOf(witness, 'job').filter(({ phase }) => holdsResources(phase));
  const holdings = (some: readonly Shown[]) => some.flatMap(({ phase }) => phase.nodes);
  const running = jobs.filter((job) => !isSuspended(job));
  const cores = holdings(running).flatMap(({ node, cores: own }) => own.map((core) => `${node} ${core}`));
  const grants = holdings(jobs).flatMap(({ node, gres }) => gres.map((grant) => ({ node, ...grant })));
  const ofGpus = grants.filter(({ name, shares }) => name === 'gpu' || shares);
  const devices = ofGpus.flatMap(({ node, devices: own }) => own.map((device) => `${node} ${device}`));
  const withoutFiles = sumBy(ofGpus, ({ count, devices: own }) => (own.length === 0 ? count : 0));
  const { held } = witness.picture;
  witness.same(
    'the totals and the jobs',
    [held.cores, held.gpus, held.memory],
    [new Set(cores).size, new Set(devices).size + withoutFiles, sumBy(holdings(jobs), ({ memory }) => memory)],
  );
}

function checkTasks(witness: Witness): void {
  const { plan, service, position, same } = witness;
  for (const { work, phase } of liveOf(witness, 'step').filter((step) => holdsResources(step.phase))) {
    const { tasks = [], taskCount = 0 } = service.inspect({ plan, key: work.key, position }) ?? {};
    if (tasks.length < taskCount) continue;
    const inTable = tasks.flatMap(({ node, ended }) => (ended === null ? [node] : []));
    const onMap = phase.nodes.flatMap(({ node, tasks: count }) => new Array<number>(count).fill(node));
    same(`the tasks of step ${phase.label} on the map and in the table`, onMap.sort(), inTable.sort());
  }
}

function checkBitmaps(witness: Witness): void {
  const { plan, service, position, picture, same } = witness;
  for (const job of liveOf(witness, 'job')) {
    const bitmaps = service.bitmaps({ plan, key: job.work.key, position });
    same(`whether job ${job.phase.label} has bitmaps`, bitmaps !== null, holdsResources(job.phase));
    if (!bitmaps) continue;
    const { columns, rows, moreSteps } = bitmaps;
    const bitsOf = (key: WorkKey): number[][] =>
      columns.map(({ node, gres }) => {
        const holding = picture.nodes.get(node)?.find(({ work }) => work.key === key)?.holding;
        const devices = holding?.gres.flatMap(({ name, devices: own }) => (name === gres ? own : []));
        return ascending((gres === null ? holding?.cores : devices) ?? []);
      });
    const steps = liveOf(witness, 'step').filter(
      ({ work, phase }) => work.job === job.work.key && holdsResources(phase),
    );
    same(`the steps in job ${job.phase.label}'s bitmaps`, rows.length - 2 + moreSteps, steps.length);
    for (const { work, kind, set, notes } of rows) {
      if (kind !== 'used') same(`the map and the bitmaps of ${work}`, bitsOf(work), set.map(ascending));
      else if (notes.length === 0) {
        const ofSteps = steps.map((step) => bitsOf(step.work.key));
        const onCores = (_: unknown, place: number): boolean => columns[place]?.gres === null;
        const union = columns.map((_, place) => ascending(ofSteps.flatMap((bits) => bits[place] ?? [])));
        same(`core_bitmap_used of ${work}, with no note, and its steps`, set.filter(onCores), union.filter(onCores));
      }
    }
  }
}

function checkTimeline({ simulation, picture, position, same }: Witness): void {
  const now = (bars: readonly Bar[]): Bar[] =>
    bars.filter(({ from, until }) => from <= position && position < (until ?? Infinity));
  const words = ({ work, phase }: Shown): string => `${work.key} ${phase.state}`;
  const inLanes = workLanes(simulation).flatMap(({ bars }) => now(bars()).map(words));
  same('the map and the timeline', picture.live.values().map(words), inLanes);
  for (const { label, bars } of resourceLanes(simulation, 'cores', undefined)) {
    const [name, , core] = label.split(' ');
    const held = picture.nodes.get(simulation.cluster.nodes.findIndex((node) => node.name === name)) ?? [];
    const onCore = held.filter(({ holding }) => holding.cores.includes(Number(core)));
    same(
      `the map and the lane of ${label}`,
      onCore.map((one) => `${words(one)} ${isActive(one)}`),
      now(bars()).map((bar) => `${words(bar)} ${bar.phase.state === 'running' && !bar.idle}`),
    );
  }
}

const OF_VIEWS = [checkList, checkTotals, checkTasks, checkBitmaps, checkTimeline];
const OF_COMMANDS = [checkQueue, checkSteps, checkNodes];

/**
 * Where the map, the list, the task table, the bitmaps, the timeline, the totals, sinfo and squeue contradict each
 * other after `position` events of a plan; empty where they agree. Pass the window's own `simulation` to judge that.
 */
export function disagreements(
  plan: Plan,
  service: Service,
  position: number,
  simulation: Simulation = service.simulate({ plan }),
): string[] {
  const found: string[] = [];
  function same(what: string, shown: unknown, expected: unknown): void {
    const [one, other] = [JSON.stringify(shown), JSON.stringify(expected)];
    if (one !== other) found.push(`After ${position} events, ${what}: ${one} against ${other}`);
  }
  const witness = { plan, service, position, simulation, picture: pictureAt(simulation, position), same };
  const next = simulation.events[position];
  // A command waits for all that Slurm and scripts do within the same second, so it cannot see a moment amid those.
  const amid = next !== undefined && !next.typed && next.time === timeAt(simulation, position);
  for (const check of amid ? OF_VIEWS : [...OF_VIEWS, ...OF_COMMANDS]) check(witness);
  return found;
}
