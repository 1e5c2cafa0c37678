import { largestPassing } from '../../base/bisect';
import { at } from '../../base/lists';
import { byPriority, type Ticket, type Turn } from './queue-order';

/** Turns in their order. Unless it `isMixed`, they are all in one partition and one reservation. */
export interface Line {
  readonly turns: readonly Turn[];
  /** Those before this place have left the queue. */
  readonly front: number;
  readonly isMixed: boolean;
}

interface Cursor {
  readonly line: Line;
  place: number;
}

const isSameArray = (a: Turn, b: Turn): boolean =>
  a.ticket.id === b.ticket.id && a.ticket.submitted === b.ticket.submitted && a.priority === b.priority;

/** One pass down the queue. Jobs may leave meanwhile; those that join are not seen. */
export class QueueWalk {
  private readonly cursors: Cursor[];
  private last: Cursor | null = null;

  constructor(
    lines: readonly Line[],
    readonly isQueued: (ticket: Ticket) => boolean,
  ) {
    this.cursors = lines.map((line) => ({ line, place: line.front }));
  }

  next(): Turn | null {
    let first: Turn | null = null;
    for (const cursor of this.cursors) {
      const { turns } = cursor.line;
      while (cursor.place < turns.length && !this.isQueued(at(turns, cursor.place).ticket)) cursor.place++;
      const head = turns[cursor.place];
      if (!head || (first && byPriority(first, head) < 0)) continue;
      first = head;
      this.last = cursor;
    }
    if (first && this.last) this.last.place++;
    return first;
  }

  /** Leaves out what follows the last turn in its partition and reservation, where that can be done at no cost. */
  skipLine(): void {
    if (this.last && !this.last.line.isMixed) this.last.place = this.last.line.turns.length;
  }

  /** Leaves out the tasks that follow the last turn's in its array. Slurm keeps them as one job. */
  skipArray(): void {
    const { last } = this;
    if (!last || last.line.isMixed) return;
    const { turns } = last.line;
    const turn = at(turns, last.place - 1);
    if (turn.ticket.task === null || turn.prefers) return;
    last.place = largestPassing(last.place, turns.length - 1, (place) => isSameArray(turn, at(turns, place))) + 1;
  }

  /** Whether every turn that is left is one for which `isIdle` holds, as far as the lines' heads tell. */
  hasOnly(isIdle: (turn: Turn) => boolean): boolean {
    return this.cursors.every(({ line, place }) => {
      const head = line.turns[place];
      return !head || (!line.isMixed && isIdle(head));
    });
  }
}
