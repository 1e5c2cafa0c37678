import { bisector } from 'd3-array';
import { cached } from '../../base/lists';
import type { AccountingDatabase, Association } from '../../model/accounting';
import type { Owner } from '../accounting/owner';

/** An association, or the name of a QOS's count. */
type Key = Association | string;

/** A count of the jobs that gain age, with the limit on it. */
interface Counter {
  readonly key: Key;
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

interface Terms {
  /** Of every count that the job adds to. */
  readonly keys: readonly Key[];
  readonly binding: Counter | undefined;
}

/** Only one limit holds: the lowest of the first level that has any. */
function termsOf(owner: Owner): Terms {
  const levels = levelsOf(owner);
  const first = levels.find((counters) => counters.some(({ limit }) => limit < Infinity));
  return {
    keys: levels.flat().map(({ key }) => key),
    binding: first?.reduce((lowest, counter) => (counter.limit < lowest.limit ? counter : lowest)),
  };
}

/** A job that asks to gain age. */
export interface Applicant {
  readonly id: number;
  /** Rises with each submission. */
  readonly order: number;
  /** The id of its array. */
  readonly array: number | null;
}

type Entry = Applicant & Terms;

const places = bisector(({ order }: Entry) => order);

/** `MaxJobsAccrue` and `GrpJobsAccrue`: how many pending jobs may gain age at a time, and which are next. */
export class Accrual {
  private readonly counts: Map<Key, number>;
  private readonly accruing: Map<number, Entry>;
  private readonly waiting: Map<number, Entry>;
  /** The jobs that wait for a place under each limit, in the order of submission. */
  private readonly lines: Map<Key, Entry[]>;
  /** The limits under which there may be a place for one of them. */
  private readonly opened: Set<Key>;
  private readonly terms: WeakMap<Owner, Terms>;

  constructor(original?: Accrual) {
    this.counts = new Map(original?.counts);
    this.accruing = new Map(original?.accruing);
    this.waiting = new Map(original?.waiting);
    this.lines = new Map([...(original?.lines ?? [])].map(([key, line]) => [key, line.slice()]));
    this.opened = new Set(original?.opened);
    this.terms = original?.terms ?? new WeakMap();
  }

  /** A job under no limit of its own gains age at once, and still counts against those of others. */
  join({ id, order, array }: Applicant, owner: Owner): 'accruing' | 'in-line' {
    this.leave(id);
    const entry = { ...cached(this.terms, owner, () => termsOf(owner)), id, order, array };
    if (!entry.binding) {
      this.admit(entry);
      return 'accruing';
    }
    const line = cached(this.lines, entry.binding.key, () => []);
    line.splice(places.right(line, order), 0, entry);
    this.waiting.set(id, entry);
    this.opened.add(entry.binding.key);
    return 'in-line';
  }

  leave(id: number): void {
    this.leaveLine(id);
    for (const key of this.accruing.get(id)?.keys ?? []) {
      this.counts.set(key, this.countOf(key) - 1);
      this.opened.add(key);
    }
    this.accruing.delete(id);
  }

  /** Gives out the places that are open, and tells to which jobs. */
  fill(): number[] {
    const admitted: Entry[] = [];
    for (let next = this.nextInLine(); next; next = this.nextInLine()) {
      this.leaveLine(next.id);
      this.admit(next);
      admitted.push(next);
    }
    this.opened.clear();
    for (const entry of admitted) this.sendBack(entry);
    return admitted.map(({ id }) => id);
  }

  /** When a task gets a place, Slurm makes a new job of the rest of its array, which comes after all others. */
  private sendBack({ array, binding }: Entry): void {
    const line = (binding && this.lines.get(binding.key)) ?? [];
    const last = line.at(-1);
    if (array === null || !binding || !last || last.array === array) return;
    const rest = line.filter((entry) => entry.array === array).map((entry) => ({ ...entry, order: last.order }));
    for (const entry of rest) this.waiting.set(entry.id, entry);
    this.lines.set(binding.key, line.filter((entry) => entry.array !== array).concat(rest));
  }

  private nextInLine(): Entry | undefined {
    const heads = [...this.opened].flatMap((key) => this.lines.get(key)?.[0] ?? []);
    const withRoom = heads.filter(({ binding }) => binding && this.countOf(binding.key) < binding.limit);
    return withRoom.sort((a, b) => a.order - b.order)[0];
  }

  private leaveLine(id: number): void {
    const entry = this.waiting.get(id);
    const line = entry?.binding && this.lines.get(entry.binding.key);
    if (entry) line?.splice(line.indexOf(entry, places.left(line, entry.order)), 1);
    this.waiting.delete(id);
  }

  private admit(entry: Entry): void {
    this.accruing.set(entry.id, entry);
    for (const key of entry.keys) this.counts.set(key, this.countOf(key) + 1);
  }

  private countOf(key: Key): number {
    return this.counts.get(key) ?? 0;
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
