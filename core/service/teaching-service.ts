import { succeed, type Result } from '../base/result';
import { lessons, type Lesson } from '../plan/lessons';
import type { Plan } from '../plan/plan';
import type { WorkKey } from '../simulate/records';
import { compareOutput, type CheckResult } from './teaching/check-output';
import { listCheckableJobs, planCheck, type CheckableJob } from './teaching/check-plan';
import { checkScript } from './teaching/check-script';
import { exportScript } from './teaching/export-script';
import { reportPlan, type PlanReport, type ReportRequest } from './teaching/report';

interface CheckRequest {
  readonly plan: Plan;
  /** By default the first of `listCheckableJobs`. */
  readonly job?: WorkKey;
}

export interface TeachingService {
  listLessons(request?: object): Lesson[];
  /** Plays a plan to its end, and tells what became of each job and step, and why. */
  reportPlan(request: ReportRequest): PlanReport;
  /** The plan's commands as a script that runs on a cluster. */
  exportScript(request: { plan: Plan }): string;
  listCheckableJobs(request: { plan: Plan }): CheckableJob[];
  /** A batch script that records where one job's tasks really run. */
  exportCheck(request: CheckRequest): Result<string, string>;
  /** Sets what that script printed beside the prediction. */
  importCheck(request: CheckRequest & { output: string }): Result<CheckResult, string>;
}

export const createTeachingService = (): TeachingService => ({
  listLessons: lessons,
  reportPlan,
  exportScript: ({ plan }) => exportScript(plan),
  listCheckableJobs: ({ plan }) => listCheckableJobs(plan),
  exportCheck({ plan, job }) {
    const check = planCheck(plan, job);
    return check.ok ? succeed(checkScript(plan.title, check.value)) : check;
  },
  importCheck({ plan, job, output }) {
    const check = planCheck(plan, job);
    return check.ok ? compareOutput(check.value, output, plan.slurm) : check;
  },
});
