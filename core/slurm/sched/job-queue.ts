import { bisector } from 'd3-array';
import { at } from '../../base/lists';
import type { Controller } from '../controller/controller';
import { byPriority, turnsOf, withPreemptorsFirst, type Ticket, type Turn } from './queue-order';
import { QueueWalk, type Line } from './queue-walk';
import { sharedStanding } from './standing';

interface OwnLine extends Line {
  turns: Turn[];
  front: number;
}

const places = bisector<Turn, Turn>(byPriority);

/** The pending jobs, in the order in which they are tried. Each partition has a line of its own, so that a pass can skip it. */
export class JobQueue<Own extends Ticket> {
  private readonly tickets: Map<string, Own>;
  private lines: OwnLine[];
  /** They join the lines when the next walk starts. */
  private arrivals: Ticket[];
  /** How many have left since the lines were last cleared of such. */
  private departures: number;
  private components: number;
  /** The one line that there is where preemption bears on the order; null once a job has come or gone. */
  private mixed: Line | null = null;

  constructor(original?: JobQueue<Own>) {
    this.tickets = new Map(original?.tickets);
    this.lines = original?.lines.map((line) => ({ ...line, turns: line.turns.slice() })) ?? [];
    this.arrivals = original?.arrivals.slice() ?? [];
    this.departures = original?.departures ?? 0;
    this.components = original?.components ?? 0;
  }

  get size(): number {
    return this.tickets.size;
  }

  get hasHeterogeneousJobs(): boolean {
    return this.components > 0;
  }

  /** In order of arrival. */
  get all(): Iterable<Own> {
    return this.tickets.values();
  }

  ticketOf(key: string): Own | undefined {
    return this.tickets.get(key);
  }

  /** It takes the place of an earlier one for the same job. */
  add(ticket: Own): void {
    // A change to one component can move the others.
    if (ticket.isComponent && this.tickets.has(ticket.key))
      for (const component of this.componentsOf(ticket)) this.place({ ...component });
    this.place(ticket);
  }

  private place(ticket: Own): void {
    this.forget(ticket.key);
    this.tickets.set(ticket.key, ticket);
    this.arrivals.push(ticket);
    this.components += Number(ticket.isComponent);
    this.mixed = null;
  }

  delete(key: string): void {
    this.forget(key);
    this.tickets.delete(key);
  }

  /** Every job takes its place afresh, since priorities or reservations have changed. */
  reorder(change: (ticket: Own) => Own): void {
    for (const ticket of this.tickets.values()) this.tickets.set(ticket.key, change(ticket));
    this.lines = [];
    this.arrivals = [...this.tickets.values()];
    this.departures = 0;
    this.mixed = null;
  }

  /** Slurm sorts only the jobs that may be tried, which matters where the order has circles. */
  walk(controller: Controller, isEligible: (key: string) => boolean): QueueWalk {
    const isQueued = (ticket: Ticket): boolean => this.tickets.get(ticket.key) === ticket;
    this.tidy(isQueued);
    this.admitArrivals(controller, isQueued);
    const { plugin } = controller.cluster.settings.scheduling.preempt;
    const isMixed = plugin === 'qos' || (plugin === 'partition_prio' && controller.reservations.all.length > 0);
    if (!isMixed) return new QueueWalk(this.lines, isQueued);
    this.mixed ??= this.mixedLine(controller, isEligible);
    return new QueueWalk([this.mixed], isQueued);
  }

  /** Which jobs may be tried has changed. */
  forgetOrder(): void {
    this.mixed = null;
  }

  private componentsOf({ components }: Ticket): Own[] {
    return components.flatMap((key) => this.tickets.get(key) ?? []);
  }

  private turnsOf(controller: Controller, ticket: Ticket): Turn[] {
    const rule = ticket.isComponent ? controller.cluster.settings.scheduling.backfill.hetjobPriority : null;
    return turnsOf(controller, ticket, rule && sharedStanding(rule, this.componentsOf(ticket)));
  }

  private mixedLine(controller: Controller, isEligible: (key: string) => boolean): Line {
    const tickets = [...this.tickets.values()].sort((a, b) => a.id - b.id);
    const turns = (wanted: boolean): Turn[] =>
      tickets.filter(({ key }) => isEligible(key) === wanted).flatMap((ticket) => this.turnsOf(controller, ticket));
    return { turns: [...turns(false), ...withPreemptorsFirst(controller, turns(true))], front: 0, isMixed: true };
  }

  private forget(key: string): void {
    const ticket = this.tickets.get(key);
    if (!ticket) return;
    this.departures++;
    this.components -= Number(ticket.isComponent);
    this.mixed = null;
  }

  private tidy(isQueued: (ticket: Ticket) => boolean): void {
    const isCluttered = this.departures > Math.sqrt(this.tickets.size) * 8;
    for (const line of this.lines) {
      if (isCluttered) {
        line.turns = line.turns.filter(({ ticket }) => isQueued(ticket));
        line.front = 0;
      }
      while (line.front < line.turns.length && !isQueued(at(line.turns, line.front).ticket)) line.front++;
    }
    if (!isCluttered) return;
    this.departures = 0;
    this.lines = this.lines.filter(({ turns }) => turns.length > 0);
  }

  private admitArrivals(controller: Controller, isQueued: (ticket: Ticket) => boolean): void {
    if (this.arrivals.length === 0) return;
    const turns = this.arrivals.flatMap((ticket) => (isQueued(ticket) ? this.turnsOf(controller, ticket) : []));
    this.arrivals = [];
    for (const turn of turns.sort(byPriority)) {
      const line = this.lineOf(turn);
      line.turns.splice(places.right(line.turns, turn, line.front), 0, turn);
    }
  }

  private lineOf({ partition, reservation }: Turn): OwnLine {
    const known = this.lines.find(
      ({ turns: [first] }) => first?.partition === partition && first.reservation === reservation,
    );
    return known ?? at(this.lines, this.lines.push({ turns: [], front: 0, isMixed: false }) - 1);
  }
}

/** A queue, for those that only look at it. */
export type ReadonlyQueue = Pick<JobQueue<Ticket>, 'size' | 'hasHeterogeneousJobs' | 'ticketOf' | 'walk'>;
