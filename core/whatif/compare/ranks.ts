import * as Bits from '../../base/bitmap';
import { at, cached, unique } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { counted } from '../../base/units';
import { coresOfTask, isLocal } from '../../explain/locality';
import type { ClusterNode } from '../../model/cluster';
import type { Task } from '../../model/task';
import type { AnyRecord, StepRecord } from '../../simulate/records';
import { placesOf, rankedTasks } from '../../simulate/steps/processes';

/** A rank that runs differently in some variant. */
export interface RankDifference {
  readonly rank: number;
  /** Where it runs, for each variant. */
  readonly placedTasks: readonly string[];
}

export interface RankDifferences {
  /** The first few of `rankCount`. */
  readonly ranks: readonly RankDifference[];
  /** How many ranks differ. */
  readonly rankCount: number;
}

interface TaskOnNode {
  readonly node: ClusterNode;
  readonly task: Task;
}

interface Aspect {
  readonly name: string;
  /** Quick to work out, and compared with `===`. */
  readonly value: (placed: TaskOnNode) => unknown;
  readonly words: (placed: TaskOnNode) => string;
}

const spoken = (name: string, words: Aspect['words']): Aspect => ({ name, value: words, words });

function cpuWords({ task: { cpus, effectiveCpus } }: TaskOnNode): string {
  const list = formatRanges(Bits.members(effectiveCpus));
  return cpus === null ? `unbound on CPUs ${list}` : `CPUs ${list}`;
}

const NODE = spoken('node', ({ node }) => node.name);
const CPUS: Aspect = {
  name: 'CPUs',
  value: ({ task }) => (task.cpus === null ? ~task.effectiveCpus : task.effectiveCpus),
  words: cpuWords,
};
const GPUS = spoken('GPUs', ({ task: { gpus } }) =>
  gpus.length > 0 ? `GPU ${gpus.map(({ node }) => node).join()}` : 'no GPU',
);
const MEMORY = spoken('memory binding', ({ task: { memoryDomains } }) =>
  memoryDomains ? `memory on NUMA ${formatRanges(memoryDomains)}` : 'memory unbound',
);

/** These follow from the others, so they are told only of a rank that differs in nothing else. */
const CONSEQUENCES: readonly Aspect[] = [
  {
    name: 'cores',
    value: ({ node, task }) => coresOfTask(node.type, task),
    words: ({ node, task }) => `cores ${formatRanges(Bits.members(coresOfTask(node.type, task)))}`,
  },
  spoken('nearness to their GPU', ({ node, task }) => {
    const local = isLocal(node.type, task);
    return local === null ? 'nearness unknown' : local ? 'beside its GPU' : 'far from its GPU';
  }),
  spoken(
    'GRES variables',
    ({ task }) =>
      Object.entries(task.environment)
        .map(([name, value]) => `${name}=${value}`)
        .sort()
        .join(' ') || 'no GRES variables',
  ),
];

const OF_TASK = [CPUS, GPUS, MEMORY];
const NO_ASPECTS: readonly Aspect[] = [];

function taskAspects(a: TaskOnNode, b: TaskOnNode): readonly Aspect[] {
  const differs = ({ value }: Aspect): boolean => value(a) !== value(b);
  const own = OF_TASK.filter(differs);
  return own.length > 0 ? own : CONSEQUENCES.filter(differs);
}

export const launchedStep = (record: AnyRecord | undefined): StepRecord | null =>
  record?.kind === 'step' && record.launch && record.placement ? record : null;

/** Nodes that look alike share their tasks, so a step on thousands of nodes has few pairs to compare. */
class TaskComparer {
  private readonly pairs = new Map<Task, Map<Task, readonly Aspect[]>>();

  aspects(a: TaskOnNode | undefined, b: TaskOnNode | undefined): readonly Aspect[] {
    if (!a || !b) return a === b ? NO_ASPECTS : [NODE];
    const known = cached(this.pairs, a.task, () => new Map<Task, readonly Aspect[]>());
    const ofTask = cached(known, b.task, () => taskAspects(a, b));
    return a.node.name === b.node.name ? ofTask : [NODE, ...ofTask];
  }
}

/** Its final processes, by rank within the step. A launcher's workers are numbered on from each other. */
const tasksOf = (step: StepRecord): TaskOnNode[] =>
  rankedTasks(step)
    .sort((a, b) => a.rank - b.rank)
    .flatMap((one) => placesOf(step, one).map(({ node, process }) => ({ node, task: process })));

export function sameRanks(a: StepRecord, b: StepRecord): boolean {
  const [own, other] = [tasksOf(a), tasksOf(b)];
  const comparer = new TaskComparer();
  return (
    a.firstRank === b.firstRank &&
    own.length === other.length &&
    own.every((placed, rank) => comparer.aspects(placed, other[rank]).length === 0)
  );
}

function describeTask(placed: TaskOnNode | undefined, differing: readonly Aspect[]): string {
  if (!placed) return 'no such rank';
  const always = placed.task.gpus.length > 0 ? [NODE, CPUS, GPUS] : [NODE, CPUS];
  return unique([...always, ...differing])
    .map(({ words }) => words(placed))
    .join(' · ');
}

const MOST_LISTED = 16;

/**
 * Holds each variant's ranks against those of the first that launches the step. `summaries` has a few words for each
 * variant, which are empty where its ranks are the same.
 */
export function compareRanks(steps: readonly (StepRecord | null)[]): RankDifferences & { summaries: string[] } {
  const placedTasks = steps.map((step) => step && tasksOf(step));
  const base = steps.findIndex(Boolean);
  const [own, firstRank] = [placedTasks[base] ?? [], steps[base]?.firstRank ?? 0];
  const comparer = new TaskComparer();
  const tallies = steps.map(() => ({ count: 0, aspects: new Set<Aspect>() }));
  const ranks: RankDifference[] = [];
  let rankCount = 0;
  const total = Math.max(...placedTasks.map((some) => some?.length ?? 0));
  for (let rank = 0; rank < total; rank++) {
    const found = placedTasks.map((some, column) =>
      some && column !== base ? comparer.aspects(own[rank], some[rank]) : NO_ASPECTS,
    );
    if (found.every(({ length }) => length === 0)) continue;
    found.forEach((aspects, column) => {
      if (aspects.length === 0 || !own[rank] || !placedTasks[column]?.[rank]) return;
      const tally = at(tallies, column);
      tally.count++;
      for (const aspect of aspects) tally.aspects.add(aspect);
    });
    if (rankCount++ >= MOST_LISTED) continue;
    const differing = found.flat();
    ranks.push({
      rank: firstRank + rank,
      placedTasks: placedTasks.map((some) => (some ? describeTask(some[rank], differing) : '–')),
    });
  }
  const sizesDiffer = placedTasks.some((some) => some && some.length !== own.length);
  const numbersDiffer = steps.some((step) => step && step.firstRank !== firstRank);
  const summaries = tallies.map(({ count, aspects }, column) => {
    const [step, size] = [steps[column], placedTasks[column]?.length ?? 0];
    if (!step) return '';
    const names = [NODE, ...OF_TASK, ...CONSEQUENCES].filter((aspect) => aspects.has(aspect)).map(({ name }) => name);
    return [
      sizesDiffer && counted(size, 'rank'),
      numbersDiffer && `from rank ${step.firstRank}`,
      count > 0 && `${count} of ${size} ranks ${count === 1 ? 'differs' : 'differ'} in ${names.join(', ')}`,
    ]
      .filter(Boolean)
      .join(' · ');
  });
  return { ranks, rankCount, summaries };
}
