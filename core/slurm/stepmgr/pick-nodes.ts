import { at, sumBy, unique, upTo } from '../../base/lists';
import { fail, succeed, type Failure, type Result } from '../../base/result';
import { cpusPerCore } from '../../model/cluster';
import type { StepDecision } from '../../model/decision/step';
import { ERRORS } from '../errors';
import { signed, unsigned, type Attempt } from './attempt';
import { narrowByGres, takeInTurn } from './round-robin';
import { surveyNodes, type Survey } from './survey-nodes';

export interface PickedNodes {
  /** By their place in the job, ascending. */
  readonly nodes: readonly number[];
  readonly tasks: number;
  readonly cpus: number;
  readonly cursor: number;
}

/** The search as it goes on. */
interface Search {
  readonly attempt: Attempt;
  readonly survey: Survey;
  available: readonly number[];
  picked: number[];
  minNodes: number;
  maxNodes: number;
  tasks: number;
  cpus: number;
  cursor: number;
}

type Stage = (search: Search) => Failure<string> | null;

function stop({ decisions }: Attempt, error: string, decision: StepDecision): Failure<string> {
  decisions.push(decision);
  return fail(error);
}

function take(
  search: Search,
  nodes: readonly number[],
  pass: Extract<StepDecision, { kind: 'nodes-picked' }>['pass'],
): void {
  const { job, decisions } = search.attempt;
  const taken = new Set(nodes);
  search.picked = [...search.picked, ...nodes];
  search.available = search.available.filter((index) => !taken.has(index));
  if (nodes.length > 0)
    decisions.push({ kind: 'nodes-picked', pass, nodes: nodes.map((index) => at(job.nodes, index).node.index) });
}

function eligibleNodes(attempt: Attempt): Result<number[], string> {
  const { request, job, cluster, isUp, decisions } = attempt;
  const excluded = new Set(request.excludedNodes);
  if (request.requiredNodes.some((name) => excluded.has(name))) return fail(ERRORS.nodeConfiguration);
  // A step can name one feature, or repeat its job's constraint.
  const feature = request.constraint === job.request.constraint ? null : request.constraint;
  if (feature !== null && !cluster.nodeTypes.some(({ features }) => features.includes(feature)))
    return fail(ERRORS.feature);
  return succeed(
    upTo(job.nodes.length).filter((index) => {
      const { node } = at(job.nodes, index);
      const why = !isUp(node.index)
        ? 'down'
        : excluded.has(node.name)
          ? 'excluded'
          : feature !== null && !node.type.features.includes(feature)
            ? 'feature'
            : null;
      if (why) decisions.push({ kind: 'node-unusable', node: node.index, why });
      return why === null;
    }),
  );
}

const takeNamedNodes: Stage = (search) => {
  const { attempt, survey } = search;
  const { request, job } = attempt;
  // Naming just the nodes that the job named counts as naming none.
  if (request.requiredNodes.length === 0 || request.requiredNodes.join() === job.request.requiredNodes.join())
    return null;
  const places = new Map(job.nodes.map(({ node }, index) => [node.name, index]));
  const stranger = request.requiredNodes.find((name) => !places.has(name));
  if (stranger !== undefined)
    return stop(attempt, ERRORS.nodeConfiguration, { kind: 'node-not-in-job', name: stranger });
  const named = unique(request.requiredNodes.flatMap((name) => places.get(name) ?? [])).sort((a, b) => a - b);
  const available = new Set(search.available);
  if (!named.every((index) => available.has(index)))
    return fail(survey.byCpus.nodes + survey.byOthers.nodes > 0 ? ERRORS.busy : ERRORS.taskMemory);
  if (request.distribution.nodes === 'arbitrary') search.minNodes = named.length;
  if (named.length > search.maxNodes)
    return stop(attempt, ERRORS.nodeConfiguration, {
      kind: 'too-many-named',
      names: unique(request.requiredNodes),
      limit: search.maxNodes,
    });
  if (named.length > search.minNodes) search.available = named;
  else take(search, named, 'named');
  return null;
};

