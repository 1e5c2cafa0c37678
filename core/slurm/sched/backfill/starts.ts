import type { NodeIndex } from '../../../base/indexes';
import { nodesOf } from '../../../model/allocation';
import type { Controller } from '../../controller/controller';
import { preemptModeOf } from '../../controller/preemption';
import type { Reservation } from '../../controller/reservations/reservations';
import type { RunningJob } from '../../controller/running-jobs';
import type { Placed } from '../../controller/test-job';
import { secondsOf } from '../../controller/times';
import type { Start } from '../job-table';
import { hasNoReserve, type Candidate } from './candidate';
import { inWholeSteps, NO_LICENCES, type NodeSpace } from './node-space';

/** The first reservation to come, other than the job's `own`, that has any of these nodes. */
export function nextReservationOn(
  { reservations, now }: Controller,
  nodes: readonly NodeIndex[],
  own: string | null,
): Reservation | undefined {
  return reservations
    .at(now)
    .filter((other) => other.name !== own && other.start > now && nodes.some((node) => other.nodes.has(node)))
    .sort((a, b) => a.start - b.start)[0];
}

/** A job with `--time-min` or `--deadline` gets as many minutes as there are until a plan or a reservation needs its nodes. */
function timeLimitOf(controller: Controller, space: NodeSpace, candidate: Candidate, placed: Placed): number {
  const { cluster, now } = controller;
  const { turn, pending, mostMinutes } = candidate;
  const { minTime } = turn.admitted.request;
  if (turn.ticket.isComponent || (minTime === null && pending.deadline === null)) return mostMinutes;
  const mayGrow = cluster.settings.rules.timeMinGrowsInBackfill || pending.deadline !== null || hasNoReserve(turn);
  if (!mayGrow) return candidate.minutes;
  const nodes = nodesOf(placed.allocation);
  const planned = space.firstConflict({ nodes, licences: NO_LICENCES, start: now, end: now + secondsOf(mostMinutes) });
  const needed = Math.min(
    planned ?? Infinity,
    nextReservationOn(controller, nodes, turn.reservation)?.start ?? Infinity,
  );
  return Math.max(minTime ?? 1, Math.min(mostMinutes, Math.floor((needed - now) / 60)));
}

export function startOf(controller: Controller, space: NodeSpace, candidate: Candidate, placed: Placed): Start {
  const { priority, reservation, admitted } = candidate.turn;
  const timeLimit = timeLimitOf(controller, space, candidate, placed);
  const isShortened = timeLimit < (admitted.request.timeLimit ?? candidate.mostMinutes);
  return {
    key: candidate.pending.key,
    allocation: placed.allocation,
    decisions: [{ kind: 'backfilled', minutes: isShortened ? timeLimit : null }, ...placed.decisions],
    timeLimit,
    priority,
    reservation,
  };
}

/** Whole nodes or blocks that nobody may preempt go into the table until the job's end, and so do its licences. */
export function claimForRunning({ cluster, pool, running, now }: Controller, space: NodeSpace, job: RunningJob): void {
  const { nodeSpaceSize, licences: tracksLicences } = cluster.settings.scheduling.backfill;
  const reach = pool.wholeTopoJobs.get(job.id);
  const keepsNodes =
    (job.allocation.wholeNodes || reach !== undefined) && preemptModeOf({ cluster, running }, job) === 'off';
  const licences = tracksLicences ? job.admitted.request.licences : NO_LICENCES;
  if ((!keepsNodes && licences.size === 0) || space.records >= nodeSpaceSize) return;
  const nodes = keepsNodes ? (reach ?? job.nodes) : [];
  space.add({ nodes, licences, ...inWholeSteps(cluster.settings, now, job.end) });
}
