import { at } from '../../../base/lists';
import type { Tally } from './tally';

/** Neighbouring nodes of one weight. Required nodes link a run together but are not among its `places`. */
interface Run {
  readonly places: number[];
  size: number;
  cpus: number;
  weight: number | null;
  /** The first required node in it. */
  anchor: number | null;
}

function findRuns(tally: Tally, among: readonly number[], cpusOf: number[]): Run[] {
  const { nodes, offers, unlisted, shape } = tally.field;
  const hasRequired = tally.chosen.size > 0;
  const runs: Run[] = [];
  let run: Run = { places: [], size: 0, cpus: 0, weight: null, anchor: null };
  let previous = -2;
  for (const place of among) {
    const required = hasRequired && tally.chosen.has(place);
    const cpus = required ? 0 : (cpusOf[place] = tally.fit(place));
    if (!required && cpus === 0) continue;
    const { weight } = at(offers, place);
    const node = at(nodes, place);
    if (node !== previous + 1 || (run.weight !== null && run.weight !== weight && !shape.request.contiguous)) {
      if (run.places.length > 0) runs.push(run);
      run = { places: [], size: 0, cpus: 0, weight: required && node === previous + 1 ? -1 : null, anchor: null };
    }
    const more = at(unlisted, place);
    previous = node + more;
    if (required) run.anchor ??= place;
    else {
      run.places.push(place);
      run.size += 1 + more;
      run.cpus += cpus * (1 + more);
      run.weight = weight;
    }
  }
  return run.places.length > 0 ? [...runs, run] : runs;
}

function suffices(tally: Tally, { cpus, size, places }: Run): boolean {
  const { min, preferred } = tally.counts;
  return (
    cpus >= tally.cpusMissing && size >= tally.nodesMissing - Math.max(0, preferred - min) && tally.coveredBy(places)
  );
}

/** A run beside a required node, else the lightest; among equals the smallest that suffices, else the largest. */
function bestOf(tally: Tally, runs: readonly Run[]): { run: Run; enough: boolean } | null {
  const { contiguous } = tally.field.shape.request;
  let best: Run | null = null;
  let bestIsEnough = false;
  for (const run of runs) {
    const enough = suffices(tally, run);
    const better =
      !best ||
      (best.anchor === null && run.anchor !== null) ||
      (run.weight ?? 0) < (best.weight ?? 0) ||
      (run.weight === best.weight && (enough ? !bestIsEnough || run.cpus < best.cpus : run.cpus > best.cpus)) ||
      (contiguous && enough && !bestIsEnough);
    if (better) [best, bestIsEnough] = [run, enough];
  }
  return best && { run: best, enough: bestIsEnough };
}

/** Outwards from a required node; or, where one node will do, the smallest that does; or else from the start. */
function orderWithin(tally: Tally, { places, anchor }: Run, cpusOf: readonly number[]): readonly number[] {
  if (anchor !== null)
    return [...places.filter((place) => place > anchor), ...places.filter((place) => place < anchor).reverse()];
  if (tally.nodesMissing > 1) return places;
  let smallest: number | null = null;
  for (const place of places) {
    const cpus = at(cpusOf, place);
    if (cpus >= tally.cpusMissing && (smallest === null || cpus < at(cpusOf, smallest)) && tally.coveredBy([place]))
      smallest = place;
  }
  return smallest === null ? places : [smallest];
}

/** Slurm's default: as few runs of neighbouring nodes as possible. False where it came to nodes that are not listed. */
export function takeBestRuns(tally: Tally, among: readonly number[]): boolean {
  const { shape, required, nodes, unlisted } = tally.field;
  const cpusOf = new Array<number>(nodes.length).fill(0);
  let runs = findRuns(tally, among, cpusOf);
  if (shape.request.contiguous && required.length > 0) {
    runs = runs.filter(({ anchor }) => anchor !== null);
    if (runs.length > 1) return true;
  }
  while (tally.nodesAllowed > 0) {
    const best = bestOf(tally, runs);
    if (!best || (shape.request.contiguous && !best.enough)) break;
    for (const place of orderWithin(tally, best.run, cpusOf)) {
      if (tally.nodesAllowed === 0 || tally.complete) break;
      if (at(unlisted, place) > 0) return false;
      const lastChance = tally.nodesAllowed === 1 && best.run.anchor === null;
      if (!lastChance || at(cpusOf, place) >= tally.cpusMissing) tally.take(place, at(cpusOf, place));
    }
    if (tally.complete) break;
    runs.splice(runs.indexOf(best.run), 1);
  }
  return true;
}
