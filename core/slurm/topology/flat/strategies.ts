import { at, groupBy } from '../../../base/lists';
import type { NodeStrategy } from '../../../model/decision/job';
import type { Shape } from '../../select/shape';
import { takeBestRuns } from './best-run';
import type { NodeCounts, Tally } from './tally';

export function strategyFor({ request, settings, partition, minCpus }: Shape, counts: NodeCounts): NodeStrategy {
  const leastLoaded = settings.select.leastLoadedNodes || partition.leastLoadedNodes;
  if (counts.max === 1 && !leastLoaded) return 'first-fit';
  if (request.spread) return 'spread';
  if (leastLoaded) return 'least-loaded';
  return settings.schedulerParameters.includes('pack_serial_at_end') && minCpus === 1 && counts.preferred === 1
    ? 'from-the-end'
    : 'best-run';
}

function byWeight(tally: Tally, among: readonly number[]): number[][] {
  const { offers } = tally.field;
  const open = among.filter((place) => at(offers, place).cpus > 0 && !tally.chosen.has(place));
  return [...groupBy(open, (place) => at(offers, place).weight)].sort(([a], [b]) => a - b).map(([, places]) => places);
}

const finished = (tally: Tally): boolean => tally.complete || tally.nodesAllowed <= 0;

/** The node with the largest share of its CPUs free, again and again. */
function takeLeastLoaded(tally: Tally, among: readonly number[]): void {
  const { offers } = tally.field;
  const share = (place: number): number => at(offers, place).freeCpus / at(offers, place).load.type.cpus;
  for (const places of byWeight(tally, among)) {
    for (let lastFree = -1; !finished(tally);) {
      let best: number | null = null;
      // Slurm goes on with the CPUs of the last node that it looked at, not of the one that it picked.
      let cpus = 0;
      for (const place of places) {
        cpus = tally.fit(place);
        if (cpus === 0 || (best !== null && share(place) <= share(best))) continue;
        best = place;
        if (at(offers, place).freeCpus === lastFree) break;
      }
      if (best === null) break;
      places.splice(places.indexOf(best), 1);
      if (tally.take(best, cpus)) lastFree = at(offers, best).freeCpus;
    }
  }
}

function takeFromTheEnd(tally: Tally, among: readonly number[]): void {
  for (const place of byWeight(tally, among).flatMap((places) => places.reverse())) {
    if (!finished(tally)) tally.take(place, tally.fit(place));
  }
}

/** One task on as many nodes as allowed, then more tasks round them, then more nodes if that is not enough. */
function spread(tally: Tally, among: readonly number[]): void {
  const { shape, required } = tally.field;
  const room = new Map(among.map((place) => [place, tally.fit(place)]));
  const queues = byWeight(tally, among).map((places) =>
    places.filter((place) => room.get(place) && !required.includes(place)),
  );
  const used = new Map(required.map((place) => [place, shape.cpusPerTask]));
  const missing = (): number => [...used.values()].reduce((left, cpus) => left - cpus, shape.minCpus);
  for (let wanted = tally.nodesMissing; used.size !== tally.nodesAllowed || wanted > 0;) {
    const before = used.size;
    // Slurm takes a node of every weight even when it has enough, and so can pass the most that the job allows.
    for (const queue of before === tally.nodesAllowed ? [] : queues) {
      const short = Math.min(wanted, tally.nodesAllowed) - used.size;
      for (const place of queue.splice(0, Math.max(1, short))) used.set(place, shape.cpusPerTask);
    }
    wanted = 0;
    let open = [...used.keys()].sort((a, b) => a - b);
    for (let left = missing(); left > 0 && open.length > 0;) {
      open = open.filter((place) => (used.get(place) ?? 0) < (room.get(place) ?? 0));
      for (const place of open.slice(0, Math.ceil(left / shape.cpusPerTask))) {
        used.set(place, (used.get(place) ?? 0) + shape.cpusPerTask);
        left -= shape.cpusPerTask;
      }
    }
    if (used.size === before || (missing() <= 0 && tally.hasGres)) break;
  }
  for (const [place, cpus] of [...used].sort(([a], [b]) => a - b))
    tally.take(place, Math.max(cpus, shape.minCpusPerNode));
}

function takeRequired(tally: Tally): boolean {
  const { required, listedTasks, offers, shape } = tally.field;
  return required.every((place, index) => {
    if (tally.nodesAllowed <= 0) return false;
    const cpus = tally.fit(place);
    if (!listedTasks) return tally.take(place, cpus);
    const listed = Math.max(at(listedTasks, index) * shape.cpusPerTask, shape.minCpusPerNode, shape.gresCpusPerNode);
    offers[place] = { ...at(offers, place), cpus: listed };
    const used = cpus < listed ? 0 : tally.claim(place, listed, at(listedTasks, index));
    if (used > 0) tally.add(place, used);
    return used > 0;
  });
}

/** `hopeless`: the required nodes are at fault, so trying again with fewer others cannot help. */
export function runStrategy(
  strategy: NodeStrategy,
  tally: Tally,
  among: readonly number[],
): 'found' | 'failed' | 'hopeless' {
  const { shape, required } = tally.field;
  if (strategy !== 'best-run') tally.nodesAllowed = Math.min(tally.nodesAllowed, shape.tasks || Infinity);
  if (strategy === 'spread') spread(tally, among);
  else {
    if (!takeRequired(tally)) return 'hopeless';
    if (required.length > 0 && finished(tally)) return tally.complete ? 'found' : 'hopeless';
    if (strategy === 'least-loaded') takeLeastLoaded(tally, among);
    else if (strategy === 'from-the-end') takeFromTheEnd(tally, among);
    else if (!takeBestRuns(tally, among)) return 'failed';
  }
  return tally.acceptable ? 'found' : 'failed';
}
