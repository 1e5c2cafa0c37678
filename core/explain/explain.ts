import type { AnyRecord } from '../simulate/records';
import type { Moment } from '../simulate/playback';
import { plainAccount, type Account } from './account';
import type { Hazard } from './hazard';
import { stepHazards } from './step-hazards';
import { jobHazards } from './job-hazards';
import { jobAccount } from './job-account';
import { stepAccount } from './step-account';

export function accountOf(moment: Moment, record: AnyRecord): Account {
  if (record.kind === 'job') return jobAccount(moment, record);
  const job = moment.job(record.job);
  return job ? stepAccount(moment, record, job) : plainAccount('Waits for its job', 'Its job has not started yet.');
}

export const hazardsOf = (moment: Moment, record: AnyRecord): Hazard[] =>
  record.kind === 'job' ? jobHazards(moment, record) : stepHazards(moment, record);
