import type { Settings } from '../model/settings';
import { roundDown, roundUp } from '../slurm/controller/times';

/** What slurmctld does by the clock. In one second they come in this order. */
export const DUTIES = ['priorities', 'slice', 'main', 'backfill'] as const;

export type Duty = (typeof DUTIES)[number];

/** In seconds; Infinity for never. */
export function intervalOf({ scheduling, schedulerType }: Settings, duty: Duty): number {
  if (duty === 'priorities') return scheduling.priority.calcPeriod;
  if (duty === 'slice') return scheduling.preempt.gang ? scheduling.preempt.timeSlice : Infinity;
  if (duty === 'main') return Math.max(1, scheduling.main.interval);
  return schedulerType === 'backfill' ? scheduling.backfill.interval : Infinity;
}

/**
 * When each duty next falls due. They come at the multiples of their intervals, counted from the start of the plan, but
 * only those are kept that can change something. One that is merely `repeated` does not keep the clock running.
 */
export class Periodic {
  /** A recording has each pass run when it says so, and over the whole queue. */
  isByHand = false;
  private readonly due = { priorities: Infinity, slice: Infinity, main: Infinity, backfill: Infinity };
  private readonly last = { priorities: -Infinity, slice: -Infinity, main: -Infinity, backfill: -Infinity };
  private typedAt = 0;
  private readonly owed = new Set<Duty>();

  constructor(
    private readonly settings: Settings,
    original?: Periodic,
  ) {
    if (!original) return;
    this.isByHand = original.isByHand;
    this.typedAt = original.typedAt;
    Object.assign(this.due, original.due);
    Object.assign(this.last, original.last);
    for (const duty of original.owed) this.owed.add(duty);
  }

  lastRun(duty: Duty): number {
    return this.last[duty];
  }

  /** The passes of a second come after what the clock brings about in it, and before what is typed. */
  noteTyping(now: number): void {
    this.typedAt = now;
  }

  /** When the duty would next run. */
  nextTime(duty: Duty, now: number): number {
    const interval = intervalOf(this.settings, duty);
    if (interval === Infinity) return Infinity;
    const isOver = Math.max(this.typedAt, this.last[duty]) >= now;
    return Math.min(this.due[duty], isOver ? roundDown(now, interval) + interval : roundUp(now, interval));
  }

  /** Something has changed, so the next pass is `owed`; or only time has passed, and it is `repeated`. */
  ask(duty: Duty, now: number, why: 'owed' | 'repeated'): void {
    this.askAt(duty, this.nextTime(duty, now), why);
  }

  askAt(duty: Duty, time: number, why: 'owed' | 'repeated'): void {
    if (this.isByHand || time === Infinity) return;
    this.due[duty] = Math.min(this.due[duty], time);
    if (why === 'owed') this.owed.add(duty);
  }

  /** The duty that is due first, with its time. Unless something else is to come, there is one only while one is owed. */
  next(isMoreToCome: boolean): { readonly duty: Duty; readonly time: number } | null {
    if (!isMoreToCome && this.owed.size === 0) return null;
    const { due } = this;
    const duty = DUTIES.reduce((first, other) => (due[other] < due[first] ? other : first));
    return due[duty] < Infinity ? { duty, time: due[duty] } : null;
  }

  ran(duty: Duty, now: number): void {
    this.due[duty] = Infinity;
    this.last[duty] = now;
    this.owed.delete(duty);
  }
}
