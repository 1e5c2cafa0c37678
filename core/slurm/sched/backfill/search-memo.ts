import type { JobInPartition } from '../../controller/job-in-partition';
import type { Search } from './find-start';

const isSame = (a: Search, b: Search): boolean =>
  a.choices === b.choices &&
  a.minutes === b.minutes &&
  a.from === b.from &&
  a.reservation === b.reservation &&
  a.isMagnetic === b.isMagnetic &&
  a.isNowOnly === b.isNowOnly &&
  a.futures === b.futures;

/** What came of the last search for each kind of job. A long queue holds the same few kinds over and over. */
export class SearchMemo<Value> {
  private readonly last = new Map<JobInPartition, { readonly search: Search; readonly value: Value }>();

  get(search: Search): Value | undefined {
    const known = this.last.get(search.job);
    return known && isSame(known.search, search) ? known.value : undefined;
  }

  set(search: Search, value: Value): void {
    this.last.set(search.job, { search, value });
  }

  clear(): void {
    if (this.last.size > 0) this.last.clear();
  }
}
