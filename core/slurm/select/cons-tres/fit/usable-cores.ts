import * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { at, sum, upTo } from '../../../../base/lists';
import { dealInRounds, fillInOrder } from '../dealing';
import type { SocketCores } from '../offer/offer';

/** The cores that a job may still have on a node. A socket's limit can fall without saying which of its cores go. */
export interface UsableCores {
  readonly cores: SocketCores;
  readonly limits: readonly number[];
}

export const allOf = (cores: SocketCores): UsableCores => ({ cores, limits: cores.map(({ length }) => length) });

export const countOf = ({ limits }: UsableCores): number => sum(limits);

/** A socket keeps its lowest cores, up to its limit. */
export const withinLimits = ({ cores, limits }: UsableCores): SocketCores =>
  cores.every(({ length }, socket) => length <= at(limits, socket))
    ? cores
    : cores.map((own, socket) => own.slice(0, at(limits, socket)));

/** A socket whose limit is none has no cores to choose from either. */
const limitedTo = (cores: SocketCores, limits: readonly number[]): UsableCores => ({
  cores: cores.map((own, socket) => (at(limits, socket) > 0 ? own : [])),
  limits,
});

const limitsOn = (limits: readonly number[], sockets: readonly number[]): number[] =>
  limits.map((limit, socket) => (sockets.includes(socket) ? limit : 0));

export const onlyOn = ({ cores, limits }: UsableCores, sockets: readonly number[]): UsableCores =>
  limitedTo(cores, limitsOn(limits, sockets));

/** How much each socket loses when `count` cores go from `sockets`, each emptied before the next is touched. */
function losses(limits: readonly number[], sockets: readonly number[], count: number): number[] {
  const lost = fillInOrder(
    sockets.map((socket) => at(limits, socket)),
    count,
  );
  return limits.map((_, socket) => (sockets.includes(socket) ? at(lost, sockets.indexOf(socket)) : 0));
}

/** Without up to `count` cores of `sockets`, in the order given. A socket loses its highest. */
export function withoutHighest(usable: UsableCores, sockets: readonly number[], count: number): UsableCores {
  if (sockets.length === 0) return usable;
  const { cores, limits } = usable;
  const lost = losses(limits, sockets, count);
  return limitedTo(
    cores.map((own, socket) => own.slice(0, Math.max(0, own.length - at(lost, socket)))),
    limits.map((limit, socket) => limit - at(lost, socket)),
  );
}

/**
 * At most `count` cores. The `favoured` sockets lose theirs last, and stay as level as they can, so that each keeps a
 * core for its devices; where they cannot be level, the higher sockets have one more.
 */
export function trimmedTo(usable: UsableCores, count: number, favoured: readonly number[]): UsableCores {
  if (countOf(usable) <= count) return usable;
  const { cores, limits } = usable;
  const others = upTo(limits.length).filter((socket) => !favoured.includes(socket));
  const lost = losses(limits, others, countOf(usable) - count);
  const kept = dealInRounds(limitsOn(limits, favoured).reverse(), count).reverse();
  return limitedTo(
    cores,
    limits.map((limit, socket) => (favoured.includes(socket) ? at(kept, socket) : limit - at(lost, socket))),
  );
}

const without = (cores: SocketCores, gone: readonly CoreIndex[]): SocketCores =>
  cores.map((own) => own.filter((core) => !gone.includes(core)));

const among = (cores: SocketCores, restricted: Bits.Bitmap<CoreIndex>): CoreIndex[] =>
  cores.flat().filter((core) => Bits.has(restricted, core));

/** With only `keep` of the cores that `RestrictedCoresPerGPU` guards. The lowest of `sockets` go, in the order given. */
export function keepingLastRestricted(
  { cores, limits }: UsableCores,
  restricted: Bits.Bitmap<CoreIndex>,
  keep: number,
  sockets: readonly number[],
): UsableCores {
  const excess = Math.max(0, among(cores, restricted).length - keep);
  const exposed = sockets.map((socket) => at(cores, socket));
  const left = without(cores, among(exposed, restricted).slice(0, excess));
  return {
    cores: left,
    limits: limits.map((limit, socket) => Math.max(0, limit - at(cores, socket).length + at(left, socket).length)),
  };
}

/** With only the lowest `keep` of the cores that `RestrictedCoresPerGPU` guards. */
export function keepingFirstRestricted(
  { cores, limits }: UsableCores,
  restricted: Bits.Bitmap<CoreIndex>,
  keep: number,
): UsableCores {
  const left = without(cores, among(cores, restricted).slice(keep));
  return { cores: left, limits: limits.map((limit, socket) => Math.min(limit, at(left, socket).length)) };
}
