/** Neighbouring bits that are drawn as one piece. */
export interface BitRun {
  readonly first: number;
  length: number;
  /** When the first of them was set, counting from 0; null where they are not set. */
  readonly turn: number | null;
}

/** A run ends with its group, and wherever the next bit was not the next to be set. */
export function bitRuns(size: number, group: number, set: readonly number[]): BitRun[] {
  const turns = new Array<number | null>(size).fill(null);
  set.forEach((bit, turn) => {
    turns[bit] = turn;
  });
  const runs: BitRun[] = [];
  turns.forEach((turn, bit) => {
    const open = bit % group === 0 ? undefined : runs.at(-1);
    if (open && turn === (open.turn === null ? null : open.turn + open.length)) open.length++;
    else runs.push({ first: bit, length: 1, turn });
  });
  return runs;
}
