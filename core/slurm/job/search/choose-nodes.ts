import type { NodeIndex } from '../../../base/indexes';
import { at, cached, groupBy, sumBy, unique, upTo } from '../../../base/lists';
import type { Result } from '../../../base/result';
import { cpusPerCore } from '../../../model/cluster';
import type { JobDecision, Misfit } from '../../../model/decision/job';
import type { NodeLoad } from '../node-load';
import { makeOffer, type Outlook } from '../offer/make-offer';
import type { Offer } from '../offer/offer';
import { runStrategy, strategyFor } from './strategies';
import { Tally, type Field, type NodeCounts } from './tally';

export interface Quest {
  readonly outlook: Outlook;
  /** Ascending. */
  readonly candidates: readonly NodeIndex[];
  /** `candidates`, lightest first. */
  readonly byWeight: () => readonly NodeIndex[];
  readonly loadOf: (node: NodeIndex) => NodeLoad;
  /** Ascending. */
  readonly required: readonly NodeIndex[];
  readonly listedTasks: readonly number[] | null;
  readonly counts: NodeCounts;
  readonly decisions: JobDecision[];
}

export interface ChosenNode {
  readonly node: NodeIndex;
  readonly offer: Offer;
}

const MOST_EXAMPLES = 8;

/** Asks each distinct load once, and remembers who was turned away. */
class Canvass {
  private readonly answers = new Map<
    NodeLoad,
    { result: Result<Offer, Misfit>; count: number; examples: NodeIndex[] }
  >();

  constructor(private readonly quest: Quest) {}

  offerOf(node: NodeIndex): Offer | null {
    const load = this.quest.loadOf(node);
    let answer = this.answers.get(load);
    if (!answer)
      this.answers.set(load, (answer = { result: makeOffer(this.quest.outlook, load), count: 0, examples: [] }));
    if (answer.result.ok) return answer.result.value;
    if (answer.count++ < MOST_EXAMPLES) answer.examples.push(node);
    return null;
  }

  /** One decision for each resource that was short, with the nearest miss. */
  report(): void {
    const refusals = [...this.answers.values()].flatMap(({ result, count, examples }) =>
      result.ok ? [] : [{ ...result.problem, count, examples }],
    );
    for (const same of groupBy(refusals, ({ resource }) => resource).values()) {
      const nearest = same.reduce((best, other) =>
        other.free - other.needed > best.free - best.needed ? other : best,
      );
      const examples = same
        .flatMap((refusal) => refusal.examples)
        .sort((a, b) => a - b)
        .slice(0, MOST_EXAMPLES);
      this.quest.decisions.push({
        kind: 'nodes-ruled-out',
        ...nearest,
        count: sumBy(same, ({ count }) => count),
        examples,
        whenIdle: this.quest.outlook.whenIdle,
      });
    }
  }
}

/** A socket keeps its lowest cores, up to its limit. */
const withinLimits = (offer: Offer): Offer =>
  offer.gres.length === 0
    ? offer
    : { ...offer, cores: offer.cores.map((cores, socket) => cores.slice(0, at(offer.limits, socket))) };

function announce({ outlook: { shape }, counts, decisions }: Quest, candidates: number, firstPass: boolean): void {
  const hasTopology = shape.demands.length > 0;
  decisions.push({
    kind: 'nodes-chosen',
    strategy: strategyFor(shape, counts),
    candidates,
    nearGres: hasTopology ? firstPass : null,
    oversubscribed: false,
  });
}

/** A job for one node takes the first that will do, lightest first. */
function firstFit(quest: Quest): ChosenNode[] | null {
  const {
    outlook: { shape },
    required,
  } = quest;
  const nodes = required.length > 0 ? required : quest.byWeight();
  for (const firstPass of shape.demands.length > 0 ? [true, false] : [true]) {
    const canvass = new Canvass(quest);
    const field: Field = { shape, nodes: [], offers: [], required: [], listedTasks: null };
    const tally = new Tally(field, { min: 1, preferred: 1, max: 1 }, firstPass);
    for (const node of nodes) {
      const offer = canvass.offerOf(node);
      if (!offer) continue;
      field.offers[0] = offer;
      if (tally.startOver().claim(0, tally.fit(0)) < Math.max(1, shape.minCpus) || !tally.hasGres) continue;
      canvass.report();
      announce(quest, nodes.length, firstPass);
      return [{ node, offer: withinLimits(at(field.offers, 0)) }];
    }
    if (!firstPass || shape.demands.length === 0) canvass.report();
  }
  return null;
}

