import type { AnyRecord, JobRecord } from '../simulate/records';
import type { Moment } from '../simulate/playback';
import { plainAccount, type Account } from './account';
import type { Hazard } from './hazard';
import { stepHazards } from './step-hazards';
import { jobHazards } from './job-hazards';
import { jobAccount } from './job-account';
import { AWAITS_PASS } from './job-wait';
import type { QueueAt } from './queue/queue-at';
import { standingOf } from './queue/standing';
import { stepAccount } from './step-account';

function withStanding(account: Account, { key, state }: JobRecord, queueOf?: () => QueueAt | null): Account {
  const queue = state === 'pending' && !account.never ? queueOf?.() : null;
  const standing = queue ? standingOf(queue, key) : null;
  return { ...account, standing, ...(standing?.expected?.atNextPass && { headline: AWAITS_PASS }) };
}

/** A pending job gets its `standing` only from `queue`, which may have to play the plan again. */
export function accountOf(moment: Moment, record: AnyRecord, queue?: () => QueueAt | null): Account {
  if (record.kind === 'job') return withStanding(jobAccount(moment, record), record, queue);
  const job = moment.job(record.job);
  return job ? stepAccount(moment, record, job) : plainAccount('Waits for its job', 'Its job has not started yet.');
}

export const hazardsOf = (moment: Moment, record: AnyRecord): Hazard[] =>
  record.kind === 'job' ? jobHazards(moment, record) : stepHazards(moment, record);
