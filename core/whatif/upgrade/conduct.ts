import * as Bits from '../../base/bitmap';
import { formatHostlist } from '../../base/hostlist';
import { at, cached, groupBy, sumBy } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { formatMemory } from '../../base/units';
import { clock, ENDINGS } from '../../explain/phrases';
import type { ClusterNode } from '../../model/cluster';
import type { Diagnostic } from '../../model/diagnostic';
import type { GresGrant } from '../../model/gres';
import type { Process } from '../../model/process';
import type { AnyRecord, JobRecord, Phase, StepRecord, WorkKey } from '../../simulate/records';
import { placesOf, rankedTasks } from '../../simulate/steps/processes';
import type { World } from '../../simulate/world';
import { ASSUMED } from '../../syntax/command/other-options';
import { refusesCommand } from '../../syntax/command/release-options';
import type { Aspect } from './report';

/** Its `value` is in words that are equal only where the facts are. */
export interface Fact {
  readonly aspect: Aspect;
  readonly what: string;
  readonly value: string;
}

export interface RankConduct {
  readonly rank: number;
  readonly node: ClusterNode;
  readonly process: Process;
  readonly facts: readonly Fact[];
}

/** All that a user could notice of a job or a step. Lists of facts have the same order for all work of one kind. */
export interface Conduct {
  /** As it started, or else as it last stood. */
  readonly record: AnyRecord;
  readonly fate: 'starts' | 'refused' | 'never-starts';
  /** Why it is refused. */
  readonly error: string | null;
  /** Empty unless it starts. */
  readonly facts: readonly Fact[];
  readonly ranks: readonly RankConduct[];
}

export type Conducts = ReadonlyMap<WorkKey, Conduct>;

const fact = (aspect: Aspect, what: string, value: string): Fact => ({ aspect, what, value });

/** Names the nodes only where they differ. */
function onNodes<Part extends { node: ClusterNode }>(parts: readonly Part[], words: (part: Part) => string): string {
  const groups = [...groupBy(parts, words)];
  if (groups.length === 1) return at(groups, 0)[0];
  return groups.map(([what, same]) => `${what} on ${formatHostlist(same.map(({ node }) => node.name))}`).join('; ');
}

function grantWords({ name, devices, count, shares }: GresGrant): string {
  if (Bits.isEmpty(devices)) return `${name} × ${count}`;
  const indexes = formatRanges(Bits.members(devices));
  return shares ? `${name} ${shares.filter(Boolean).join('+')} on GPU ${indexes}` : `${name} ${indexes}`;
}

const nodesFact = (parts: readonly { node: ClusterNode }[]): Fact =>
  fact('nodes', 'Nodes', formatHostlist(parts.map(({ node }) => node.name).sort()));

function memoryFact(parts: readonly { node: ClusterNode; memory: number }[]): Fact {
  // Two amounts that differ must not be rounded to read the same.
  const words = (memory: number): string => (memory % 1024 === 0 ? formatMemory(memory) : `${memory} MiB`);
  return fact(
    'memory',
    'Memory a node',
    onNodes(parts, ({ memory }) => words(memory)),
  );
}

function jobFacts({ allocation }: JobRecord): Fact[] {
  const nodes = allocation?.nodes ?? [];
  return [
    fact('partition', 'Partition', allocation?.partition.name ?? ''),
    nodesFact(nodes),
    fact('cpus', 'CPUs', String(allocation?.cpus)),
    fact(
      'cpus',
      'Cores',
      onNodes(nodes, ({ cores }) => formatRanges(Bits.members(cores))),
    ),
    fact(
      'gpus',
      'GRES',
      onNodes(nodes, ({ gres }) => gres.map(grantWords).sort().join(', ') || 'none'),
    ),
    memoryFact(nodes),
  ];
}

function stepFacts({ placement }: StepRecord): Fact[] {
  const nodes = placement?.nodes ?? [];
  const tasks = sumBy(nodes, ({ ranks }) => ranks.length);
  return [nodesFact(nodes), fact('tasks', 'Tasks', String(tasks)), memoryFact(nodes)];
}