const narrowDown: Stage = (search) => {
  const { attempt } = search;
  for (const demand of attempt.demands.filter(({ overall }) => overall > 0))
    search.available = narrowByGres(attempt, demand, search.available);
  const { relative } = attempt.request;
  if (relative !== null)
    Object.assign(search, { available: search.available.filter((index) => index >= relative), cursor: 0 });
  return null;
};

const idleNodes = ({ attempt, available }: Search): number[] =>
  attempt.request.relative === null ? available.filter((index) => at(attempt.usage.nodes, index).steps === 0) : [];

/** With `-c` and no `-n`, the step has as many tasks as fit on its largest nodes. */
const fillWithTasks: Stage = (search) => {
  const { attempt } = search;
  const { request, job, threadsPerCore, cpusPerTask } = attempt;
  if (request.tasks !== null) return null;
  const among = request.overlap || request.relative !== null ? search.available : idleNodes(search);
  if (among.length < search.minNodes)
    return stop(attempt, ERRORS.busy, {
      kind: 'too-few',
      resource: 'idle nodes',
      needed: search.minNodes,
      free: among.length,
    });
  const sizes = among
    .map((index) => at(job.nodes, index))
    .map(({ node, cpus }) =>
      threadsPerCore === null ? cpus : Math.ceil(cpus / cpusPerCore(node.type)) * threadsPerCore,
    );
  const largest = sizes.sort((a, b) => b - a).slice(0, search.maxNodes);
  search.tasks = sumBy(largest, (cpus) => Math.floor(cpus / Math.max(1, cpusPerTask)));
  search.cpus = search.tasks * cpusPerTask;
  return search.tasks > 0
    ? null
    : stop(attempt, ERRORS.tooManyCpus, {
        kind: 'too-large',
        resource: 'cpus',
        needed: cpusPerTask,
        limit: largest[0] ?? 0,
      });
};

/** Where the job's nodes are all the same size, the CPU count gives the least number of them at once. */
const sizeByCpus: Stage = (search) => {
  const { attempt } = search;
  const { job, request, threadsPerCore } = attempt;
  const { node, usableCpus } = at(job.nodes, 0);
  if (search.cpus === 0 || job.nodes.some((other) => other.usableCpus !== usableCpus)) return null;
  const threads = cpusPerCore(node.type);
  const fewerThreads = threadsPerCore !== null && threadsPerCore < (job.request.threadsPerCore ?? Infinity);
  if (fewerThreads && threadsPerCore > threads)
    return stop(attempt, ERRORS.threadsPerCore, {
      kind: 'too-large',
      resource: 'threads',
      needed: threadsPerCore,
      limit: threads,
    });
  const cpus =
    fewerThreads && threadsPerCore < threads ? Math.ceil(search.cpus / threadsPerCore) * threads : search.cpus;
  search.minNodes = Math.max(search.minNodes, Math.ceil(cpus / usableCpus));
  if (request.distribution.pack) search.maxNodes = search.minNodes;
  if (search.minNodes <= search.maxNodes) return null;
  return stop(attempt, ERRORS.tooManyCpus, {
    kind: 'too-large',
    resource: 'cpus',
    needed: cpus,
    limit: search.maxNodes * usableCpus,
  });
};

const cpusOn = ({ survey }: Search, nodes: readonly number[]): number =>
  unsigned(sumBy(nodes, (index) => signed(at(survey.usableCpus, index))));

function takeFrom(search: Search, among: readonly number[], pass: 'idle' | 'busy' | 'relative'): boolean {
  const { picked, survey, attempt } = search;
  const count = Math.min(search.maxNodes - picked.length, among.length);
  const cpus = Math.max(0, search.cpus - sumBy(picked, (index) => at(survey.usableCpus, index)));
  const turn = takeInTurn(among, count, cpus, survey.usableCpus, search.cursor, attempt.job.nodes.length);
  if (!turn) return false;
  take(search, turn.nodes, pass);
  search.cursor = turn.cursor;
  return true;
}

/** What the search says when it falls short and nothing is in its way. */
const hopeless = ({ attempt }: Search): string =>
  attempt.job.nodes.every(({ node }) => attempt.isUp(node.index)) ? ERRORS.nodeConfiguration : ERRORS.busy;

