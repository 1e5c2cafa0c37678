import type { WorkKey } from '../records';

interface Ticket {
  readonly key: WorkKey;
}

/** Pending jobs in order of arrival. A Set would do, but finding its first takes ever longer as the front leaves. */
export class JobQueue {
  private line: Ticket[] = [];
  private front = 0;
  private readonly tickets = new Map<WorkKey, Ticket>();

  get size(): number {
    return this.tickets.size;
  }

  clone(): JobQueue {
    const copy = new JobQueue();
    for (const key of this.tickets.keys()) copy.add(key);
    return copy;
  }

  add(key: WorkKey): void {
    if (this.tickets.has(key)) return;
    const ticket = { key };
    this.tickets.set(key, ticket);
    this.line.push(ticket);
  }

  delete(key: WorkKey): void {
    this.tickets.delete(key);
  }

  /** Jobs may leave and join meanwhile. */
  *values(): Generator<WorkKey, undefined> {
    if (this.line.length - this.front > 2 * this.size + 32) [this.line, this.front] = [[...this.tickets.values()], 0];
    const { line } = this;
    for (let place = this.front; place < line.length; place++) {
      const ticket = line[place];
      if (ticket && this.tickets.get(ticket.key) === ticket) yield ticket.key;
      else if (place === this.front && line === this.line) this.front++;
    }
  }
}
