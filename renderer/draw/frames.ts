/** Has a canvas painted at most once a frame. */
export class Frames {
  private frame = 0;

  /** `onBusy` hears when painting starts and stops. */
  constructor(
    private readonly paint: () => void,
    private readonly isMoving: () => boolean,
    private readonly onBusy: (busy: boolean) => void,
  ) {}

  ask(): void {
    if (this.frame) return;
    this.onBusy(true);
    this.frame = requestAnimationFrame(() => {
      this.frame = 0;
      this.paint();
      if (this.isMoving()) this.ask();
      this.onBusy(false);
    });
  }

  cancel(): void {
    cancelAnimationFrame(this.frame);
    if (this.frame) this.onBusy(false);
  }
}
