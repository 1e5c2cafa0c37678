import { fail, succeed, type Result } from '../base/result';
import { assume, fitPlan } from '../fit/fit-plan';
import { following } from '../fit/following';
import { inferredPlan } from '../fit/fresh-plan';
import { firstExample, newPlan, presets, type Preset } from '../plan/catalogue';
import { editCommands, type CommandEdit, type EditedCommands } from '../plan/command-edits';
import { lessons, type Lesson } from '../plan/lessons';
import type { Plan } from '../plan/plan';
import { readPlan, writePlan, type OpenedPlan, type PlanProblem } from '../plan/plan-file';

export interface PlanService {
  /** Opens the text of a plan from this release or an earlier one, and checks every field. */
  readPlan(request: { text: string }): Result<OpenedPlan, PlanProblem>;
  /** The text of a `.stepscope` file. */
  writePlan(request: { plan: Plan }): string;
  /** `example` is a cluster with work on it; `blank` is two plain nodes; `inferred` takes its cluster from `fitPlan`. */
  newPlan(request: { from: 'example' | 'blank' | 'inferred' }): Plan;
  /** Fits a preset or an inferred cluster to the plan's commands. The user's own cluster stays as it is. */
  fitPlan(request: { plan: Plan }): Plan;
  /** Fits the plan with other values for some assumptions, by their keys. Null takes a value back. */
  assume(request: { plan: Plan; values: Readonly<Record<string, string | null>> }): Result<Plan, string>;
  /** The built-in models of real machines. */
  listPresets(request?: object): Preset[];
  /** A preset's plan, with its example commands. */
  openPreset(request: { id: string }): Result<Plan, string>;
  listLessons(request?: object): Lesson[];
  /** A copy of the plan with one command added, ended, changed, moved or deleted. */
  editCommands(request: { plan: Plan; edit: CommandEdit }): Result<EditedCommands, string>;
}

const listPresets = (): Preset[] =>
  presets().map((preset) => ({
    ...preset,
    plan: { ...preset.plan, cluster: following(preset.plan.cluster, { preset: preset.id }) },
  }));

const STARTS = { example: firstExample, blank: newPlan, inferred: inferredPlan };

function openPreset({ id }: { id: string }): Result<Plan, string> {
  const all = listPresets();
  const found = all.find((preset) => preset.id === id.toLowerCase());
  if (found) return succeed(found.plan);
  return fail(`There is no preset "${id}". The presets are ${all.map((preset) => preset.id).join(', ')}.`);
}

export const createPlanService = (): PlanService => ({
  readPlan: ({ text }) => readPlan(text),
  writePlan: ({ plan }) => writePlan(plan),
  newPlan: ({ from }) => STARTS[from](),
  fitPlan: ({ plan }) => fitPlan(plan),
  assume: ({ plan, values }) => assume(plan, values),
  listPresets,
  openPreset,
  listLessons: lessons,
  editCommands: ({ plan, edit }) => editCommands(plan, edit),
});
