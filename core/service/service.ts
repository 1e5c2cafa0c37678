import { inRelease } from '../plan/in-release';
import type { Plan } from '../plan/plan';
import { createCheckService, type CheckService } from './check-service';
import { createExportService, type ExportService } from './export-service';
import { createImportService, type ImportService } from './import-service';
import { createPlanService, type PlanService } from './plan-service';
import { createQueueService, type QueueService } from './queue-service';
import { createSimulationService, type SimulationService } from './simulation-service';
import { createSiteService, type SiteService } from './site-service';
import { createUpgradeService, type UpgradeService } from './upgrade-service';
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
  UpgradeService &
  WhatIfService;

type Method = (request?: { readonly plan?: Plan }, ...rest: unknown[]) => unknown;

/** A caller says which release it means by the plan's `slurm` alone. */
function heedingRelease(service: Service): Service {
  const methods = Object.entries(service as unknown as Record<string, Method>).map(
    ([name, method]): [string, Method] => [
      name,
      (request, ...rest) => method(request?.plan ? { ...request, plan: inRelease(request.plan) } : request, ...rest),
    ],
  );
  return Object.fromEntries(methods) as unknown as Service;
}

export const createService = (): Service =>
  heedingRelease({
    ...createSimulationService(),
    ...createQueueService(),
    ...createPlanService(),
    ...createSiteService(),
    ...createImportService(),
    ...createExportService(),
    ...createCheckService(),
    ...createVerifyService(),
    ...createUpgradeService(),
    ...createWhatIfService(),
  });
