import { createCheckService, type CheckService } from './check-service';
import { createExportService, type ExportService } from './export-service';
import { createImportService, type ImportService } from './import-service';
import { createPlanService, type PlanService } from './plan-service';
import { createQueueService, type QueueService } from './queue-service';
import { createSimulationService, type SimulationService } from './simulation-service';
import { createSiteService, type SiteService } from './site-service';
import { createVerifyService, type VerifyService } from './verify-service';
import { createWhatIfService, type WhatIfService } from './whatif-service';

/** Every method takes one plain value and returns one, so a host can carry calls across threads unchanged. */
export type Service = SimulationService &
  QueueService &
  PlanService &
  SiteService &
  ImportService &
  ExportService &
  CheckService &
  VerifyService &
  WhatIfService;

export const createService = (): Service => ({
  ...createSimulationService(),
  ...createQueueService(),
  ...createPlanService(),
  ...createSiteService(),
  ...createImportService(),
  ...createExportService(),
  ...createCheckService(),
  ...createVerifyService(),
  ...createWhatIfService(),
});
