import { succeed, type Result } from '../base/result';
import { lessons, type Lesson } from '../plan/lessons';
import type { Plan } from '../plan/plan';
import type { WorkKey } from '../simulate/records';
import { compareOutput, type CheckResult } from '../verify/check-output';
import { listCheckableJobs, planCheck, type CheckableJob } from '../verify/check-plan';
import { checkScript } from '../verify/check-script';
import type { PlanReport, ReportRequest } from './report/plan-report';
import { reportPlan } from './report/report';

interface CheckRequest {
  readonly plan: Plan;
  /** By default the first of `listCheckableJobs`. */
  readonly job?: WorkKey;
}

export interface TeachingService {
  listLessons(request?: object): Lesson[];
  /** Plays a plan to its end, and tells what became of each job and step, and why. */
  reportPlan(request: ReportRequest): PlanReport;
  listCheckableJobs(request: { plan: Plan }): CheckableJob[];
  /** A batch script that records where one job's tasks really run. */
  exportCheck(request: CheckRequest): Result<string, string>;
  /** Sets what that script printed beside the prediction, for whichever of the plan's jobs it is of. */
  importCheck(request: CheckRequest & { output: string }): Result<CheckResult, string>;
}

export const createTeachingService = (): TeachingService => ({
  listLessons: lessons,
  reportPlan,
  listCheckableJobs: ({ plan }) => listCheckableJobs(plan),
  exportCheck({ plan, job }) {
    const check = planCheck(plan, job);
    return check.ok ? succeed(checkScript(plan.title, check.value)) : check;
  },
  importCheck: ({ plan, job, output }) => compareOutput(plan, output, job),
});