/** What the best `most` nodes together still lack. No search can succeed then, however long it takes. */
function shortfall({ shape, offers }: Field, { min, max }: NodeCounts): Misfit | null {
  if (offers.length < min) return { resource: 'nodes', needed: min, free: offers.length };
  const times = new Map<Offer, number>();
  for (const offer of offers) times.set(offer, (times.get(offer) ?? 0) + 1);
  function best(amount: (offer: Offer) => number): number {
    let left = max;
    return sumBy(
      [...times].sort(([a], [b]) => amount(b) - amount(a)),
      ([offer, count]) => {
        const taken = Math.min(left, count);
        left -= taken;
        return taken * amount(offer);
      },
    );
  }
  const totals = [
    {
      resource: 'cpus',
      needed: shape.minCpus,
      free: best(({ cpus }) => Math.max(cpus, shape.minCpusPerNode, shape.gresCpusPerNode)),
    },
    ...shape.demands.map((demand) => ({
      resource: demand.name,
      needed: demand.overall,
      free: best(({ gres }) => gres.find((stock) => stock.demand === demand)?.total ?? 0),
    })),
  ];
  return totals.find(({ needed, free }) => free < needed) ?? null;
}

function restoreCores({ offers }: Field): void {
  const restored = new Map<Offer, Offer>();
  offers.forEach((offer, place) => {
    if (offer.cores !== offer.allCores)
      offers[place] = cached(restored, offer, () => ({ ...offer, cores: offer.allCores }));
  });
}

/** Dropping one node at a time is quadratic; on a large cluster the later tries drop more at once. */
const TRIES_ONE_BY_ONE = 64;

/** Tries with cores beside the GRES, then with any, and then without the poorest nodes, which can mislead the search. */
function search(field: Field, counts: NodeCounts, quest: Quest): Tally | null {
  const { shape, offers, required } = field;
  const strategy = strategyFor(shape, quest.counts);
  let among = upTo(offers.length);
  const capped =
    shape.tasks && !shape.tasksPerNode && counts.max > shape.tasks
      ? { ...counts, max: Math.max(shape.tasks, counts.min) }
      : counts;
  const first = new Tally(field, capped, true);
  const initial = [...offers];
  if (runStrategy(strategy, first, among) === 'found') return first;
  const lack = shortfall({ ...field, offers: initial }, counts);
  if (lack) quest.decisions.push({ kind: 'too-little', ...lack, whenIdle: quest.outlook.whenIdle });
  if (lack) return null;

  const poorestFirst = among
    .filter((place) => !required.includes(place))
    .sort((a, b) => at(offers, a).worth - at(offers, b).worth);
  for (let tries = 1; ; tries++) {
    restoreCores(field);
    const tally = new Tally(field, counts, false);
    const outcome = runStrategy(strategy, tally, among);
    if (outcome === 'found') return tally;
    const dropped = new Set(poorestFirst.splice(0, tries < TRIES_ONE_BY_ONE ? 1 : Math.ceil(poorestFirst.length / 8)));
    if (outcome === 'hopeless' || among.length - dropped.size < counts.min || poorestFirst.length === 0) break;
    among = among.filter((place) => !dropped.has(place));
  }
  quest.decisions.push({ kind: 'no-combination', candidates: offers.length, whenIdle: quest.outlook.whenIdle });
  return null;
}

/** The nodes for a job, ascending, each with what it gives; null where there are none. */
export function chooseNodes(quest: Quest): ChosenNode[] | null {
  const {
    outlook: { shape, whenIdle },
    candidates,
    decisions,
  } = quest;
  if (strategyFor(shape, quest.counts) === 'first-fit') return firstFit(quest);
  const canvass = new Canvass(quest);
  const nodes: NodeIndex[] = [];
  const offers: Offer[] = [];
  for (const node of candidates) {
    const offer = canvass.offerOf(node);
    if (!offer) continue;
    nodes.push(node);
    offers.push(offer);
  }
  canvass.report();
  const required = unique(quest.required).map((node) => nodes.indexOf(node));
  const counts = {
    ...quest.counts,
    min: Math.max(quest.counts.min, shape.tasksPerNode && Math.ceil(shape.tasks / shape.tasksPerNode)),
  };
  if (required.includes(-1)) return null;
  if (nodes.length < counts.min) {
    decisions.push({ kind: 'too-little', resource: 'nodes', needed: counts.min, free: nodes.length, whenIdle });
    return null;
  }
  const tally = search({ shape, nodes, offers, required, listedTasks: quest.listedTasks }, counts, quest);
  if (!tally) return null;
  announce(quest, nodes.length, tally.firstPass);
  return [...tally.chosen]
    .sort((a, b) => a - b)
    .flatMap((place) => {
      const offer = withinLimits(at(offers, place));
      const cpus =
        offer.gres.length === 0
          ? offer.cpus
          : Math.min(offer.cpus, sumBy(offer.cores, ({ length }) => length) * cpusPerCore(offer.load.type));
      return cpus > 0 ? [{ node: at(nodes, place), offer: cpus === offer.cpus ? offer : { ...offer, cpus } }] : [];
    });
}
