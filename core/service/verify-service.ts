import { succeed, type Result } from '../base/result';
import type { Plan } from '../plan/plan';
import type { WorkKey } from '../simulate/records';
import { compareOutput, type CheckResult } from '../verify/check-output';
import { listCheckableJobs, planCheck, type CheckableJob } from '../verify/check-plan';
import { checkScript } from '../verify/check-script';

interface JobToCheck {
  readonly plan: Plan;
  /** By default the first of `listCheckableJobs`. */
  readonly job?: WorkKey;
}

/** Check on my cluster: sets a prediction beside a real run. */
export interface VerifyService {
  listCheckableJobs(request: { plan: Plan }): CheckableJob[];
  /** A batch script that records where one job's tasks really run. */
  exportCheck(request: JobToCheck): Result<string, string>;
  /** Sets what that script printed beside the prediction, for whichever of the plan's jobs it is of. */
  importCheck(request: JobToCheck & { output: string }): Result<CheckResult, string>;
}

export const createVerifyService = (): VerifyService => ({
  listCheckableJobs: ({ plan }) => listCheckableJobs(plan),
  exportCheck({ plan, job }) {
    const check = planCheck(plan, job);
    return check.ok ? succeed(checkScript(plan.title, check.value)) : check;
  },
  importCheck: ({ plan, job, output }) => compareOutput(plan, output, job),
});
