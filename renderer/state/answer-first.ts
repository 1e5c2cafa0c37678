import { sameData, type Plan, type RunCommand, type Simulation, type WorkKey } from '../../core/app';
import { commandsById, workByKey } from './derived';
import { service } from './service';
import { getApp, type AppState } from './store';

/** Selects a job or a step, with the playhead where there is something to see of it. */
export const viewOf = (simulation: Simulation, key: WorkKey | undefined, position: number): Partial<AppState> => ({
  selected: key ?? null,
  playhead: position === simulation.restPosition ? null : position,
  clock: null,
  scrubbed: false,
  playing: false,
  spotlight: null,
});

const inputsOf = ({ text, script, given, files }: RunCommand): unknown[] => [text, script, given, files];

/** Whether the open script is new, has been edited, or has been given the cluster to itself or another to fit it. */
function hasChanged(command: RunCommand, plan: Plan, before: Plan | undefined): boolean {
  const earlier = before && commandsById(before).get(command.id);
  if (!before || earlier?.kind !== 'run' || !sameData(inputsOf(earlier), inputsOf(command))) return true;
  const isNowAlone = plan.commands.length === 1 && before.commands.length > 1;
  return isNowAlone || (plan.cluster.fit !== undefined && plan.cluster !== before.cluster);
}

/** After a script has come or changed, the window goes to its most important problem, or else to its main work. */
export async function answerFirst(plan: Plan, simulation: Simulation): Promise<Partial<AppState>> {
  const { played, script, scrubbed, playhead, clock } = getApp();
  const command = commandsById(plan).get(script ?? '');
  if (command?.kind !== 'run' || command.script === undefined || !hasChanged(command, plan, played?.plan)) return {};
  // A moment that the user chose stays through edits, and the inspector lists the script's problems beside it.
  if (scrubbed && (playhead ?? clock) !== null && played && commandsById(played.plan).has(command.id)) return {};
  const { diagnoses, main } = await service.diagnose({ plan, commands: [command.id] });
  const [first] = diagnoses;
  if (first && (first.severity !== 'note' || !main)) return viewOf(simulation, first.work[0], first.position);
  // What the user has chosen of a script that has nothing wrong with it stays chosen through an edit.
  const chosen = workByKey(simulation).get(getApp().selected ?? '');
  const isEdit = played?.plan.commands.length === plan.commands.length && chosen?.command === command.id;
  return main && !(isEdit && chosen.kind === 'step') ? viewOf(simulation, main.key, main.position) : {};
}
