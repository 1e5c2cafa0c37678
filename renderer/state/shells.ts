import {
  asksForJob,
  isSameInAnyShell,
  type CommandId,
  type Picture,
  type RunCommand,
  type Shown,
  type Simulation,
  type WorkView,
} from '../../core/app';
import { once } from './once';
import { commandsById, detailsPicture, jobsByCommand, selectedWork } from './derived';
import type { AppState } from './store';

/** An array's shell is its first task's. */
const offersShell = (simulation: Simulation, { work }: Shown): boolean =>
  work.hasShell && work.line === null && jobsByCommand(simulation).get(work.command) === work;

/** The jobs whose shell can be typed in now, the newest last. */
export function openShells(state: AppState): WorkView[] {
  const [simulation, live] = [state.played?.simulation, detailsPicture(state)?.live.values() ?? []];
  return live.filter((shown) => simulation && offersShell(simulation, shown)).map(({ work }) => work);
}

/** The shell that the user has asked for: null for the login prompt, undefined where any will do. */
function wantedShell(state: AppState): CommandId | null | undefined {
  const { draft, played } = state;
  if (draft.editing !== null || draft.shell === null) return draft.shell;
  const picture = detailsPicture(state);
  if (!played || !picture) return undefined;
  const isOpen = (job: WorkView | undefined): job is WorkView => {
    const shown = job && picture.live.get(job.key);
    return shown !== undefined && offersShell(played.simulation, shown);
  };
  const picked = jobsByCommand(played.simulation).get(draft.shell ?? '');
  if (isOpen(picked)) return picked.command;
  const selected = picture.live.get(selectedWork(state)?.job ?? '')?.work;
  const matters = !asksForJob(draft.text) && !isSameInAnyShell(draft.text);
  return matters && isOpen(selected) && selected.command !== newestShell(state) ? selected.command : undefined;
}

const newestIn = once((simulation: Simulation) =>
  once(({ live }: Picture) => live.findLast((shown) => offersShell(simulation, shown))?.work.command),
);

function newestShell(state: AppState): CommandId | undefined {
  const picture = detailsPicture(state);
  return state.played && picture ? newestIn(state.played.simulation)(picture) : undefined;
}

/** Where the line in the command bar goes. Unless the user has said, that is left to the moment at which it is played. */
export function shellFields(state: AppState): Pick<RunCommand, 'in' | 'follows'> {
  const shell = wantedShell(state);
  return { in: shell ?? undefined, follows: shell === undefined ? true : undefined };
}

/** The command whose shell the command bar types into; undefined at the login prompt. */
export function currentShell(state: AppState): CommandId | undefined {
  const { in: shell, follows } = shellFields(state);
  return follows && !asksForJob(state.draft.text) ? newestShell(state) : shell;
}

/** A line with its shell and its job numbers as they came to be. */
export function typedLine({ played }: Pick<AppState, 'played'>, command: RunCommand): Pick<RunCommand, 'text' | 'in'> {
  const known = played && commandsById(played.plan).get(command.id);
  const isPlayed = known?.kind === 'run' && known.text === command.text;
  return (isPlayed && played?.simulation.reports.get(command.id)?.typed) || command;
}