/** Nodes without steps come first. */
const takeEnoughNodes: Stage = (search) => {
  const { attempt, survey, picked, available, minNodes, maxNodes } = search;
  const reachable = picked.length + available.length;
  if (reachable < minNodes)
    return stop(attempt, ERRORS.busy, { kind: 'too-few', resource: 'nodes', needed: minNodes, free: reachable });
  const needed = minNodes - picked.length;
  const idle = idleNodes(search);
  if (needed <= 0 || (idle.length >= needed && takeFrom(search, idle, 'idle'))) return null;
  // A failed try on the idle nodes leaves the count at what it aimed for.
  const aimedFor = idle.length >= needed ? Math.min(maxNodes - picked.length, idle.length) : needed;
  if (
    available.length >= aimedFor &&
    takeFrom(search, available, attempt.request.relative === null ? 'busy' : 'relative')
  )
    return null;

  const best = [...picked, ...available.toSorted((a, b) => at(survey.usableCpus, b) - at(survey.usableCpus, a))].slice(
    0,
    maxNodes,
  );
  const unhindered = survey.byOthers.cpus === 0 && survey.byCpus.cpus === 0;
  if (unhindered && maxNodes <= reachable)
    return stop(attempt, ERRORS.tooManyCpus, {
      kind: 'too-large',
      resource: 'cpus',
      needed: search.cpus,
      limit: cpusOn(search, best),
    });
  return stop(attempt, ERRORS.busy, {
    kind: 'too-few',
    resource: 'cpus',
    needed: search.cpus,
    free: cpusOn(search, best),
  });
};

const takeEnoughCpus: Stage = (search) => {
  const { attempt, survey } = search;
  const more: number[] = [];
  let cpus = cpusOn(search, search.picked);
  for (const index of search.available) {
    if (cpus >= search.cpus || search.picked.length + more.length >= search.maxNodes) break;
    more.push(index);
    cpus = unsigned(cpus + at(survey.usableCpus, index));
  }
  take(search, more, 'more-cpus');
  if (cpus >= search.cpus) return null;
  const later = search.cpus <= cpus + survey.byOthers.cpus + survey.byCpus.cpus;
  return stop(attempt, later ? ERRORS.busy : hopeless(search), {
    kind: 'too-few',
    resource: 'cpus',
    needed: search.cpus,
    free: cpus,
  });
};

const STAGES: readonly Stage[] = [
  takeNamedNodes,
  narrowDown,
  fillWithTasks,
  sizeByCpus,
  takeEnoughNodes,
  takeEnoughCpus,
];

export function pickNodes(attempt: Attempt): Result<PickedNodes, string> {
  const { request, job, usage } = attempt;
  const eligible = eligibleNodes(attempt);
  if (!eligible.ok) return eligible;
  const [asked, allowed] = [request.memory, job.memory];
  if (
    attempt.tracksMemory &&
    asked?.per === 'node' &&
    allowed?.per === 'node' &&
    allowed.mebibytes > 0 &&
    asked.mebibytes > allowed.mebibytes
  ) {
    return stop(attempt, ERRORS.taskMemory, {
      kind: 'too-large',
      resource: 'memory',
      needed: asked.mebibytes,
      limit: allowed.mebibytes,
    });
  }
  const surveyed = surveyNodes(attempt, eligible.value);
  if (!surveyed.ok) return surveyed;
  const search: Search = {
    attempt,
    survey: surveyed.value,
    available: surveyed.value.available,
    picked: [],
    minNodes: request.minNodes ?? 1,
    maxNodes: request.maxNodes ?? job.nodes.length,
    tasks: request.tasks ?? 0,
    cpus: request.minCpus ?? 0,
    cursor: usage.cursor,
  };
  for (const stage of STAGES) {
    const failure = stage(search);
    if (failure) return failure;
  }
  return succeed({
    nodes: search.picked.sort((a, b) => a - b),
    tasks: search.tasks,
    cpus: search.cpus,
    cursor: search.cursor,
  });
}
