import { fail, succeed, type Result } from '../base/result';
import { firstExample, newPlan, presets, type Preset } from '../plan/catalogue';
import { editCommands, type CommandEdit, type EditedCommands } from '../plan/command-edits';
import type { Plan } from '../plan/plan';
import { readPlan, writePlan, type OpenedPlan, type PlanProblem } from '../plan/plan-file';

export interface PlanService {
  readPlan(request: { text: string }): Result<OpenedPlan, PlanProblem>;
  writePlan(request: { plan: Plan }): string;
  /** `example` is a cluster with work on it; `blank` is two plain nodes. */
  newPlan(request: { from: 'example' | 'blank' }): Plan;
  listPresets(request?: object): Preset[];
  openPreset(request: { id: string }): Result<Plan, string>;
  editCommands(request: { plan: Plan; edit: CommandEdit }): Result<EditedCommands, string>;
}

function openPreset({ id }: { id: string }): Result<Plan, string> {
  const all = presets();
  const found = all.find((preset) => preset.id === id.toLowerCase());
  if (found) return succeed(found.plan);
  return fail(`There is no preset "${id}". The presets are ${all.map((preset) => preset.id).join(', ')}.`);
}

export const createPlanService = (): PlanService => ({
  readPlan: ({ text }) => readPlan(text),
  writePlan: ({ plan }) => writePlan(plan),
  newPlan: ({ from }) => (from === 'example' ? firstExample() : newPlan()),
  listPresets: presets,
  openPreset,
  editCommands: ({ plan, edit }) => editCommands(plan, edit),
});
