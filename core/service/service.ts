import type { PlanService } from './plan-service';
import type { SimulationService } from './simulation-service';

/** Every method takes one plain value and returns one, so a host can carry calls across threads unchanged. */
export type Service = SimulationService & PlanService;