/** A mask that allows all that the task could use anyway is as good as none, so only its effect counts. */
function processFacts({ effectiveCpus, gpus, memoryDomains, environment, threads }: Process): Fact[] {
  const variables = Object.entries({ ...environment, ...(threads !== null && { OMP_NUM_THREADS: threads }) });
  return [
    fact('cpus', 'CPUs', formatRanges(Bits.members(effectiveCpus))),
    fact('gpus', 'GPUs', formatRanges(gpus.map(({ node }) => node)) || 'none'),
    fact('memory-binding', 'Memory', memoryDomains ? `NUMA ${formatRanges(memoryDomains)}` : 'unbound'),
    fact(
      'variables',
      'Variables',
      variables
        .map(([name, value]) => `${name}=${value}`)
        .sort()
        .join(' '),
    ),
  ];
}

function ranksOf(step: StepRecord, known: Map<Process, readonly Fact[]>): RankConduct[] {
  return rankedTasks(step)
    .sort((a, b) => a.rank - b.rank)
    .flatMap((task) =>
      placesOf(step, task).map(({ node, process }) => ({
        rank: process.worker?.rank ?? task.rank,
        node,
        process,
        facts: cached(known, process, () => processFacts(process)),
      })),
    );
}

/** Where the clock stands still, only the commands tell sooner from later. */
function waitWords({ events }: World, typed: readonly number[], submitted: Phase, started: Phase): string {
  const seconds = at(events, started.event).time - at(events, submitted.event).time;
  if (seconds > 0) return `after ${clock(seconds)}`;
  const command = at(typed, started.event);
  return command > at(typed, submitted.event) ? `after command ${command}` : 'at once';
}

function endingWords(phases: readonly Phase[]): string {
  const { record } = at(phases, phases.length - 1);
  const { ending } = record;
  const isPlain = ending === null || ending === 'completed' || ending === 'outlived';
  return [
    ...(phases.some((phase) => phase.record.state === 'suspended') ? ['suspended'] : []),
    ...(record.kind === 'job' && record.restarts > 0 ? ['requeued'] : []),
    isPlain ? 'runs to its end' : ENDINGS[ending][0].toLowerCase(),
  ].join(', then ');
}

/** Work with an option or a value that Slurm refuses is played as it was meant, with a warning where that is written. */
function refusalOf(world: World, record: AnyRecord): string | null {
  if (record.refusal) return record.refusal.error;
  const { command, line, span } = record.origin;
  const { script } = command;
  const { diagnostics = [], scriptDiagnostics = [] } = world.reports.get(command.id) ?? {};
  const isOwn = ({ span: { start } }: Diagnostic): boolean =>
    line === null ? script?.[script.lastIndexOf('\n', start) + 1] === '#' : span.start <= start && start < span.end;
  const typed = line === null ? diagnostics : script === undefined ? diagnostics.filter(isOwn) : [];
  const warning = [...typed, ...scriptDiagnostics.filter(isOwn)].find(
    (one) => one.severity === 'warning' && refusesCommand(one),
  );
  if (warning) return warning.message.replace(ASSUMED, '').trim();
  return record.kind === 'step' ? refusalOf(world, world.job(record.job)) : null;
}

/** Every job and step of a world that has been played, in order of submission. */
export function conductsIn(world: World): Conducts {
  let commands = 0;
  const typed = world.events.map((event) => (event.typed ? ++commands : commands));
  const known = new Map<Process, readonly Fact[]>();
  function conductOf(phases: readonly Phase[]): Conduct {
    const last = at(phases, phases.length - 1).record;
    const error = refusalOf(world, last);
    const start = error === null && phases.find(({ record }) => record.clock.started !== null);
    if (!start) return { record: last, fate: error === null ? 'never-starts' : 'refused', error, facts: [], ranks: [] };
    const { record } = start;
    const facts = [
      fact('wait', 'Starts', waitWords(world, typed, at(phases, 0), start)),
      ...(record.kind === 'job' ? jobFacts(record) : stepFacts(record)),
      fact('ending', 'Ending', endingWords(phases)),
    ];
    return { record, fate: 'starts', error, facts, ranks: record.kind === 'step' ? ranksOf(record, known) : [] };
  }
  return new Map([...world.history].map(([key, phases]) => [key, conductOf(phases)]));
}
