import type { PackedSet } from '../../../base/packed-set';
import type { Controller } from '../../controller/controller';
import type { Claim, NodeSpace, Span } from './node-space';

/**
 * For how long further passes would plan just as this one does, if nothing happens but that time passes. Long jobs leave
 * thousands of passes between two events. Time moves the end of each job that is tried for now, and the window's end, so a
 * pass can differ only once one of these has reached something. It errs only towards none.
 */
export class Leeway {
  /** The first time at which a pass could differ. */
  end: number;
  private readonly now: number;
  private readonly window: number;

  constructor(
    { cluster, running, reservations, now }: Controller,
    private readonly space: NodeSpace,
  ) {
    const { backfill, preempt } = cluster.settings.scheduling;
    this.now = now;
    this.window = backfill.window;
    const goesByTheClock = preempt.gang || backfill.minAgeReserve > 0 || reservations.at(now).length > 0;
    this.end = goesByTheClock ? now : (running.inOrder[0]?.end ?? Infinity);
    this.noteOutOfReach(running.inOrder[running.countEndedBy(space.end - 1)]?.end ?? Infinity);
  }

  noteNone(): void {
    this.end = this.now;
  }

  /** Something that the table would hold, but for its end. */
  noteOutOfReach(time: number): void {
    if (time >= this.space.end) this.end = Math.min(this.end, time - this.window);
  }

  noteClaim({ start, end }: Claim): void {
    this.end = Math.min(this.end, start);
    this.noteOutOfReach(start);
    this.noteOutOfReach(end);
  }

  /** A job that finds too few nodes now finds no more later. Then only the time of its next try could change. */
  noteTryForNow(span: Span, seconds: number, wanted: PackedSet, hasEnoughNodes: boolean): void {
    const { space } = this;
    const reachesFurther = space.afterSpan(span) - seconds;
    if (reachesFurther >= this.end) return;
    if (hasEnoughNodes || space.nextTry(span, wanted) !== space.nextTry({ ...span, beyond: Infinity }, wanted))
      this.end = reachesFurther;
  }
}
