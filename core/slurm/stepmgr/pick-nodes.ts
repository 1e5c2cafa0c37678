import { countToReach } from '../../base/amounts';
import { at, sumBy } from '../../base/lists';
import { succeed, type Failure, type Result } from '../../base/result';
import type { NodePass } from '../../model/decision/step';
import { ERRORS } from '../errors';
import { signed, stop, unsigned, type Attempt } from './attempt';
import { candidateNodes, type Candidates } from './candidate-nodes';
import type { NodeOffer } from './node-offers';
import { takeInTurn } from './round-robin';
import { stepSize, type StepSize } from './step-size';

export interface PickedNodes {
  /** By their place in the job, ascending. */
  readonly nodes: readonly number[];
  readonly tasks: number;
  readonly cpus: number;
  readonly cursor: number;
}

const cpusOf = (offers: readonly NodeOffer[]): number => unsigned(sumBy(offers, ({ cpus }) => cpus));

function take({ job, decisions }: Attempt, pass: NodePass, offers: readonly NodeOffer[]): readonly NodeOffer[] {
  const nodes = offers.map(({ place }) => at(job.nodes, place).node.index);
  if (nodes.length > 0) decisions.push({ kind: 'nodes-picked', pass, nodes });
  return offers;
}

/** A step is refused for its CPUs only if it could have as many nodes as it allows, and no other step is in its way. */
function tooFewCpus(attempt: Attempt, { named, others, withheld }: Candidates, size: StepSize): Failure<string> {
  const best = [...named, ...others.toSorted((a, b) => b.cpus - a.cpus)].slice(0, size.maxNodes);
  const wanted = { resource: 'cpus', needed: size.cpus } as const;
  return withheld === 0 && best.length === size.maxNodes
    ? stop(attempt, ERRORS.tooManyCpus, { kind: 'too-large', ...wanted, limit: cpusOf(best) })
    : stop(attempt, ERRORS.busy, { kind: 'too-few', ...wanted, free: cpusOf(best) });
}

/**
 * The nodes that a step takes beside those it names: as many as it may have, and only nodes without a step if those
 * will do. A step that has named as many as it needs takes none here.
 */
function nodesInTurn(
  attempt: Attempt,
  candidates: Candidates,
  size: StepSize,
  cursor: number,
): Result<readonly NodeOffer[], string> {
  const { named, others, idle } = candidates;
  const least = size.minNodes - named.length;
  if (least <= 0) return succeed([]);
  if (least > others.length) {
    const free = named.length + others.length;
    return stop(attempt, ERRORS.busy, { kind: 'too-few', resource: 'nodes', needed: size.minNodes, free });
  }
  const cpus = size.cpus - sumBy(named, (offer) => offer.cpus);
  const pools = [
    ['idle', idle],
    [attempt.request.relative === null ? 'busy' : 'relative', others],
  ] as const;
  for (const [pass, pool] of pools.filter(([, { length }]) => length >= least)) {
    const taken = takeInTurn(attempt.order, pool, Math.min(size.maxNodes - named.length, pool.length), cpus, cursor);
    if (taken) return succeed(take(attempt, pass, taken));
  }
  return tooFewCpus(attempt, candidates, size);
}

/**
 * Nodes that are short of CPUs are joined by the job's first others, up to the most that the step allows. If that is
 * not enough, it waits for what other steps hold or for a node that is down, and is otherwise refused.
 */
function withEnoughCpus(
  attempt: Attempt,
  { others, withheld }: Candidates,
  size: StepSize,
  chosen: readonly NodeOffer[],
): Result<readonly NodeOffer[], string> {
  const missing = size.cpus - cpusOf(chosen);
  if (missing <= 0) return succeed(chosen);
  const taken = new Set(chosen);
  const spare = others.filter((offer) => !taken.has(offer)).slice(0, Math.max(0, size.maxNodes - chosen.length));
  const amounts = spare.map(({ cpus }) => signed(cpus));
  const count = countToReach(missing, amounts);
  const all = [...chosen, ...take(attempt, 'more-cpus', spare.slice(0, count ?? Infinity))];
  if (count !== null) return succeed(all);
  const free = cpusOf(all);
  const waits = free + withheld >= size.cpus || attempt.job.nodes.some(({ node }) => !attempt.isUp(node.index));
  const error = waits ? ERRORS.busy : ERRORS.nodeConfiguration;
  return stop(attempt, error, { kind: 'too-few', resource: 'cpus', needed: size.cpus, free });
}

/** Steps go round their job: each search starts after the last node, switch or block that the one before took, or under `--relative` afresh. */
export function pickNodes(attempt: Attempt): Result<PickedNodes, string> {
  const { request, order, usage, cluster } = attempt;
  const candidates = candidateNodes(attempt);
  if (!candidates.ok) return candidates;
  const named = take(attempt, 'named', candidates.value.named);
  const size = stepSize(attempt, candidates.value);
  if (!size.ok) return size;
  const { rules } = cluster.settings;
  const start = request.relative !== null && rules.relativeStepStartsAfresh ? 0 : usage.cursor;
  const inTurn = nodesInTurn(attempt, candidates.value, size.value, start);
  if (!inTurn.ok) return inTurn;
  const chosen = withEnoughCpus(attempt, candidates.value, size.value, [...named, ...inTurn.value]);
  if (!chosen.ok) return chosen;
  const nodes = chosen.value.map(({ place }) => place).sort((a, b) => a - b);
  const last = rules.stepsResumeInPickingOrder ? inTurn.value.at(-1)?.place : nodes.at(-1);
  const cursor = last === undefined || !rules.stepsGoRoundTheJob ? start : order.turnAfter(last);
  return succeed({ nodes, tasks: size.value.tasks, cpus: size.value.cpus, cursor });
}
