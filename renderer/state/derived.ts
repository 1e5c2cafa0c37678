import { cached, type CommandId, type Simulation, type WorkKey, type WorkView } from '../../core';
import { holdsResources, isLive, pictureAt, timeAt, type Picture } from '../draw/picture';
import { THEMES, type Theme } from '../draw/tokens';
import { positionBefore } from './playback';
import { positionOf, useApp, type AppState } from './store';

const indexes = new WeakMap<Simulation, Map<WorkKey, WorkView>>();

export const workByKey = (simulation: Simulation): ReadonlyMap<WorkKey, WorkView> =>
  cached(indexes, simulation, () => new Map(simulation.work.map((work) => [work.key, work])));

export const selectedWork = ({ played, selected }: AppState): WorkView | undefined =>
  played && selected !== null ? workByKey(played.simulation).get(selected) : undefined;

/** While an earlier command is edited, the window shows the moment at which it was typed. */
export const shownPosition = (state: AppState): number =>
  state.played && state.draft.editing !== null
    ? positionBefore(state.played.simulation, state.draft.editing)
    : positionOf(state);

export const shownPicture = (state: AppState): Picture | null =>
  state.played && pictureAt(state.played.simulation, shownPosition(state));

export const shownTime = (state: AppState): number =>
  state.clock ?? (state.played ? timeAt(state.played.simulation, shownPosition(state)) : 0);

/** The jobs whose shell can be typed in now, one for each command. */
export function openShells(picture: Picture | null): WorkView[] {
  const shells = new Map<CommandId, WorkView>();
  for (const { work, phase } of picture?.live.values() ?? [])
    if (work.hasShell && work.line === null && isLive(phase) && !shells.has(work.command))
      shells.set(work.command, work);
  return [...shells.values()];
}

/** After any prompt and variables. */
export const ASKS_FOR_JOB = /^\s*((\[[^\]]*\]|\S*)[$#%>]\s+)?(\w+=\S*\s+)*(salloc|sbatch)\b/;

/** The command whose shell the command bar types into; undefined at the login prompt. */
export function currentShell(state: AppState): CommandId | undefined {
  const { draft, plan } = state;
  const edited = plan.commands.find(({ id }) => id === draft.editing);
  if (edited?.kind === 'run') return edited.in;
  // A new job is asked for at the login prompt, unless the user has picked a shell on purpose.
  if (draft.shell === null || (draft.shell === undefined && ASKS_FOR_JOB.test(draft.text))) return undefined;
  // A fast typist's next line can come before the job that they asked for has been simulated.
  const last = plan.commands.at(-1);
  if (
    last?.kind === 'run' &&
    ASKS_FOR_JOB.test(last.text) &&
    state.played?.plan !== plan &&
    !state.played?.plan.commands.some(({ id }) => id === last.id)
  )
    return last.id;
  const picture = shownPicture(state);
  const shells = openShells(picture);
  const running = shells.filter(({ key }) =>
    [picture?.live.get(key)].some((shown) => shown && holdsResources(shown.phase)),
  );
  const job = selectedWork(state)?.job;
  return (
    shells.find(({ command }) => command === draft.shell) ??
    shells.find(({ key }) => key === job) ??
    running.at(-1) ??
    shells.at(-1)
  )?.command;
}

export const useTheme = (): Theme => THEMES[useApp(({ theme }) => theme)];
