import {
  carryVariants,
  editCommands,
  inRelease,
  restoreCommands,
  tieJobNumbers,
  type CommandEdit,
  type CommandId,
  type Plan,
  type PlanCommand,
  type Simulation,
} from '../../core/app';
import { once } from './once';
import { asFitted, noteChange } from './fitting';
import { notify } from './notices';
import { getApp, setApp, type AppState, type Notice } from './store';

const [MOST_UNDO, GESTURE_MILLISECONDS] = [500, 1200];
let lastGesture = { name: '', at: 0 };

/** The job that has each number, as `jobs` names it: by its command, or by its key where a script submitted it. */
const jobsByNumber = once(({ work }: Simulation) => {
  const jobs = work.filter(({ kind }) => kind === 'job').reverse();
  return new Map(
    jobs.map(({ phases, line, command, key }) => [
      /^\d+/.exec(phases[0]?.label ?? '')?.[0],
      line === null ? command : key.replace(/^j:|[_+]\d+$/g, ''),
    ]),
  );
});

/** A job number means the job that has it on the screen, so it is tied to that before a change can renumber the jobs. */
function withJobsTied(plan: Plan): Plan {
  const simulation = getApp().played?.simulation;
  return tieJobNumbers(plan, (number) => simulation && jobsByNumber(simulation).get(number));
}

/** Changes that follow one another under the same `gesture`, such as keystrokes in one file, undo together. */
export function changePlan(plan: Plan, gesture = ''): void {
  const { plan: before, past } = getApp();
  if (plan === before) return;
  const continues =
    gesture !== '' && gesture === lastGesture.name && performance.now() - lastGesture.at < GESTURE_MILLISECONDS;
  lastGesture = { name: gesture, at: performance.now() };
  const after = withJobsTied(carryVariants(before, inRelease(plan)));
  noteChange(after);
  setApp({
    plan: after,
    past: continues ? past : [...past.slice(-MOST_UNDO), before],
    future: [],
  });
}

/** All that `change` does to the plan undoes together. */
export function inOneStep<Value>(change: () => Value): Value {
  const { plan, past } = getApp();
  const value = change();
  if (getApp().plan !== plan) setApp({ past: [...past.slice(-MOST_UNDO), plan] });
  return value;
}

/** For a notice: takes back the change that has just been made, and none that follows it. */
export function undoOf(): Notice['action'] {
  const { plan: changed, past } = getApp();
  const before = past.at(-1) ?? changed;
  function run(): void {
    const { plan, past: steps } = getApp();
    const after = asFitted(changed);
    if (plan === after) return undo();
    // It has been undone already, or another plan is open.
    if (!steps.includes(after)) return;
    if (before.cluster === changed.cluster) return changePlan(restoreCommands(plan, before, after));
    if (plan.cluster === after.cluster) return changePlan({ ...plan, slurm: before.slurm, cluster: before.cluster });
    notify('The cluster has been changed again since. Undo in the top bar takes back one change at a time.');
  }
  return { label: 'Undo', run };
}

function travel(change: Partial<AppState>): void {
  lastGesture = { name: '', at: 0 };
  setApp({ ...change, playhead: null, clock: null });
}

export function undo(): void {
  const { plan, past, future } = getApp();
  const before = past.at(-1);
  if (before) travel({ plan: before, past: past.slice(0, -1), future: [plan, ...future] });
}

export function redo(): void {
  const { plan, past, future } = getApp();
  if (future[0]) travel({ plan: future[0], past: [...past, plan], future: future.slice(1) });
}

/** Gives the id of the command, or null where the edit was refused. */
export function changeCommands(edit: CommandEdit, gesture = ''): CommandId | null {
  const edited = editCommands(getApp().plan, edit);
  if (!edited.ok) {
    notify(edited.problem, 'error');
    return null;
  }
  changePlan(edited.value.plan, gesture);
  return edited.value.id;
}

/** Gives commands the text and the script that these have. */
export function replaceCommands(changed: readonly PlanCommand[]): void {
  inOneStep(() => {
    for (const { id, text, script } of changed.filter((command) => command.kind === 'run'))
      changeCommands({ kind: 'edit', id, text, script, jobs: undefined });
  });
}
