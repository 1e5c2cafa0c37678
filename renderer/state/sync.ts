import type { Plan, Simulation } from '../../core/app';
import { answerFirst } from './answer-first';
import { insertionPoint, takeAwaited } from './commands';
import { commandsById, detailsPosition } from './derived';
import { fittedPlan } from './fitting';
import { offerLateStart } from './late-start';
import { notify } from './notices';
import { keepSafe } from './plan-files';
import { positionBefore } from './playback';
import { sameMoment } from './same-moment';
import { follow, service } from './service';
import { shellFields } from './shells';
import { EMPTY_DRAFT, getApp, setApp, useApp, type AppState } from './store';

/** Goes to a command that has just been entered, and selects what it made. */
function arriveAt(simulation: Simulation, { plan }: Pick<AppState, 'plan'>): Partial<AppState> {
  const awaited = takeAwaited(plan.commands);
  if (!awaited) return {};
  const { events, work, restPosition } = simulation;
  const lines = new Set(awaited.lines);
  const made = work.findLast(({ command, line }) => lines.has(command) && line === null);
  const selection = made ? { selected: made.key } : {};
  if (awaited.playhead === 'stays') return selection;
  const typed = positionBefore(simulation, awaited.command);
  const next = events.findIndex(
    (event, index) => index > typed && (event.typed || event.time > (events[typed]?.time ?? 0)),
  );
  const position = next < 0 ? events.length : next;
  const playhead = awaited.playhead === 'follows' && position !== restPosition ? position : null;
  return { ...selection, playhead, clock: null };
}

/** The plan that the findings are for. */
let simulated: Plan | null = null;

async function simulate(): Promise<void> {
  const plan = await fittedPlan();
  if (plan === simulated && getApp().played) return;
  const simulation = await service.simulate({ plan });
  const aim = await answerFirst(plan, simulation);
  const { played, plan: current, past, future } = getApp();
  // Another plan has been opened meanwhile.
  if (current !== plan && !past.includes(plan) && !future.includes(plan)) return;
  simulated = plan;
  const { findings, refused, cutShort } = simulation;
  // A half-typed line should not make the picture jump, but another site's picture would say nothing of this one.
  const keepsLastGood = !simulation.playable && played?.simulation.playable && played.plan.siteFiles === plan.siteFiles;
  const arrival = keepsLastGood ? {} : arriveAt(simulation, { plan });
  setApp({
    findings,
    refused,
    ...(!keepsLastGood && {
      played: { plan, simulation },
      spotlight: null,
      detailsAt: null,
      ...sameMoment(getApp(), simulation),
      ...arrival,
      ...aim,
    }),
  });
  if (arrival.selected) offerLateStart();
  if (cutShort) notify('The clock was stopped at the limit on events; what follows is not shown.', 'error');
}

async function inspect(): Promise<void> {
  const state = getApp();
  const { played, selected: key } = state;
  const inspection =
    played && key !== null ? await service.inspect({ plan: played.plan, key, position: detailsPosition(state) }) : null;
  if (getApp().selected === key) setApp({ inspection });
}

async function preview(): Promise<void> {
  const state = getApp();
  const { played, draft } = state;
  if (!played || draft.text.trim() === '') return setApp({ preview: null });
  const edited = played.plan.commands.find(({ id }) => id === draft.editing);
  const command = {
    ...(edited ?? { at: insertionPoint(state).at }),
    kind: 'run',
    id: edited?.id ?? 'preview',
    text: draft.text,
    jobs: undefined,
    ...shellFields(state),
  } as const;
  const answer = await service.preview({ plan: played.plan, command, position: detailsPosition(state) });
  if (getApp().draft.text.trim() !== '') setApp({ preview: { ...answer, text: draft.text, command } });
}

/** Keeps everything that is derived from the plan up to date. */
export function startSync(): void {
  useApp.subscribe(({ plan, draft }) => {
    // A line that is deleted or undone while it is being edited leaves nothing to replace.
    if (draft.editing !== null && !commandsById(plan).has(draft.editing)) setApp({ draft: EMPTY_DRAFT, preview: null });
  });
  follow(({ plan, played }) => [plan, played === null], simulate);
  follow((state) => [state.played, state.selected, detailsPosition(state)], inspect);
  follow((state) => [state.played, state.draft, state.selected, detailsPosition(state)], preview);
  follow(({ plan, saved, place }) => [plan, saved, place], keepSafe);
}
