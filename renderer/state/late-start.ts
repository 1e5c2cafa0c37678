import {
  formatDuration,
  holdsResources,
  isWaiting,
  phaseAt,
  timeAt,
  type Simulation,
  type WorkView,
} from '../../core/app';
import { workByKey } from './derived';
import { notify } from './notices';
import { pause, seek } from './playback';
import { getApp, positionOf } from './store';
import { titleOf } from './work-words';

/** The position at which a waiting job starts, if the clock alone brings that about: no job ends and nothing is typed first. */
function startByTheClock(simulation: Simulation, job: WorkView, position: number): number | null {
  const [phase, start] = [phaseAt(job, position), job.phases.find(({ event }) => event >= position)];
  if (!phase || !isWaiting(phase) || start?.state !== 'running') return null;
  const events = simulation.events.slice(position, start.event + 1);
  const letsGo = (key: string): boolean => {
    const work = workByKey(simulation).get(key);
    const [before, after] = [position, start.event + 1].map((place) => work && phaseAt(work, place));
    return work?.kind === 'job' && !!before && !!after && holdsResources(before) && !holdsResources(after);
  };
  return events.some(({ typed, changed }) => typed || changed.some(letsGo)) ? null : start.event + 1;
}

/** Backfill starts a job only at its next pass, so one that has just been entered looks stuck although it is not. */
export function offerLateStart(): void {
  const state = getApp();
  const simulation = state.played?.simulation;
  const works = simulation && workByKey(simulation);
  const job = works?.get(works.get(state.selected ?? '')?.job ?? '');
  const position = simulation && job ? startByTheClock(simulation, job, positionOf(state)) : null;
  if (!simulation || !job || position === null) return;
  const { key } = job;
  // The plan may have changed by the time of the click.
  function run(): void {
    const { played } = getApp();
    const start = played && workByKey(played.simulation).get(key)?.phases.find(holdsResources);
    pause();
    if (start) seek(start.event + 1);
  }
  const when = formatDuration(timeAt(simulation, position));
  notify(`${titleOf(job, job.phases[0])} starts at ${when}, with no need for a job to end.`, 'info', {
    label: 'Go there',
    run,
  });
}
