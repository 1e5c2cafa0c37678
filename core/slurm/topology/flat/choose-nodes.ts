import { nodeIndex, type NodeIndex } from '../../../base/indexes';
import { at, cached, sum, sumBy, unique, upTo } from '../../../base/lists';
import { cpusPerCore } from '../../../model/cluster';
import type { JobDecision, Misfit } from '../../../model/decision/job';
import { freeMemory } from '../../select/cons-tres/offer/make-offer';
import type { Offer } from '../../select/cons-tres/offer/offer';
import type { NodeSet } from '../../select/node-set';
import { Canvass, NO_NODE, type Ground } from './canvass';
import { runStrategy, strategyFor } from './strategies';
import { Tally, type Field, type NodeCounts } from './tally';

export interface Quest extends Ground {
  readonly candidates: NodeSet;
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

/** A socket keeps its lowest cores, up to its limit. */
const withinLimits = (offer: Offer): Offer =>
  offer.gres.length === 0 || offer.cores.every(({ length }, socket) => length <= at(offer.limits, socket))
    ? offer
    : { ...offer, cores: offer.cores.map((cores, socket) => cores.slice(0, at(offer.limits, socket))) };

function announce({ mode: { shape }, counts, decisions }: Quest, candidates: number, firstPass: boolean): void {
  const hasTopology = shape.demands.length > 0;
  decisions.push({
    kind: 'nodes-chosen',
    strategy: strategyFor(shape, counts),
    candidates,
    nearGres: hasTopology ? firstPass : null,
    oversubscribed: false,
  });
}

const [MOST_NODES_LOOKED_INTO, MOST_LIMITED_NODES] = [16, 2];

/** For a job that was not placed: the first nodes that have the CPUs for it, and too little memory for those CPUs. */
function reportMemoryLimits({ mode: { shape, whenIdle }, decisions }: Quest, offered: readonly ChosenNode[]): void {
  if (whenIdle || !shape.tracksMemory || shape.memoryByGpus || shape.memory.per !== 'cpu') return;
  const memoryPerCpu = shape.memory.mebibytes;
  const wanted = Math.max(Math.ceil(Math.max(shape.minCpus, shape.gresCpus) / shape.minNodes), shape.gresCpusPerNode);
  const limits = offered.flatMap(({ node, offer }) => {
    const [cpus, free] = [Math.min(wanted, offer.freeCpus), freeMemory(offer.load)];
    return cpus * memoryPerCpu > free ? [{ kind: 'memory-limits-cpus' as const, node, cpus, memoryPerCpu, free }] : [];
  });
  decisions.push(...limits.slice(0, MOST_LIMITED_NODES));
}

/** A job for one node takes the first that will do, lightest first. */
function firstFit(quest: Quest): ChosenNode[] | null {
  const { mode, required, candidates, decisions } = quest;
  const { shape } = mode;
  const tooSmall: ChosenNode[] = [];
  for (const firstPass of [true, false]) {
    const canvass = new Canvass(quest);
    const field: Field = { shape, nodes: [], offers: [], unlisted: [], required: [], listedTasks: null };
    const tally = new Tally(field, { min: 1, preferred: 1, max: 1 }, firstPass);
    for (const nodes of required.length > 0
      ? [candidates.filter((node) => required.includes(node))]
      : candidates.byWeight) {
      for (let node = canvass.startOn(nodes).next(); canvass.offer && node !== NO_NODE; node = canvass.next()) {
        field.offers[0] = canvass.offer;
        if (tally.startOver().claim(0, tally.fit(0)) < Math.max(1, shape.minCpus) || !tally.hasGres) {
          if (firstPass && tooSmall.length < MOST_NODES_LOOKED_INTO) tooSmall.push({ node, offer: canvass.offer });
          continue;
        }
        canvass.report(decisions);
        announce(quest, required.length || candidates.size, firstPass);
        return [{ node, offer: withinLimits(at(field.offers, 0)) }];
      }
    }
    if (firstPass && shape.demands.length > 0 && canvass.offer) continue;
    canvass.report(decisions);
    break;
  }
  reportMemoryLimits(quest, tooSmall);
  return null;
}

/** What the best `most` nodes together still lack. No search can succeed then, however long it takes. */
function shortfall({ shape, offers, unlisted }: Field, { min, max }: NodeCounts): Misfit | null {
  const nodes = offers.length + sum(unlisted);
  if (nodes < min) return { resource: 'nodes', needed: min, free: nodes };
  const most = shape.request.spread ? Infinity : max;
  function lack(resource: string, needed: number, amount: (offer: Offer) => number): Misfit | null {
    // Nearly always the first few nodes settle it.
    for (let place = 0, sofar = 0; place < Math.min(most, offers.length); place++)
      if ((sofar += amount(at(offers, place))) >= needed) return null;
    const times = new Map<number, number>();
    offers.forEach((offer, place) =>
      times.set(amount(offer), (times.get(amount(offer)) ?? 0) + 1 + at(unlisted, place)),
    );
    let [left, free] = [most, 0];
    for (const [each, count] of [...times].sort(([a], [b]) => b - a)) {
      free += each * Math.min(left, count);
      left -= Math.min(left, count);
    }
    return free < needed ? { resource, needed, free } : null;
  }
  return shape.demands.reduce(
    (found, demand) =>
      found ??
      lack(demand.name, demand.overall, ({ gres }) => gres.find((stock) => stock.demand === demand)?.total ?? 0),
    lack('cpus', shape.minCpus, ({ cpus }) => Math.max(cpus, shape.minCpusPerNode, shape.gresCpusPerNode)),
  );
}

function restoreCores({ offers }: Field): void {
  const restored = new Map<Offer, Offer>();
  offers.forEach((offer, place) => {
    if (offer.cores !== offer.allCores)
      offers[place] = cached(restored, offer, () => ({ ...offer, cores: offer.allCores }));
  });
}

/** Slurm drops one node at a time, which is quadratic. Past so many looks at a node, each try here drops an eighth. */
const LOOKS_ONE_BY_ONE = 500_000;

function firstTry(field: Field, counts: NodeCounts, quest: Quest): Tally | null {
  const { shape, offers } = field;
  const capped =
    shape.tasks && !shape.tasksPerNode && counts.max > shape.tasks
      ? { ...counts, max: Math.max(shape.tasks, counts.min) }
      : counts;
  const tally = new Tally(field, capped, true);
  return runStrategy(strategyFor(shape, quest.counts), tally, upTo(offers.length)) === 'found' ? tally : null;
}

/** Tries with cores beside the GRES, then with any, and then without the poorest nodes, which can mislead the search. */
function search(field: Field, counts: NodeCounts, quest: Quest): Tally | null {
  const { shape, offers, required } = field;
  const first = firstTry(field, counts, quest);
  if (first) return first;

  let among = upTo(offers.length);
  const poorestFirst = among
    .filter((place) => !required.includes(place))
    .sort((a, b) => at(offers, a).worth - at(offers, b).worth);
  for (let looks = 0; ; looks += among.length) {
    restoreCores(field);
    const tally = new Tally(field, counts, false);
    const outcome = runStrategy(strategyFor(shape, quest.counts), tally, among);
    if (outcome === 'found') return tally;
    const dropped = new Set(poorestFirst.splice(0, looks < LOOKS_ONE_BY_ONE ? 1 : Math.ceil(poorestFirst.length / 8)));
    if (outcome === 'hopeless' || among.length - dropped.size < counts.min || poorestFirst.length === 0) break;
    among = among.filter((place) => !dropped.has(place));
  }
  quest.decisions.push({ kind: 'no-combination', candidates: offers.length, whenIdle: quest.mode.whenIdle });
  return null;
}

/** The nodes that make an offer. Of neighbours in one state only the first `listed` are named, and the rest counted. */
function survey(quest: Quest, listed: number, decisions: JobDecision[]): Field {
  const { mode, candidates, listedTasks } = quest;
  const canvass = new Canvass(quest).startOn(candidates);
  const [nodes, offers, unlisted]: [NodeIndex[], Offer[], number[]] = [[], [], []];
  for (let node = canvass.next(); canvass.offer && node !== NO_NODE; node = canvass.next()) {
    const alike = 1 + canvass.skipAlike();
    for (let offset = 0; offset < Math.min(alike, listed); offset++) {
      nodes.push(nodeIndex(node + offset));
      offers.push(canvass.offer);
      unlisted.push(offset === listed - 1 ? alike - listed : 0);
    }
  }
  canvass.report(decisions);
  const places = quest.required.length > 0 ? new Map(nodes.map((node, place) => [node, place])) : null;
  const required = places ? unique(quest.required).map((node) => places.get(node) ?? -1) : [];
  return { shape: mode.shape, nodes, offers, unlisted, required, listedTasks };
}

/** The usual search takes neighbours from the front, so it need not know more of them by name than it could take. */
function worthListing({ mode, counts, required, vacancies }: Quest, least: number): number {
  const fromTheFront = strategyFor(mode.shape, counts) === 'best-run' && required.length === 0;
  return fromTheFront && (vacancies || mode.whenIdle)
    ? 1 + Math.min(counts.max, Math.max(least, counts.preferred, 32))
    : Infinity;
}

function chosenBy({ chosen, field: { nodes, offers } }: Tally): ChosenNode[] {
  const limited = new Map<Offer['limits'], { from: Offer['cores']; to: Offer['cores'] }>();
  function trimmed(offer: Offer): Offer {
    if (offer.gres.length === 0) return offer;
    const known = limited.get(offer.limits);
    const to = known?.from === offer.cores ? known.to : withinLimits(offer).cores;
    limited.set(offer.limits, { from: offer.cores, to });
    return to === offer.cores ? offer : { ...offer, cores: to };
  }
  return [...chosen]
    .sort((a, b) => a - b)
    .map((place) => {
      const offer = trimmed(at(offers, place));
      const cpus =
        offer.gres.length === 0
          ? offer.cpus
          : Math.min(offer.cpus, sumBy(offer.cores, ({ length }) => length) * cpusPerCore(offer.load.type));
      return { node: at(nodes, place), offer: cpus === offer.cpus ? offer : { ...offer, cpus } };
    })
    .filter(({ offer }) => offer.cpus > 0);
}

/** The nodes for a job, ascending, each with what it gives; null where there are none. */
export function chooseNodes(quest: Quest): ChosenNode[] | null {
  const { shape, whenIdle } = quest.mode;
  if (strategyFor(shape, quest.counts) === 'first-fit') return firstFit(quest);
  const min = Math.max(quest.counts.min, shape.tasksPerNode && Math.ceil(shape.tasks / shape.tasksPerNode));
  const counts = { ...quest.counts, min };
  const field = survey(quest, worthListing(quest, min), quest.decisions);
  if (field.required.includes(-1)) return null;
  const offered = (): ChosenNode[] =>
    field.nodes.slice(0, MOST_NODES_LOOKED_INTO).map((node, place) => ({ node, offer: at(field.offers, place) }));
  const lack = shortfall(field, counts);
  if (lack) {
    quest.decisions.push({ kind: 'too-little', ...lack, whenIdle });
    if (lack.resource === 'cpus') reportMemoryLimits(quest, offered());
    return null;
  }
  const unlisted = sum(field.unlisted);
  const tally =
    unlisted === 0
      ? search(field, counts, quest)
      : (firstTry(field, counts, quest) ?? search(survey(quest, Infinity, []), counts, quest));
  if (!tally) {
    reportMemoryLimits(quest, offered());
    return null;
  }
  announce(quest, field.nodes.length + unlisted, tally.firstPass);
  return chosenBy(tally);
}
