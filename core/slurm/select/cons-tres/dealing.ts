import { at, maxBy, sum } from '../../../base/lists';

/** Shares out up to `total`, filling each room before the next. */
export function fillInOrder(rooms: readonly number[], total: number): number[] {
  let left = Math.max(0, total);
  return rooms.map((room) => {
    const taken = Math.min(room, left);
    left -= taken;
    return taken;
  });
}

/**
 * Shares out up to `total` by going round the rooms, and passes over those that are full. `heldAfter` says what a room
 * without limit has after so many rounds, and must grow with each.
 */
export function dealInRounds(
  rooms: readonly number[],
  total: number,
  heldAfter: (rounds: number, place: number) => number = (rounds) => rounds,
): number[] {
  if (rooms.length === 1 || total <= 0 || total >= sum(rooms)) return fillInOrder(rooms, total);
  const after = (rounds: number): number[] => rooms.map((room, place) => Math.min(room, heldAfter(rounds, place)));
  let whole = 0;
  let tooMany =
    1 +
    Math.min(
      total,
      maxBy(rooms, (room) => room),
    );
  while (tooMany - whole > 1) {
    const rounds = (whole + tooMany) >> 1;
    const dealt = rooms.reduce((sofar, room, place) => sofar + Math.min(room, heldAfter(rounds, place)), 0);
    if (dealt <= total) whole = rounds;
    else tooMany = rounds;
  }
  const held = after(whole);
  const lastRound = fillInOrder(
    after(whole + 1).map((count, place) => count - at(held, place)),
    total - sum(held),
  );
  return held.map((count, place) => count + at(lastRound, place));
}
