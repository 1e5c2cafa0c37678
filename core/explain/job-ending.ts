import type { Moment } from '../simulate/playback';
import { elapsed, type JobRecord } from '../simulate/records';
import { clock, ENDINGS } from './phrases';
import { queueWords } from './queue/decision-words';
import { preemptedWords } from './queue/preemption-words';

type Words = readonly [headline: string, summary: string];

/** Slurm calls it a timeout too where a reservation is over or a budget of time is spent. */
export function timeoutCause(moment: Moment, job: JobRecord): 'time-limit' | 'reservation' | 'budget' {
  const { world } = moment;
  const end = world.events[moment.phase(job.key)?.event ?? -1]?.time ?? world.now;
  if (elapsed(job.clock, end) >= job.timeLimit * 60 - 1) return 'time-limit';
  return job.reservation !== null && end >= (job.cutoff ?? Infinity) ? 'reservation' : 'budget';
}

function timeoutWords(moment: Moment, job: JobRecord): Words {
  const [headline, summary] = ENDINGS.timeout;
  const cause = timeoutCause(moment, job);
  if (cause === 'reservation')
    return [
      'Ended with its reservation',
      `Reservation ${job.reservation} was over, so it was killed before its time limit.`,
    ];
  if (cause === 'budget') return [headline, 'It was killed because a GrpTRESMins or GrpWall limit over it was spent.'];
  const cut = job.decisions.find((decision) => decision.kind === 'backfilled')?.minutes;
  return [headline, cut ? `${summary} Backfill had cut that limit to ${clock(cut * 60)}.` : summary];
}

export function endingWords(moment: Moment, job: JobRecord): Words {
  const [headline, summary] = ENDINGS[job.ending ?? 'completed'];
  if (job.ending === 'timeout') return timeoutWords(moment, job);
  if (job.ending === 'preempted') return [headline, preemptedWords(moment, job)[0] ?? summary];
  const missed = job.decisions.find((decision) => decision.kind === 'deadline-missed');
  return [headline, missed ? `${summary} ${queueWords(missed)}` : summary];
}
