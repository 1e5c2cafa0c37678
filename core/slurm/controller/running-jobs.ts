import { bisector } from 'd3-array';
import type { Allocation } from '../../model/allocation';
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
  readonly started: number;
  readonly priority: number;
}

export const byEnd = (a: JobEnd, b: JobEnd): number => a.end - b.end || a.id - b.id;

const places = bisector<JobEnd, JobEnd>(byEnd);

export class RunningJobs {
  /** Rises whenever a job's end moves. */
  revision = 0;
  private readonly jobs: Map<number, RunningJob>;
  private readonly ordered: RunningJob[];

  constructor(original?: RunningJobs) {
    this.jobs = new Map(original?.jobs);
    this.ordered = original?.ordered.slice() ?? [];
  }

  /** The soonest to end first. */
  get inOrder(): readonly RunningJob[] {
    return this.ordered;
  }

  /** How many of them end by then. */
  countEndedBy(end: number): number {
    return places.left(this.ordered, { end, id: Infinity });
  }

  get(id: number): RunningJob | undefined {
    return this.jobs.get(id);
  }

  put(job: RunningJob): void {
    if (this.delete(job.id)) this.revision++;
    this.jobs.set(job.id, job);
    this.ordered.splice(places.left(this.ordered, job), 0, job);
  }

  delete(id: number): boolean {
    const job = this.jobs.get(id);
    if (job) this.ordered.splice(places.left(this.ordered, job), 1);
    return this.jobs.delete(id);
  }
}
