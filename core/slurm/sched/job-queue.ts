import { cached, groupBy } from '../../base/lists';
import type { Partition } from '../../model/cluster';
import { Line } from './line';

/** A pending job's place in the queue. */
export interface Ticket {
  readonly key: string;
  readonly arrival: number;
  readonly partitions: readonly Partition[];
  /** Shared by the tasks of an array that arrived together. */
  readonly array: { readonly id: number; lastArrival: number } | null;
}

/** One job's turn in the partitions of one `PriorityTier`, in the order in which it named them. */
export interface Turn {
  readonly ticket: Ticket;
  readonly partitions: readonly Partition[];
}

/** Where a pass stands in each partition's line: the next arrival to look at. The scheduler may move a mark on. */
export type Marks = Map<Partition, number>;

const byTier = (partitions: Iterable<Partition>): Partition[][] =>
  [...groupBy(partitions, ({ priorityTier }) => priorityTier)].sort(([a], [b]) => b - a).map(([, tier]) => tier);

/** The order in which pending jobs are tried: higher `PriorityTier` first, then first in, first out. */
export class JobQueue {
  private readonly tickets: Map<string, Ticket>;
  private readonly lines: Map<Partition, Line<Ticket>>;
  /** The partitions that have a line, the highest tier first. */
  private tiers: readonly (readonly Partition[])[];
  private last: Ticket | null;

  constructor(original?: JobQueue) {
    this.tickets = new Map(original?.tickets);
    this.lines = new Map([...(original?.lines ?? [])].map(([partition, line]) => [partition, line.clone()]));
    this.tiers = original?.tiers ?? [];
    this.last = original?.last ? { ...original.last, array: null } : null;
  }

  get isEmpty(): boolean {
    return this.tickets.size === 0;
  }

  ticketOf(key: string): Ticket | undefined {
    return this.tickets.get(key);
  }

  add(key: string, partitions: readonly Partition[], arrayId: number | null): void {
    if (this.tickets.has(key)) return;
    const arrival = (this.last?.arrival ?? 0) + 1;
    const together = this.last?.array?.id === arrayId && this.tickets.has(this.last.key) ? this.last.array : null;
    const array = arrayId === null ? null : (together ?? { id: arrayId, lastArrival: arrival });
    if (array) array.lastArrival = arrival;
    this.last = { key, arrival, partitions, array };
    this.tickets.set(key, this.last);
    const known = this.lines.size;
    for (const partition of partitions) cached(this.lines, partition, () => new Line()).add(this.last);
    if (this.lines.size > known) this.tiers = byTier(this.lines.keys());
  }

  delete(key: string): void {
    const ticket = this.tickets.get(key);
    if (!ticket) return;
    this.tickets.delete(key);
    for (const partition of ticket.partitions) this.lines.get(partition)?.delete(ticket);
  }

  /** Jobs may leave and join meanwhile. */
  *turns(marks: Marks = new Map()): Generator<Turn, undefined> {
    for (const tier of this.tiers)
      for (let turn = this.nextTurn(tier, marks); turn; turn = this.nextTurn(tier, marks)) {
        for (const partition of turn.partitions) marks.set(partition, turn.ticket.arrival + 1);
        yield turn;
      }
  }

  private nextTurn(tier: readonly Partition[], marks: Marks): Turn | null {
    const heads = tier.map((partition) => this.lines.get(partition)?.firstFrom(marks.get(partition) ?? 0));
    const ticket = heads.reduce((first, head) => (head && head.arrival < (first?.arrival ?? Infinity) ? head : first));
    if (!ticket) return null;
    return { ticket, partitions: ticket.partitions.filter((partition) => heads[tier.indexOf(partition)] === ticket) };
  }
}
