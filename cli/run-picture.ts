import { Pictures, pictureSvg, type Plan, type Service, type Simulation, type WorkView } from '../core/app';
import { InputError } from './output';

interface Moment {
  readonly position: number;
  readonly step?: WorkView;
}

const STEPS_NAMED = 20;

/** A script's job is over by the time the clock stops, so it is drawn as it stood once its first steps had started. */
function usualMoment(simulation: Simulation): Moment {
  const { events, restPosition } = simulation;
  const pictures = new Pictures(simulation);
  const hasSteps = (position: number): boolean =>
    pictures
      .at(position)
      .live.values()
      .some((shown) => shown.work.kind === 'step');
  const later = hasSteps(restPosition)
    ? -1
    : events.findIndex(
        ({ time }, event) => event >= restPosition && events[event + 1]?.time !== time && hasSteps(event + 1),
      );
  const position = later < 0 ? restPosition : later + 1;
  const first = pictures
    .at(position)
    .live.values()
    .find((shown) => shown.work.kind === 'step' && shown.phase.state === 'running');
  return { position, step: first?.work };
}

/** The step with all that starts in the same second, unless it is over by then. */
function momentOf({ work, events }: Simulation, id: string): Moment {
  const started = work.flatMap((step) => {
    const place = step.kind === 'step' ? step.phases.findIndex(({ state }) => state === 'running') : -1;
    const phase = step.phases[place];
    return phase ? [{ step, phase, end: step.phases[place + 1]?.event ?? events.length }] : [];
  });
  const found = started.find(({ phase }) => phase.label === id);
  if (!found) {
    const ids = started.slice(0, STEPS_NAMED).map(({ phase }) => phase.label);
    const more = started.length > STEPS_NAMED ? ' and more' : '';
    throw new InputError(`--step: no step ${id} starts. These do: ${ids.join(', ') || 'none'}${more}.`);
  }
  const { step, phase, end } = found;
  const alongside = events.findLastIndex(({ time }) => time === events[phase.event]?.time);
  return { position: Math.min(alongside + 1, end), step };
}

/** What the window exports with a step selected. */
export function drawPlan(
  service: Service,
  plan: Plan,
  { step: id, osIds }: { step?: string; osIds?: boolean },
): string {
  const simulation = service.simulateShared({ plan });
  const { position, step } = id === undefined ? usualMoment(simulation) : momentOf(simulation, id);
  const tasks = step && service.inspect({ plan, key: step.key, position })?.tasks;
  return pictureSvg(simulation, { title: plan.title, position, osIds, selected: step?.key, tasks });
}
