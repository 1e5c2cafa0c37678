import type { Plan, RunCommand } from '../plan/plan';
import type { Preview, Simulation } from './views/picture';

export interface SimulationService {
  /** Plays the first `position` commands: all of them by default. */
  simulate(request: { plan: Plan; position?: number }): Simulation;
  /** Tries `command` after the first `position` commands. Null where the cluster cannot be loaded. */
  preview(request: { plan: Plan; command: RunCommand; position?: number }): Preview | null;
}
