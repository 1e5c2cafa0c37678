import { bisector } from 'd3-array';
import { countEndedBy } from '../../base/bisect';
import type { NodeIndex } from '../../base/indexes';
import { at } from '../../base/lists';
import { nodesOf, type Allocation } from '../../model/allocation';
import type { AdmittedJob } from './admit-job';

/** A place in the order in which jobs reach their time limits. */
export interface JobEnd {
  /** In seconds. A job with no limit ends a year after its start. */
  readonly end: number;
  readonly id: number;
}

/** A running or suspended job, as the schedulers see it. */
export interface RunningJob extends JobEnd {
  /** The first component of its heterogeneous job, or else its own id. */
  readonly leader: number;
  readonly admitted: AdmittedJob;
  readonly allocation: Allocation;
  /** Those of its allocation. */
  readonly nodes: readonly NodeIndex[];
  readonly started: number;
  readonly priority: number;
  /** Its place in the controller's list of jobs. */
  readonly listed: number;
}

export const byEnd = (a: JobEnd, b: JobEnd): number => a.end - b.end || a.id - b.id;

const places = bisector<JobEnd, JobEnd>(byEnd);

const MOST_SPLICES = 8;

const LONGEST_LOG = 16_384;

export class RunningJobs {
  /** Rises whenever a job's end moves, or the nodes change in a way that the log does not tell. */
  revision = 0;
  private readonly jobs: Map<number, RunningJob>;
  private ordered: RunningJob[];
  /** Those that have come, and those that have gone, since the order was last asked for. */
  private readonly come = new Set<RunningJob>();
  private readonly gone = new Set<RunningJob>();
  /** The nodes on which a job has lately come or gone, and how many such were noted before them. */
  private log: NodeIndex[] = [];
  private forgotten = 0;

  constructor(original?: RunningJobs) {
    this.jobs = new Map(original?.jobs);
    this.ordered = original?.inOrder.slice() ?? [];
  }

  get size(): number {
    return this.jobs.size;
  }

  /** The soonest to end first. */
  get inOrder(): readonly RunningJob[] {
    if (this.come.size + this.gone.size > 0) this.reorder();
    return this.ordered;
  }

  /** How many of them end by then. */
  countEndedBy(end: number): number {
    return countEndedBy(this.inOrder, end);
  }

  get logLength(): number {
    return this.forgotten + this.log.length;
  }

  /** The nodes that have changed since the log had that length; null where that is too long ago to tell. */
  changedSince(length: number): readonly NodeIndex[] | null {
    return length < this.forgotten ? null : this.log.slice(length - this.forgotten);
  }

  get(id: number): RunningJob | undefined {
    return this.jobs.get(id);
  }

  put(given: Omit<RunningJob, 'nodes'>): void {
    const { id, end, leader, admitted, allocation, started, priority, listed } = given;
    const nodes = nodesOf(allocation);
    const job = { id, end, leader, admitted, allocation, nodes, started, priority, listed };
    this.note(job);
    if (this.delete(job.id)) this.revision++;
    this.jobs.set(job.id, job);
    this.come.add(job);
  }

  delete(id: number): boolean {
    const job = this.jobs.get(id);
    if (!job) return false;
    this.note(job);
    if (!this.come.delete(job)) this.gone.add(job);
    return this.jobs.delete(id);
  }

  /** Each splice moves half of a long list, so many changes are merged in at one go. */
  private reorder(): void {
    const { ordered, come, gone } = this;
    if (come.size + gone.size > MOST_SPLICES) this.ordered = this.merged();
    else {
      for (const job of gone) ordered.splice(places.left(ordered, job), 1);
      for (const job of come) ordered.splice(places.left(ordered, job), 0, job);
    }
    come.clear();
    gone.clear();
  }

  private merged(): RunningJob[] {
    const kept: (RunningJob | null)[] = this.ordered.slice();
    for (const job of this.gone) kept[places.left(this.ordered, job)] = null;
    const merged: RunningJob[] = [];
    let place = 0;
    const keepUpTo = (end: number): void => {
      for (; place < end; place++) if (kept[place]) merged.push(at(this.ordered, place));
    };
    for (const job of [...this.come].sort(byEnd)) {
      keepUpTo(places.left(this.ordered, job));
      merged.push(job);
    }
    keepUpTo(kept.length);
    return merged;
  }

  private note({ nodes }: RunningJob): void {
    if (this.log.length > LONGEST_LOG) {
      this.forgotten += LONGEST_LOG / 2;
      this.log = this.log.slice(LONGEST_LOG / 2);
    }
    for (const node of nodes) this.log.push(node);
  }
}
