import { cached } from '../base/lists';
import { Recent } from '../base/recent';
import type { CommandId, Plan } from '../plan/plan';
import type { WorkKey } from '../simulate/records';
import { releaseNotes, type ReleaseNote } from '../whatif/upgrade/elsewhere';
import { gatherUpgrade } from '../whatif/upgrade/gather';
import { judgeScript } from '../whatif/upgrade/judge-script';
import type { ConfigurationUpgrade, ScriptUpgrade, Upgrade, UpgradeReport } from '../whatif/upgrade/report';
import { UpgradedSite } from '../whatif/upgrade/site';
import { wantedFiles, type WantedFile } from './script-files';
import { shareUpgrade, type SharedUpgrade } from './share-upgrade';
import { scenesOf, type UpgradeScenes } from './views/upgrade-scenes';

/** A report is several calls, so that a host can show progress and stop. `from` holds, whatever release a plan names. */
export interface UpgradeService {
  /** What the plan's cluster needs. */
  upgradeConfiguration(request: Upgrade & { plan: Plan }): ConfigurationUpgrade;
  /** Plays a plan's commands under both releases. A script is a plan with one `sbatch`. */
  upgradeScript(request: Upgrade & { name: string; plan: Plan; fixes?: boolean }): ScriptUpgrade;
  /** As `listWantedFiles`. The play is kept for `upgradeScript`, which saves a third of the time over many scripts. */
  upgradeWantedFiles(request: Upgrade & { plan: Plan; id: CommandId }): WantedFile[];
  /** Groups and counts what those two gave. It plays nothing. */
  upgradeReport(
    request: Upgrade & { configuration: ConfigurationUpgrade | null; scripts: readonly ScriptUpgrade[] },
  ): UpgradeReport;
  /** A job or a step as it starts under each release, or else as it arrives. */
  upgradeScenes(request: Upgrade & { plan: Plan; key: WorkKey }): UpgradeScenes;
  /** What may go to a site's users. `examples` has the plan of each group's example, in the order of the groups. */
  shareUpgrade(request: { report: UpgradeReport; examples: readonly Plan[] }): SharedUpgrade;
  /** Each job and step of a plan that another release would treat otherwise. */
  releaseNotes(request: { plan: Plan }): ReleaseNote[];
}

export function createUpgradeService(): UpgradeService {
  const sites = new Recent<string, UpgradedSite>(6);
  const siteOf = ({ cluster }: Plan, { from, to }: Upgrade): UpgradedSite =>
    cached(sites, JSON.stringify([cluster, from, to]), () => new UpgradedSite(cluster, { from, to }));
  return {
    upgradeConfiguration: ({ plan, ...upgrade }) => siteOf(plan, upgrade).configuration(plan.siteFiles),
    upgradeScript: ({ name, plan, fixes = true, ...upgrade }) => judgeScript(siteOf(plan, upgrade), name, plan, fixes),
    upgradeWantedFiles: ({ plan, id, ...upgrade }) => wantedFiles(siteOf(plan, upgrade).playBefore(plan), id),
    upgradeReport: ({ configuration, scripts, ...upgrade }) => gatherUpgrade(upgrade, configuration, scripts),
    upgradeScenes: ({ plan, key, ...upgrade }) => scenesOf(siteOf(plan, upgrade), plan, key),
    shareUpgrade: ({ report, examples }) => shareUpgrade(report, examples, (plan) => siteOf(plan, report)),
    releaseNotes: ({ plan }) => releaseNotes(plan, (to) => siteOf(plan, { from: plan.slurm, to })),
  };
}
