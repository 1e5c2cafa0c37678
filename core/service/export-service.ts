import { contentsOf, type SharedPart } from '../export/contents';
import { exportScript } from '../export/export-script';
import { sharePlan, sharePlayed, type ShareChoices, type SharedPlan } from '../export/share-plan';
import type { Plan } from '../plan/plan';
import { simulationView, type Simulation } from './views/simulation-view';

/** All that is made for other people. It is built from what bears on placement, and holds nothing else of the plan. */
export interface ExportService {
  /** The plan for a web page, with its parts as text, and a warning if it does not play as the original. */
  sharePlan(request: { plan: Plan } & ShareChoices): SharedPlan & { contents: SharedPart[]; warning?: string };
  /** As `simulate`, for a picture or a table: each job and step is told of in the words of the shared plan. */
  simulateShared(request: { plan: Plan }): Simulation;
  /** The plan's commands as a script that runs on a cluster. It is the user's own, and whole, unless it is `forOthers`. */
  exportScript(request: { plan: Plan; forOthers?: boolean }): string;
}

const PLAYS_OTHERWISE =
  'The page does not play exactly as your plan does, since something that does not go bears on it. Open it and look before you hand it on.';

function simulateShared({ plan }: { plan: Plan }): Simulation {
  const { original, shared } = sharePlayed(plan, false);
  const simulation = simulationView(original);
  const work = simulation.work.map((own) => {
    const twin = shared.world.records.get(own.key);
    return { ...own, name: twin?.name ?? '', text: twin?.origin.text ?? '' };
  });
  return { ...simulation, work, findings: [], reports: new Map() };
}

export const createExportService = (): ExportService => ({
  sharePlan({ plan, ...choices }) {
    const shared = sharePlan(plan, choices);
    return { ...shared, contents: contentsOf(shared.plan), ...(!shared.playsAlike && { warning: PLAYS_OTHERWISE }) };
  },
  simulateShared,
  exportScript: ({ plan, forOthers = false }) => exportScript(plan, forOthers),
});
