import type { NodeIndex } from '../../base/indexes';
import { cached } from '../../base/lists';
import type { PrioritySettings } from '../../model/scheduling';
import type { Tres } from '../../model/tres';
import type { Terms } from './limit-book';
import type { Limit } from './limits-in-force';
import { Tally } from './tally';

/** A job that holds nodes. */
export interface Run {
  readonly terms: Terms;
  readonly tres: Tres;
  readonly nodes: readonly NodeIndex[];
  /** Its QOS's `UsageFactor`. */
  readonly factor: number;
  /** The second up to which it has been charged, and that of its time limit. */
  readonly chargedTo: number;
  readonly endsBy: number;
}

/**
 * Counts jobs in their tallies. Time is charged as priority/multifactor does it, at each of its passes and at a job's end.
 * Under priority/basic nothing is ever spent, and a job's whole time limit stays promised until it ends.
 */
export class Ledger {
  private readonly tallies: Map<string, Tally>;
  private readonly queued: Map<number, readonly string[]>;
  private readonly runs: Map<number, Run>;
  /** The running jobs and the tallies for which time counts. */
  private readonly timedJobs: Set<number>;
  private readonly decaying: Set<string>;
  private lastPass: number;

  constructor(
    private readonly settings: PrioritySettings,
    original?: Ledger,
  ) {
    this.tallies = new Map([...(original?.tallies ?? [])].map(([name, tally]) => [name, new Tally(tally)]));
    this.queued = new Map(original?.queued);
    this.runs = new Map(original?.runs);
    this.timedJobs = new Set(original?.timedJobs);
    this.decaying = new Set(original?.decaying);
    this.lastPass = original?.lastPass ?? 0;
  }

  private tally(name: string): Tally {
    return cached(this.tallies, name, () => new Tally());
  }

  /** Takes over what another ledger has in one tally. */
  adopt(name: string, from: Ledger): void {
    if (!this.tallies.has(name)) this.tallies.set(name, new Tally(from.tally(name)));
  }

  /** Nothing for a limit on each job. */
  readonly tallyOf = ({ tally }: Limit): Tally | undefined => (tally === null ? undefined : this.tally(tally));

  /** From now on the job counts as submitted in these tallies, and in no others. */
  countSubmitted(id: number, tallies: readonly string[]): void {
    for (const name of this.queued.get(id) ?? []) this.tally(name).submitted--;
    for (const name of tallies) this.tally(name).submitted++;
    if (tallies.length > 0) this.queued.set(id, tallies);
    else this.queued.delete(id);
  }

  start(id: number, run: Run): void {
    const { terms, tres, nodes, factor, chargedTo, endsBy } = run;
    this.runs.set(id, run);
    for (const name of terms.tallies) this.tally(name).hold(tres, nodes, 1);
    for (const [name, decays] of terms.timed) {
      this.tally(name).promise(tres, Math.floor((endsBy - chargedTo) * factor));
      this.timedJobs.add(id);
      if (decays) this.decaying.add(name);
    }
  }

  stop(id: number, now: number): void {
    const run = this.runs.get(id);
    if (!run) return;
    this.charge(run, now, run.endsBy);
    for (const name of run.terms.tallies) this.tally(name).hold(run.tres, run.nodes, -1);
    for (const name of run.terms.unreturned)
      this.tally(name).strand(run.tres, Math.floor((run.endsBy - run.chargedTo) * run.factor));
    this.runs.delete(id);
    this.timedJobs.delete(id);
  }

  /** One pass of the decay thread: what was spent fades, and running jobs are charged. */
  decay(now: number): void {
    if (this.settings.plugin === 'basic') return;
    for (const name of this.decaying) this.tally(name).decay(this.leftAfter(now - this.lastPass));
    this.lastPass = now;
    for (const [id, run] of this.timedRuns()) {
      this.charge(run, now, Math.min(now, run.endsBy));
      this.runs.set(id, { ...run, chargedTo: now });
    }
  }

  timedRuns(): [id: number, run: Run][] {
    return [...this.timedJobs].flatMap((id): [number, Run][] => {
      const run = this.runs.get(id);
      return run ? [[id, run]] : [];
    });
  }

  private leftAfter(seconds: number): number {
    const { decayHalfLife } = this.settings;
    return decayHalfLife > 0 ? (1 - 0.693 / decayHalfLife) ** seconds : 1;
  }

  /** The time since the last charge is spent, and that up to `releasedTo` is no longer promised. */
  private charge({ terms, tres, factor, chargedTo }: Run, now: number, releasedTo: number): void {
    const seconds = this.settings.plugin === 'basic' ? 0 : now - chargedTo;
    for (const [name, decays] of terms.timed) {
      this.tally(name).promise(tres, -Math.floor(Math.max(0, releasedTo - chargedTo) * factor));
      this.tally(name).spend(tres, seconds * factor * (decays ? this.leftAfter(seconds) : 1));
    }
  }
}
