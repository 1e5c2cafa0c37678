import type { Plan } from '../../plan/plan';
import { createService } from '../../service/service';
import type { PlanReport } from '../../service/report/plan-report';

export const service = createService();

/** `directives` are the options of one `#SBATCH` line each. */
export const scriptOf = (directives: readonly string[], ...lines: string[]): string =>
  ['#!/bin/bash', ...directives.map((options) => `#SBATCH ${options}`), ...lines, ''].join('\n');

/** A script on a preset, or with none on an inferred cluster. */
export function fitted(script: string, preset?: string): Plan {
  const opened = preset === undefined ? null : service.openPreset({ id: preset });
  if (opened && !opened.ok) throw new Error(opened.problem);
  const home = opened?.value ?? service.newPlan({ from: 'inferred' });
  return service.fitPlan({ plan: { ...home, commands: [{ kind: 'run', id: 'c1', text: 'sbatch job.sh', script }] } });
}

export const reportOf = (plan: Plan): PlanReport => service.reportPlan({ plan, fixes: false });

/** Each assumption's value, by its key or else its kind. */
export const assumed = ({ cluster }: Plan): Record<string, string> =>
  Object.fromEntries((cluster.assumptions ?? []).map(({ key, kind, value }) => [key ?? kind, value]));

/** All that goes wrong in a plan: findings, errors, refusals and waits. */
export function faultsOf(plan: Plan): string[] {
  const { findings, problems, work } = reportOf(plan);
  return [
    ...findings.filter(({ severity }) => severity !== 'info').map(({ message }) => message),
    ...problems.filter(({ severity }) => severity === 'error').map(({ message }) => message),
    ...work.filter(({ state }) => state === 'rejected' || state === 'failed').map(({ kind }) => `${kind} refused`),
    ...work.filter(({ wait }) => wait).map(({ kind }) => `${kind} waits`),
  ];
}
