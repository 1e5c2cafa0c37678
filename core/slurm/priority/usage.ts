import type { Shareholder } from '../../model/priority';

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

/** What each association has used, in billing times seconds, with `PriorityDecayHalfLife`. */
export class Usage {
  private readonly used: Map<Shareholder, number>;
  private readonly runs: Map<number, Run>;
  /** What a second leaves of usage. Slurm takes the first term of the series, and 0.693 for ln 2. */
  private readonly kept: number;
  private lastPass: number;

  constructor(halfLife: number, original?: Usage) {
    this.used = new Map(original?.used);
    this.runs = new Map(original?.runs);
    this.kept = halfLife > 0 ? 1 - 0.693 / halfLife : 1;
    this.lastPass = original?.lastPass ?? 0;
  }

  /** An account's includes that of everything in it. */
  of(holder: Shareholder): number {
    return this.used.get(holder) ?? 0;
  }

  /** Its part of what `whole` has used. */
  partOf(holder: Shareholder, whole: Shareholder): number {
    return this.of(holder) / this.of(whole) || 0;
  }

  start(id: number, run: Run): void {
    this.runs.set(id, run);
  }

  /** The time since the last pass is lost unless it `isCharged`. */
  stop(id: number, now: number, isCharged: boolean): void {
    const run = this.runs.get(id);
    if (run && isCharged) this.charge(run, now);
    this.runs.delete(id);
  }

  /** Decays what was used before, and then charges the jobs that run. */
  pass(now: number): Charge[] {
    const kept = this.kept ** (now - this.lastPass);
    for (const [holder, used] of this.used) this.used.set(holder, used * kept);
    const charges = [...this.runs].map(([id, run]) => ({ id, holder: run.holder, amount: this.charge(run, now) }));
    this.lastPass = now;
    return charges;
  }

  /** The whole stretch is decayed as if it had all been used at its start. */
  private charge({ holder, billing, usageFactor, start }: Run, now: number): number {
    const seconds = now - Math.max(start, this.lastPass);
    const amount = seconds * this.kept ** seconds * billing * usageFactor;
    for (let payer: Shareholder | null = holder; payer; payer = payer.parent)
      this.used.set(payer, this.of(payer) + amount);
    return amount;
  }
}
