import { fail, succeed, type Result } from '../../../base/result';
import type { JobDecision } from '../../../model/decision/job';
import type { Controller } from '../controller';
import type { JobInPartition } from '../job-in-partition';
import { secondsOf } from '../times';
import type { NodeSet } from '../../select/node-set';
import { takesWholeTopo } from '../../select/shape';
import { reachOf } from '../../select/whole-topo';
import type { Reservation } from './reservations';

/** A job that wants nodes of its partition for so long. */
export interface Stay {
  readonly job: JobInPartition;
  readonly minutes: number;
  readonly reservation: string | null;
  /** It did not ask for the reservation, which draws it in. */
  readonly isMagnetic: boolean;
}

/** What reservations leave to a job from `start` on. */
export interface Opening {
  readonly start: number;
  /** Those of its partition, within its own reservation and outside any other. */
  readonly nodes: NodeSet;
  /** The others that it would meet. */
  readonly inTheWay: readonly Reservation[];
}

/**
 * - `maintenance`: a reservation takes the whole partition. `required`: one has a node that the job names, and wants whole.
 * - `early`: its own has not started. `invalid`: that is over, or cannot hold the job.
 */
export type Closure =
  | { readonly why: 'maintenance' | 'required'; readonly reservation: Reservation }
  | { readonly why: 'early' | 'invalid' };

export const decisionOn = ({ name, start, end, flags }: Reservation): JobDecision => ({
  kind: 'reservation-in-the-way',
  name,
  start,
  end,
  isMaintenance: flags.includes('maint'),
});

export const isUnbound = ({ flags }: Reservation): boolean => flags.includes('flex') || flags.includes('any_nodes');

/** Jobs that take turns under gang scheduling need so many times as long. */
function secondsNeeded({ cluster }: Controller, { job, minutes }: Stay): number {
  const turns = cluster.settings.scheduling.preempt.gang ? job.shape.partition.oversubscribe.jobs : 1;
  return secondsOf(minutes * turns);
}

function opening(start: number, nodes: NodeSet, met: readonly Reservation[]): Opening {
  const inTheWay = met.filter((other) => nodes.overlaps(other.nodes));
  return { start, nodes: inTheWay.reduce((left, other) => left.without(other.nodes), nodes), inTheWay };
}

/** A job in a reservation for maintenance minds no other, and one in a reservation that may overlap only maintenance. */
function openingInside(
  own: Reservation,
  stay: Stay,
  start: number,
  nodes: NodeSet,
  met: readonly Reservation[],
): Result<Opening, Closure> {
  const has = (flag: string): boolean => own.flags.includes(flag);
  if (!has('flex') && start < own.start) return fail({ why: 'early' });
  if (!has('flex') && start > own.end) return fail({ why: 'invalid' });
  const usable = isUnbound(own) ? nodes : nodes.within(own.nodes);
  if (!stay.job.required.every((node) => usable.has(node))) return fail({ why: 'invalid' });
  const minds = ({ name, flags }: Reservation): boolean =>
    name !== own.name && !has('maint') && (!has('overlap') || flags.includes('maint'));
  return succeed(opening(start, usable, met.filter(minds)));
}

/** What reservations leave to a job that starts at that very time. One that takes whole blocks shares none with them. */
export function openingAt(controller: Controller, stay: Stay, start: number): Result<Opening, Closure> {
  const { reservations, partitions, pool, now } = controller;
  const { shape, required } = stay.job;
  const nodes = partitions.nodesOf(shape.partition);
  if (reservations.all.length === 0 && stay.reservation === null)
    return succeed({ start, nodes, inTheWay: reservations.all });
  const end = start + secondsNeeded(controller, stay);
  const met = reservations.at(now).filter((other) => other.start < end && other.end > start);
  if (stay.reservation !== null) {
    const own = reservations.named(stay.reservation, now);
    const { magnetNeedsWholeTimeLimit, flexibleMagnetTakesLongJobs } = shape.settings.rules;
    const mayOutlast = !magnetNeedsWholeTimeLimit || (flexibleMagnetTakesLongJobs && own?.flags.includes('flex'));
    const outlasts = own && stay.isMagnetic && end > own.end && !mayOutlast;
    return own && !outlasts ? openingInside(own, stay, start, nodes, met) : fail({ why: 'invalid' });
  }
  for (const reservation of met) {
    const { covers, flags } = reservation;
    const takesAll = flags.includes('maint') && nodes.without(reservation.nodes).size === 0;
    if (takesAll || covers === 'cluster' || covers === shape.partition)
      return fail({ why: 'maintenance', reservation });
    if (shape.wholeNodes && required.some((node) => reservation.nodes.has(node)))
      return fail({ why: 'required', reservation });
  }
  if (!takesWholeTopo(shape)) return succeed(opening(start, nodes, met));
  const reach = (other: Reservation): NodeSet => nodes.only(reachOf(pool, shape, other.nodes.members));
  return succeed(
    opening(
      start,
      nodes,
      met.map((other) => ({ ...other, nodes: reach(other) })),
    ),
  );
}

const MOST_RESERVATIONS_AWAITED = 10;

/** As `openingAt`, but the job waits out the reservations that shut it out altogether. */
export function firstOpening(controller: Controller, stay: Stay, from: number): Result<Opening, Closure> {
  let found = openingAt(controller, stay, from);
  for (let awaited = 0; awaited < MOST_RESERVATIONS_AWAITED; awaited++) {
    if (found.ok || !('reservation' in found.problem)) break;
    found = openingAt(controller, stay, found.problem.reservation.end);
  }
  return found;
}
