import { at, inOrder, sumBy, upTo } from '../../../../base/lists';
import { stockWith, type GresOffer } from '../offer/offer';
import type { UsableCores } from './usable-cores';

/** What the sockets of a node can do for one demand. */
export interface SocketSupply {
  /** The sockets with the most cores come first: their devices are used first. */
  readonly order: readonly number[];
  /** The devices that each socket adds to those that are near every socket. */
  readonly devices: readonly number[];
  /** The sockets, in order, from which a task would reach no device, or fewer than `--gpus-per-socket`. */
  readonly lacking: readonly number[];
}

/** A socket counts only as many of its devices as its own cores can serve, at `cpusEach` for one. */
export function socketSupply(
  { bySocket, anywhere, demand }: GresOffer,
  { limits }: UsableCores,
  threads: number,
  cpusEach: number,
): SocketSupply {
  const order = inOrder(upTo(limits.length), (a, b) => at(limits, b) - at(limits, a));
  const devices = limits.map((cores, socket) =>
    Math.min(bySocket?.[socket] ?? 0, cpusEach ? Math.floor((cores * threads) / cpusEach) : Infinity),
  );
  const lacking = order.filter((socket) => anywhere + at(devices, socket) < Math.max(1, demand.perSocket));
  return { order, devices, lacking };
}

/** Of the `open` sockets, the first few whose devices come to `goal`; all of them if some device is near every one. */
export function socketsNeeded(
  { anywhere }: GresOffer,
  { devices }: SocketSupply,
  open: readonly number[],
  goal: number,
): readonly number[] {
  if (anywhere > 0) return open;
  const stocked = open.filter((socket) => at(devices, socket) > 0);
  return stocked.filter((_, turn) => sumBy(stocked.slice(0, turn), (earlier) => at(devices, earlier)) < goal);
}

/** The job gives up the devices of `sockets`. They stay lost to it in every later attempt. */
export function withoutDevicesOn(stock: GresOffer, sockets: readonly number[]): GresOffer {
  const { bySocket, total } = stock;
  const lost = sumBy(sockets, (socket) => bySocket?.[socket] ?? 0);
  if (!bySocket || lost === 0) return stock;
  const left = bySocket.map((count, socket) => (sockets.includes(socket) ? 0 : count));
  return stockWith(stock, { bySocket: left, total: total - lost });
}
