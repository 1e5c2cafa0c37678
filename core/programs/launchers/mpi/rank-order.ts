import * as Bits from '../../../base/bitmap';
import { at } from '../../../base/lists';
import type { LaunchHost } from '../launch';
import type { PlacedRank } from './mpi-command';
import type { MappedRank } from './map-ranks';
import { LEVELS, partsOf } from './parts';
import { mappedLevel, type Policy } from './policy';

/** For each key, how many like it came before. */
export function turnsOf(keys: readonly number[]): number[] {
  const seen = new Map<number, number>();
  return keys.map((key) => {
    const turn = seen.get(key) ?? 0;
    seen.set(key, turn + 1);
    return turn;
  });
}

/** What the ranks of one node are sorted by, the weightiest first. Ties stay in the order of mapping. */
function sortKeys(mappedRanks: readonly MappedRank[], host: LaunchHost, place: number, policy: Policy): number[][] {
  const { rankBy } = policy;
  if (rankBy === 'slot') return mappedRanks.map(() => [place]);
  if (rankBy === 'node') return mappedRanks.map((_, turn) => [turn, place]);
  if (rankBy === 'fill') return mappedRanks.map(({ part }) => [place, part]);
  if (rankBy === 'span') return turnsOf(mappedRanks.map(({ part }) => part)).map((turn) => [turn, place]);
  // Any other names a kind of part, and each of those gets a rank in turn.
  const mapped = partsOf(host, mappedLevel(policy));
  const ranked = partsOf(host, LEVELS.find((level) => level === rankBy) ?? 'node');
  const turns = new Map<number, number>();
  const waiting = new Set(mappedRanks.keys());
  for (let turn = 0; waiting.size > 0; turn++) {
    const part = at(ranked, turn % ranked.length);
    const next = [...waiting].find((local) => Bits.overlaps(at(mapped, at(mappedRanks, local).part), part));
    if (next === undefined) continue;
    turns.set(next, turn);
    waiting.delete(next);
  }
  return mappedRanks.map((_, local) => [place, turns.get(local) ?? 0]);
}

/** Numbers the ranks as --rank-by says. */
export function inRankOrder(
  mappedRanks: readonly (readonly MappedRank[])[],
  hosts: readonly LaunchHost[],
  policy: Policy,
): PlacedRank[] {
  const all = mappedRanks.flatMap((own, host) => {
    const keys = sortKeys(own, at(hosts, host), host, policy);
    return own.map(({ cpus }, local) => ({ host, cpus, key: at(keys, local) }));
  });
  return all.sort(({ key: a }, { key: b }) => at(a, 0) - at(b, 0) || (a[1] ?? 0) - (b[1] ?? 0));
}
