import type { Holding, WorkPhase, WorkView } from '../service/views/work-view';

export interface Shown {
  readonly work: WorkView;
  readonly phase: WorkPhase;
}

export interface Held extends Shown {
  readonly holding: Holding;
  /** Its place among the work's nodes. */
  readonly place: number;
  /** How many it is active on here, less those of earlier work of its kind. The far view reads nothing else of thousands of holdings. */
  readonly cores: number;
}
