import { at } from '../../base/lists';
import type { AdmittedJob } from '../controller/admit-job';
import type { Controller } from '../controller/controller';
import { outranks, type Contender } from '../controller/preemption';
import { mayUse } from '../controller/reservations/reservations';
import { byStanding, type Standing } from './standing';

/** A pending job, as far as its place in the queue goes. */
export interface Ticket {
  readonly key: string;
  /** That of its array, for a task. */
  readonly id: number;
  /** Its index in its array. */
  readonly task: number | null;
  readonly submitted: number;
  readonly admitted: AdmittedJob;
  /** In the order of its partitions. */
  readonly priorities: readonly number[];
  /** It is a component of a heterogeneous job. */
  readonly isComponent: boolean;
  /** Every component of its heterogeneous job; or just itself. */
  readonly components: readonly string[];
}

/** One way in which a job is tried. */
export interface Turn extends Contender, Standing {
  readonly ticket: Ticket;
  /** That of its whole heterogeneous job, where that counts against other jobs. */
  readonly shared: Standing | null;
  readonly reservation: string | null;
  /** It did not ask for the reservation, which draws it in. */
  readonly isMagnetic: boolean;
  /** Under `--prefer`, and not yet under `--constraint`. */
  readonly prefers: boolean;
  /** Among the turns of its job. */
  readonly place: number;
}

/** A job is tried in each of its partitions, in each magnetic reservation that it may use, and with and without `--prefer`. */
export function turnsOf({ reservations, now }: Controller, ticket: Ticket, shared: Standing | null = null): Turn[] {
  const { admitted, priorities, isComponent } = ticket;
  const { request, partitions, owner } = admitted;
  const magnetic = (request.reservation !== null || isComponent ? [] : reservations.at(now))
    .filter((reservation) => reservation.flags.includes('magnetic') && mayUse(reservation, owner))
    .sort((a, b) => a.start - b.start);
  const turns: Turn[] = [];
  for (const reservation of [...magnetic.map(({ name }) => name), request.reservation])
    for (const prefers of request.prefer === null ? [false] : [true, false])
      for (const [index, partition] of partitions.entries())
        turns.push({
          ticket,
          shared,
          admitted,
          partition,
          isInReservation: reservation !== null,
          tier: partition.priorityTier,
          priority: at(priorities, index),
          reservation,
          isMagnetic: reservation !== request.reservation,
          prefers,
          place: turns.length,
        });
  return turns;
}

const standTogether = (a: Turn, b: Turn): boolean =>
  a.shared !== null && a.ticket.components[0] === b.ticket.components[0];

/** Of two that stand equally, the one submitted earlier comes first. */
export const byPriority = (a: Turn, b: Turn): number =>
  (standTogether(a, b) ? byStanding(a, b) : byStanding(a.shared ?? a, b.shared ?? b)) ||
  a.ticket.submitted - b.ticket.submitted ||
  a.ticket.id - b.ticket.id ||
  (a.ticket.task ?? 0) - (b.ticket.task ?? 0) ||
  a.place - b.place;

/** The C library's sort. Where the order has circles, another sort would give another result. */
function mergeSorted(turns: readonly Turn[], compare: (a: Turn, b: Turn) => number): readonly Turn[] {
  if (turns.length < 2) return turns;
  const half = turns.length >> 1;
  const [left, right] = [mergeSorted(turns.slice(0, half), compare), mergeSorted(turns.slice(half), compare)];
  const merged: Turn[] = [];
  let [fromLeft, fromRight] = [0, 0];
  while (fromLeft < left.length && fromRight < right.length)
    merged.push(compare(at(left, fromLeft), at(right, fromRight)) <= 0 ? at(left, fromLeft++) : at(right, fromRight++));
  return merged.concat(left.slice(fromLeft), right.slice(fromRight));
}

/** A job that could preempt another comes before it, whatever their priorities. */
export function goesBefore({ cluster, partitions }: Controller, a: Turn, b: Turn): boolean {
  if (!outranks(cluster, a, b)) return false;
  const byQos = cluster.settings.scheduling.preempt.plugin === 'qos';
  return byQos || partitions.nodesOf(a.partition).overlaps(partitions.nodesOf(b.partition));
}

/** The turns, given in order of submission, with preemptors put before those that they could preempt. */
export const withPreemptorsFirst = (controller: Controller, turns: readonly Turn[]): readonly Turn[] =>
  mergeSorted(turns, (a, b) =>
    goesBefore(controller, a, b) ? -1 : goesBefore(controller, b, a) ? 1 : byPriority(a, b),
  );
