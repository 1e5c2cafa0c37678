import type { NodeIndex } from '../../../base/indexes';
import type { Controller } from '../../controller/controller';
import { findStart, type Search } from './find-start';
import type { ClosedGap, Forecast } from './forecast';
import type { NodeSpace } from './node-space';
import { nextReservationOn } from './starts';

type Closure = Omit<ClosedGap, 'minutes'>;

/** The first plan or reservation that needs any of these nodes; null for none. */
function closureOf(
  controller: Controller,
  space: NodeSpace,
  planned: Forecast['planned'],
  { licences, reservation: own }: Search,
  nodes: readonly NodeIndex[],
): Closure | null {
  const conflict = space.firstConflict({ nodes, licences, start: controller.now, end: Infinity }) ?? Infinity;
  const reservation = nextReservationOn(controller, nodes, own);
  if (reservation && reservation.start <= conflict) return { nodes, until: reservation.start, by: { reservation } };
  if (conflict === Infinity) return null;
  const wanted = new Set(nodes);
  let first: Extract<Closure['by'], { key: string }> | null = null;
  for (const [key, plans] of planned)
    for (const plan of plans)
      if (
        plan.isReserved &&
        plan.start < (first?.plan.start ?? Infinity) &&
        plan.nodes.some((node) => wanted.has(node))
      )
        first = { key, plan };
  return { nodes, until: conflict, by: first };
}

/**
 * For a job that does not start in this pass: the room in which it would, were its time limit shorter. It is tried with
 * one minute, and then each time with just too many for the nodes that it got.
 */
export function findGap(
  controller: Controller,
  space: NodeSpace,
  planned: Forecast['planned'],
  search: Search,
): ClosedGap | null {
  const { now } = controller;
  let closure: Closure | null = null;
  let minutes = 1;
  while (minutes < search.minutes) {
    const { found } = findStart(controller, space, { ...search, minutes, isNowOnly: true });
    if (!found || found.start > now) break;
    closure = closureOf(controller, space, planned, search, found.nodes);
    if (!closure) break;
    minutes = Math.max(minutes + 1, Math.ceil((closure.until - now) / 60));
  }
  return closure && { ...closure, minutes: Math.min(minutes, search.minutes) - 1 };
}
