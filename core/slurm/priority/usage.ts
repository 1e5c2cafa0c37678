import { cached } from '../../base/lists';
import type { Shareholder } from '../../model/priority';
import { longDouble, over, plus, power, times, type LongDouble } from './long-double';

interface Run {
  readonly holder: Shareholder;
  readonly billing: number;
  /** The QOS's `UsageFactor`. */
  readonly usageFactor: number;
  readonly start: number;
}

/** What one pass of the decay thread added for one job. */
export interface Charge {
  readonly id: number;
  readonly holder: Shareholder;
  readonly amount: number;
}

const NOTHING = longDouble(0);

/** What each association has used, in billing times seconds, with `PriorityDecayHalfLife`. */
export class Usage {
  private readonly used: Map<Shareholder, LongDouble>;
  private readonly runs: Map<number, Run>;
  /** By seconds. */
  private readonly kept: Map<number, number>;
  private lastPass: number;

  constructor(
    private readonly halfLife: number,
    original?: Usage,
  ) {
    this.used = new Map(original?.used);
    this.runs = new Map(original?.runs);
    this.kept = original?.kept ?? new Map<number, number>();
    this.lastPass = original?.lastPass ?? 0;
  }

  /** A copy of the figures alone, which no job adds to. */
  settled(): Usage {
    const settled = new Usage(this.halfLife);
    for (const [holder, used] of this.used) settled.used.set(holder, used);
    return settled;
  }

  /** An account's includes that of everything in it. */
  of(holder: Shareholder): number {
    return this.used.get(holder)?.high ?? 0;
  }

  /** Its part of what `whole` has used. */
  partOf(holder: Shareholder, whole: Shareholder): LongDouble {
    return this.of(whole) > 0 ? over(this.used.get(holder) ?? NOTHING, this.used.get(whole) ?? NOTHING) : NOTHING;
  }

  /** Passes may be left out while nothing runs. The decay up to `lastDue` is then made up, so that it spares this job. */
  start(id: number, run: Run, lastDue: number): void {
    if (this.runs.size === 0 && lastDue > this.lastPass) this.pass(lastDue);
    this.runs.set(id, run);
  }

  /** The time since the last pass is lost unless it `isCharged`. */
  stop(id: number, now: number, isCharged: boolean): void {
    const run = this.runs.get(id);
    if (run && isCharged) this.charge(run, now);
    this.runs.delete(id);
  }

  /** Decays what was used before, and then charges the jobs that run, in the order of their ids. */
  pass(now: number): Charge[] {
    const kept = this.keptAfter(now - this.lastPass);
    for (const [holder, used] of this.used) this.used.set(holder, times(used, kept));
    const charges = [...this.runs]
      .sort(([a], [b]) => a - b)
      .map(([id, run]) => ({ id, holder: run.holder, amount: this.charge(run, now) }));
    this.lastPass = now;
    return charges;
  }

  /** What decay leaves of usage. For one second Slurm takes the first term of the series, and 0.693 for ln 2. */
  private keptAfter(seconds: number): number {
    return this.halfLife > 0 ? cached(this.kept, seconds, () => power(1 - 0.693 / this.halfLife, seconds)) : 1;
  }

  /** The whole stretch is decayed as if it had all been used at its start. */
  private charge({ holder, billing, usageFactor, start }: Run, now: number): number {
    const seconds = now - Math.max(start, this.lastPass);
    const amount = seconds * this.keptAfter(seconds) * billing * usageFactor;
    for (let payer: Shareholder | null = holder; payer; payer = payer.parent)
      this.used.set(payer, plus(this.used.get(payer) ?? NOTHING, amount));
    return amount;
  }
}
