import { cached } from '../base/lists';
import { Recent } from '../base/recent';
import { endOfInstant, firstStart } from '../explain/instants';
import type { Plan } from '../plan/plan';
import type { WorkKey } from '../simulate/records';
import { playPlan, type Playback } from '../simulate/playback';
import { releaseNotes, type ReleaseNote } from '../whatif/upgrade/elsewhere';
import { gatherUpgrade } from '../whatif/upgrade/gather';
import { judgeScript } from '../whatif/upgrade/judge-script';
import type { ConfigurationUpgrade, ScriptUpgrade, Upgrade, UpgradeReport } from '../whatif/upgrade/report';
import { UpgradedSite } from '../whatif/upgrade/site';
import { simulationView, type Simulation } from './views/simulation-view';
import { tasksOf, type TaskView } from './views/task-view';

/** One release's side of a change, at the moment to draw. */
export interface UpgradeScene {
  readonly simulation: Simulation;
  readonly position: number;
  readonly selected: WorkKey;
  /** The selected step's. */
  readonly tasks: readonly TaskView[];
}

export interface UpgradeScenes {
  readonly before: UpgradeScene;
  readonly after: UpgradeScene;
}

/** A report is several calls, so that a host can show progress and stop. `from` holds, whatever release a plan names. */
export interface UpgradeService {
  /** What the plan's cluster needs. */
  upgradeConfiguration(request: Upgrade & { plan: Plan }): ConfigurationUpgrade;
  /** Plays a plan's commands under both releases. A script is a plan with one `sbatch`. */
  upgradeScript(request: Upgrade & { name: string; plan: Plan; fixes?: boolean }): ScriptUpgrade;
  /** Groups and counts what those two gave. It plays nothing. */
  upgradeReport(
    request: Upgrade & { configuration: ConfigurationUpgrade | null; scripts: readonly ScriptUpgrade[] },
  ): UpgradeReport;
  /** A job or a step as it starts under each release, or else as it arrives. */
  upgradeScenes(request: Upgrade & { plan: Plan; key: WorkKey }): UpgradeScenes;
  /** Each job and step of a plan that another release would treat otherwise. */
  releaseNotes(request: { plan: Plan }): ReleaseNote[];
}

function sceneOf(playback: Playback, key: WorkKey): UpgradeScene {
  const { world, restPosition } = playback;
  const phases = world.history.get(key) ?? [];
  const start = firstStart(world, key);
  const shown = start ?? phases[0];
  // What starts in the same instant is drawn too, unless the work is over by then.
  const end = phases.find(({ event, record }) => event > (shown?.event ?? 0) && record.state === 'ended')?.event;
  const position = shown ? Math.min(endOfInstant(world, shown.event).position, end ?? Infinity) : restPosition;
  const tasks = start?.record.kind === 'step' ? tasksOf(start.record).tasks : [];
  return { simulation: simulationView(playback), position, selected: key, tasks };
}

export function createUpgradeService(): UpgradeService {
  const sites = new Recent<string, UpgradedSite>(6);
  const siteOf = ({ cluster }: Plan, { from, to }: Upgrade): UpgradedSite =>
    cached(sites, JSON.stringify([cluster, from, to]), () => new UpgradedSite(cluster, { from, to }));
  return {
    upgradeConfiguration: ({ plan, ...upgrade }) => siteOf(plan, upgrade).configuration(plan.siteFiles),
    upgradeScript: ({ name, plan, fixes = true, ...upgrade }) => judgeScript(siteOf(plan, upgrade), name, plan, fixes),
    upgradeReport: ({ configuration, scripts, ...upgrade }) => gatherUpgrade(upgrade, configuration, scripts),
    upgradeScenes({ plan, key, ...upgrade }) {
      const { before, after } = siteOf(plan, upgrade);
      return { before: sceneOf(playPlan(plan, before.loaded), key), after: sceneOf(playPlan(plan, after.loaded), key) };
    },
    releaseNotes: ({ plan }) => releaseNotes(plan, (to) => siteOf(plan, { from: plan.slurm, to })),
  };
}
