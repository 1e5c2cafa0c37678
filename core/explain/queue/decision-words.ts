import { counted } from '../../base/units';
import type { JobDecision } from '../../model/decision/job';
import { clock, listed } from '../phrases';

export type QueueDecision = Extract<
  JobDecision,
  {
    readonly kind:
      | 'behind'
      | 'left-to-backfill'
      | 'backfilled'
      | 'reservation-in-the-way'
      | 'awaits-reservation'
      | 'in-reservation'
      | 'begins-later'
      | 'deadline-missed'
      | 'preempts';
  }
>;

/** What the schedulers and reservations made of a job. */
export function queueWords(decision: QueueDecision): string {
  switch (decision.kind) {
    case 'behind':
      return `It is behind job ${decision.job}.`;
    case 'left-to-backfill':
      return 'The main scheduler passes it over: only backfill can start it.';
    case 'backfilled':
      return decision.minutes === null
        ? 'Backfill started it, since that delays no job’s plan.'
        : `Backfill started it, and cut its time limit to ${clock(decision.minutes * 60)} so that it ends in time.`;
    case 'reservation-in-the-way': {
      const { name, start, end, isMaintenance } = decision;
      return `Its time limit runs into ${isMaintenance ? 'maintenance ' : ''}reservation ${name}, from ${clock(start)} to ${clock(end)}.`;
    }
    case 'awaits-reservation':
      return decision.start === null
        ? `Its reservation ${decision.name} is over or was deleted.`
        : `Its reservation ${decision.name} starts at ${clock(decision.start)}.`;
    case 'in-reservation':
      return `It runs in reservation ${decision.name}.`;
    case 'begins-later':
      return decision.isRequeued
        ? `It was requeued, and may start again from ${clock(decision.time)}.`
        : `By --begin it may not start before ${clock(decision.time)}.`;
    case 'deadline-missed':
      return `It cannot run for ${counted(decision.minutes, 'minute')} and end by its deadline, ${clock(decision.deadline)}.`;
    case 'preempts':
      return `It preempts ${decision.jobs.length > 1 ? 'jobs' : 'job'} ${listed(decision.jobs.map(String))}.`;
  }
}
