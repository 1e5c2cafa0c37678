import { cached } from '../../base/lists';
import type { AccountingDatabase, Association } from '../../model/accounting';
import type { Owner } from '../accounting/owner';

/** A count of the jobs that gain age, with the limit on it. */
interface Counter {
  /** An association, or the name of a QOS's count. */
  readonly key: Association | string;
  readonly limit: number;
}

const least = (...limits: (number | null)[]): number => Math.min(...limits.map((limit) => limit ?? Infinity));

/** The QOS's counts, then the job's association, then each account above. A partition's QOS has no say. */
function levelsOf({ qos, association, account, user }: Owner): Counter[][] {
  const levels: Counter[][] = [];
  if (qos)
    levels.push([
      { key: qos.name, limit: least(qos.grpJobsAccrue) },
      { key: `${qos.name} account ${account}`, limit: least(qos.perAccount.jobsAccrue) },
      { key: `${qos.name} user ${user}`, limit: least(qos.perUser.jobsAccrue) },
    ]);
  for (let key = association; key; key = key.parent)
    levels.push([{ key, limit: least(key.grpJobsAccrue, key === association ? key.maxJobsAccrue : null) }]);
  return levels;
}

/** Only one limit holds: the lowest of the first level that has any. */
function bindingOf(levels: readonly Counter[][]): Counter | undefined {
  const level = levels.find((counters) => counters.some(({ limit }) => limit < Infinity));
  return level?.reduce((lowest, counter) => (counter.limit < lowest.limit ? counter : lowest));
}

interface Terms {
  readonly keys: readonly Counter['key'][];
  readonly binding: Counter | undefined;
}

/** `MaxJobsAccrue` and `GrpJobsAccrue`: how many pending jobs may gain age at a time. */
export class Accrual {
  private readonly counts: Map<Counter['key'], number>;
  private readonly jobs: Map<number, Terms>;
  private readonly terms: WeakMap<Owner, Terms>;

  constructor(original?: Accrual) {
    this.counts = new Map(original?.counts);
    this.jobs = new Map(original?.jobs);
    this.terms = original?.terms ?? new WeakMap();
  }

  /** Under a limit age counts from when the job gets a place, and otherwise from when it became eligible. */
  start(id: number, owner: Owner, eligibleAt: number, now: number): number | null {
    this.stop(id);
    const terms = this.termsOf(owner);
    const { binding } = terms;
    if (binding && (this.counts.get(binding.key) ?? 0) >= binding.limit) return null;
    this.jobs.set(id, terms);
    this.count(terms, 1);
    return binding ? now : eligibleAt;
  }

  stop(id: number): void {
    const terms = this.jobs.get(id);
    if (terms) this.count(terms, -1);
    this.jobs.delete(id);
  }

  private termsOf(owner: Owner): Terms {
    return cached(this.terms, owner, () => {
      const levels = levelsOf(owner);
      return { keys: levels.flat().map(({ key }) => key), binding: bindingOf(levels) };
    });
  }

  private count({ keys }: Terms, by: number): void {
    for (const key of keys) this.counts.set(key, (this.counts.get(key) ?? 0) + by);
  }
}

/** Whether the database has any limit on accrual. */
export function limitsAccrual({ qos, associations }: AccountingDatabase): boolean {
  return (
    associations.some(({ grpJobsAccrue, maxJobsAccrue }) => least(grpJobsAccrue, maxJobsAccrue) < Infinity) ||
    [...qos.values()].some(
      ({ grpJobsAccrue, perAccount, perUser }) =>
        least(grpJobsAccrue, perAccount.jobsAccrue, perUser.jobsAccrue) < Infinity,
    )
  );
}
