import { compareNames } from '../../base/hostlist';
import { at, sumBy, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { ClusterNode } from '../../model/cluster';
import { ERRORS } from '../errors';
import { stop, type Attempt } from './attempt';
import { nodeOffers, type NodeOffer } from './node-offers';
import { narrowByGres } from './round-robin';

/** The nodes that a step may be put on now, in the job's order. */
export interface Candidates {
  /** Those that it must have. */
  readonly named: readonly NodeOffer[];
  readonly others: readonly NodeOffer[];
  /** The others that have no step yet. `--relative` pays no heed to that, so under it there are none. */
  readonly idle: readonly NodeOffer[];
  readonly minNodes: number;
  readonly maxNodes: number;
  /** The CPUs that other steps keep from it, over all of the job's nodes that it may use. */
  readonly withheld: number;
}

/** A step can name one feature, or repeat its job's constraint. */
const featureOf = ({ request, job }: Attempt): string | null =>
  request.constraint === job.request.constraint ? null : request.constraint;

/** What is refused however the job's nodes are used. `--mem` is only compared with a job's own `--mem`. */
function faultInRequest(attempt: Attempt): string | null {
  const { request, job, cluster, tracksMemory } = attempt;
  const excluded = new Set(request.excludedNodes);
  const feature = featureOf(attempt);
  const { rules } = cluster.settings;
  const unknown = request.excludedNodes.find((name) => !cluster.nodesByName.has(name));
  if (unknown !== undefined && !rules.stepsMayExcludeUnknownNodes)
    return stop(attempt, ERRORS.nodeName, { kind: 'node-unknown', name: unknown }).problem;
  if (request.requiredNodes.some((name) => excluded.has(name))) return ERRORS.nodeConfiguration;
  const isKnown = feature === null || cluster.nodeTypes.some(({ features }) => features.includes(feature));
  if (!isKnown && rules.refusesStepWithUnknownFeature) return ERRORS.feature;
  const needed = tracksMemory && request.memory?.per === 'node' ? request.memory.mebibytes : 0;
  const limit = (job.memory?.per === 'node' && job.memory.mebibytes) || Infinity;
  if (needed <= limit) return null;
  return stop(attempt, ERRORS.taskMemory, { kind: 'too-large', resource: 'memory', needed, limit }).problem;
}

function usablePlaces(attempt: Attempt): number[] {
  const { request, job, isUp, decisions } = attempt;
  const excluded = new Set(request.excludedNodes);
  const feature = featureOf(attempt);
  const whyNot = ({ index, name, type }: ClusterNode): 'down' | 'excluded' | 'feature' | null => {
    if (!isUp(index)) return 'down';
    if (excluded.has(name)) return 'excluded';
    return feature === null || type.features.includes(feature) ? null : 'feature';
  };
  return upTo(job.nodes.length).filter((place) => {
    const { node } = at(job.nodes, place);
    const why = whyNot(node);
    if (why) decisions.push({ kind: 'node-unusable', node: node.index, why });
    return why === null;
  });
}

/**
 * The job's list is kept sorted, and the two are compared as text. A lone srun sends its list as it was typed, so an
 * unsorted one does not count as its own job's. See steps-nodes/order-of-names.
 */
function repeatsJobsList({ request, job: { request: ofJob } }: Attempt): boolean {
  const isOrdered = ofJob.distribution.nodes === 'arbitrary';
  const kept = isOrdered ? ofJob.requiredNodes : ofJob.requiredNodes.toSorted(compareNames);
  return request.requiredNodes.join() === kept.join();
}

/**
 * The nodes of `-w`. Naming just those that the job named counts as naming none. If one of them cannot be had, the
 * step waits as long as any node of the job is short of something, and is otherwise told that memory is lacking.
 */
function namedOffers(attempt: Attempt, offers: readonly NodeOffer[], limit: number): Result<NodeOffer[], string> {
  const { request, job } = attempt;
  if (request.requiredNodes.length === 0 || repeatsJobsList(attempt)) return succeed([]);
  const names = unique(request.requiredNodes);
  const inJob = new Set(job.nodes.map(({ node }) => node.name));
  const stranger = names.find((name) => !inJob.has(name));
  if (stranger !== undefined)
    return stop(attempt, ERRORS.nodeConfiguration, { kind: 'node-not-in-job', name: stranger });
  const wanted = new Set(names);
  const named = offers.filter(({ place, cpus }) => cpus > 0 && wanted.has(at(job.nodes, place).node.name));
  if (named.length < names.length) return fail(offers.some(({ cpus }) => cpus === 0) ? ERRORS.busy : ERRORS.taskMemory);
  return names.length > limit
    ? stop(attempt, ERRORS.nodeConfiguration, { kind: 'too-many-named', names, limit })
    : succeed(named);
}

/** A `-w` that names more nodes than the step needs is a list to choose from, and not one to take. */
export function candidateNodes(attempt: Attempt): Result<Candidates, string> {
  const { request, job, usage, demands } = attempt;
  const { relative, distribution } = request;
  const fault = faultInRequest(attempt);
  if (fault !== null) return fail(fault);
  const offers = nodeOffers(attempt, usablePlaces(attempt));
  if (!offers.ok) return offers;
  const maxNodes = request.maxNodes ?? job.nodes.length;
  const listed = namedOffers(attempt, offers.value, maxNodes);
  if (!listed.ok) return listed;

  const minNodes = (distribution.nodes === 'arbitrary' && listed.value.length) || (request.minNodes ?? 1);
  const isChoice = listed.value.length > minNodes;
  const named = new Set(isChoice ? [] : listed.value);
  const open = isChoice ? listed.value : offers.value.filter((offer) => offer.cpus > 0 && !named.has(offer));
  const others = demands
    .filter(({ overall }) => overall > 0)
    .reduce<readonly NodeOffer[]>((left, demand) => narrowByGres(attempt, demand, left, minNodes), open)
    .filter(({ place }) => place >= (relative ?? 0));
  return succeed({
    named: [...named],
    others,
    idle: relative === null ? others.filter(({ place }) => at(usage.nodes, place).steps === 0) : [],
    minNodes,
    maxNodes,
    withheld: sumBy(offers.value, ({ withheld }) => withheld),
  });
}
