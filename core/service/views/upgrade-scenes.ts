import { sameData } from '../../base/data';
import { groupBy, unique } from '../../base/lists';
import { endOfInstant, firstStart } from '../../explain/instants';
import type { Plan } from '../../plan/plan';
import type { WorkKey } from '../../simulate/records';
import { runOn, type Run } from '../../whatif/upgrade/run';
import type { UpgradedSite } from '../../whatif/upgrade/site';
import { simulationView, type Simulation } from './simulation-view';
import { tasksOf, type TaskView } from './task-view';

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
  /** A few nodes on which the difference shows. */
  readonly nodes: readonly number[];
}

function sceneOf(run: Run, key: WorkKey, job: WorkKey): UpgradeScene {
  const { world, conducts } = run;
  const scene = { simulation: simulationView(run), selected: key, tasks: [] };
  const phases = world.history.get(key) ?? [];
  const [first] = phases;
  // A step that is refused before it has a record leaves its job to be seen.
  if (!first) return { ...scene, position: (firstStart(world, job)?.event ?? -1) + 1 };
  // Work with an option that Slurm has dropped is played all the same, so it is drawn just before that.
  if (conducts.get(key)?.fate === 'refused') return { ...scene, position: first.event };
  const start = firstStart(world, key);
  const shown = start ?? first;
  // What starts in the same instant is drawn too, unless the work is over by then.
  const end = phases.find(({ event, record }) => event > shown.event && record.state === 'ended')?.event ?? Infinity;
  const position = Math.min(endOfInstant(world, shown.event).position, end);
  return { ...scene, position, tasks: start?.record.kind === 'step' ? tasksOf(start.record).tasks : [] };
}

/** By node, what the selected work holds there and what its tasks get. */
function byNode({ simulation, position, selected, tasks }: UpgradeScene): Map<number, unknown> {
  const phase = simulation.work.find(({ key }) => key === selected)?.phases.findLast(({ event }) => event < position);
  const onNodes = groupBy(tasks, ({ node }) => node);
  return new Map(phase?.nodes.map((holding) => [holding.node, [holding, onNodes.get(holding.node)]]));
}

/** One node on which the work differs. Where it has moved, one that it left and one that it came to. */
function tellingNodes(before: UpgradeScene, after: UpgradeScene): number[] {
  const [was, now] = [byNode(before), byNode(after)];
  const all = unique([...was.keys(), ...now.keys()]);
  const [left, reached] = [all.find((node) => !now.has(node)), all.find((node) => !was.has(node))];
  if (left !== undefined && reached !== undefined) return [left, reached].sort((a, b) => a - b);
  return [...all.filter((node) => !sameData(was.get(node), now.get(node))), ...all].slice(0, 1);
}

export function scenesOf(site: UpgradedSite, plan: Plan, key: WorkKey): UpgradeScenes {
  const [was, now] = [runOn(plan, site.before.loaded), runOn(plan, site.after.loaded)];
  const record = was.world.records.get(key) ?? now.world.records.get(key);
  const job = record?.kind === 'step' ? record.job : key;
  const [before, after] = [sceneOf(was, key, job), sceneOf(now, key, job)];
  return { before, after, nodes: tellingNodes(before, after) };
}
