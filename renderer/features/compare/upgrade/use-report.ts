import { useCallback, useState } from 'react';
import {
  baseName,
  scriptInFile,
  type ClusterSource,
  type Files,
  type Plan,
  type ScriptUpgrade,
  type Upgrade,
  type UpgradeReport,
} from '../../../../core/app';
import type { RemoteService } from '../../../host/host';
import { scriptAlone } from '../../../state/commands';
import { filesFor } from '../../../state/script-files';
import { createSideQueue } from '../../../state/side-queue';
import { useSideAnswer, type SideAnswer } from '../../../state/use-side-answer';
import type { AddedScript } from './upgrade-state';

export const upgradeQueue = createSideQueue();

export interface Judged {
  readonly script: ScriptUpgrade;
  /** Null for the plan's own commands. */
  readonly added: Plan['commands'] | null;
}

export interface Reported {
  readonly plan: Plan;
  readonly report: UpgradeReport;
  /** One for each of the report's scripts. */
  readonly judged: readonly Judged[];
}

/** A thousand scripts take a minute, so their verdicts outlast a change of tab or of the plan's commands. */
type Verdicts = WeakMap<AddedScript, Upgrade & { readonly cluster: ClusterSource; readonly judged: Judged }>;
const verdicts: Verdicts = new WeakMap();

/** An added script has the cluster to itself, fitted to it where the plan's is. */
export const planOf = async (service: RemoteService, plan: Plan, added: Judged['added']): Promise<Plan> =>
  added ? service.fitPlan({ plan: { ...plan, commands: added } }) : plan;

async function judge(service: RemoteService, plan: Plan, upgrade: Upgrade, added: AddedScript): Promise<Judged> {
  const known = verdicts.get(added);
  if (known?.cluster === plan.cluster && known.from === upgrade.from && known.to === upgrade.to) return known.judged;
  const { name } = added.file;
  const script = scriptInFile(added.file.text);
  const commandsWith = (files: Files): Plan['commands'] => scriptAlone(plan, baseName(name), script, files);
  const planWith = (files: Files): Plan => ({ ...plan, commands: commandsWith(files) });
  const commands = commandsWith(await filesFor({ name, text: script }, added.beside, planWith, service));
  const own = await planOf(service, plan, commands);
  const judged = { script: await service.upgradeScript({ ...upgrade, name, plan: own }), added: commands };
  verdicts.set(added, { ...upgrade, cluster: plan.cluster, judged });
  return judged;
}

async function reportOn(
  service: RemoteService,
  plan: Plan,
  upgrade: Upgrade,
  scripts: readonly AddedScript[],
  onJudged: (count: number) => void,
): Promise<Reported> {
  // A preset or an inferred cluster has no files of the site's to change.
  const configuration = plan.cluster.fit ? null : await service.upgradeConfiguration({ ...upgrade, plan });
  const judged: Judged[] = [];
  if (plan.commands.length > 0)
    judged.push({ script: await service.upgradeScript({ ...upgrade, name: plan.title, plan }), added: null });
  for (const [place, added] of scripts.entries()) {
    onJudged(place);
    judged.push(await judge(service, plan, upgrade, added));
  }
  const report = await service.upgradeReport({
    ...upgrade,
    configuration,
    scripts: judged.map(({ script }) => script),
  });
  return { plan, report, judged };
}

/** `done` counts the added scripts that have been judged so far. The plan must be memoised. */
export function useReport(
  plan: Plan,
  { from, to }: Upgrade,
  scripts: readonly AddedScript[],
): SideAnswer<Reported> & { readonly done: number } {
  const [done, setDone] = useState(0);
  const ask = useCallback(
    (service: RemoteService) => reportOn(service, plan, { from, to }, scripts, setDone),
    [plan, from, to, scripts],
  );
  return { ...useSideAnswer(upgradeQueue, ask), done };
}
