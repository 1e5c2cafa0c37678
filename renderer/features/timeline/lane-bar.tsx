import { useState, type PointerEvent, type ReactElement } from 'react';
import { formatDuration, holdsResources, isWaiting, timeAt, type Simulation } from '../../../core/app';
import { setDuration } from '../../state/commands';
import { runsScript } from '../../state/derived';
import { setApp, useApp } from '../../state/store';
import { hasEndedBadly, setbackOf, stateWord } from '../../state/work-words';
import { workStyle } from '../../ui/swatch';
import type { Axis } from './axis';
import { ranBefore, type Bar } from './lanes';

/** Where no time passes yet, the whole width stands for this long. */
const FIRST_SPAN_SECONDS = 600;

export const percent = (share: number): string => `${share * 100}%`;

interface LaneBarProps {
  readonly bar: Bar;
  readonly axis: Axis;
  readonly simulation: Simulation;
  /** In a lane of its own, where its end can be dragged. */
  readonly alone: boolean;
}

export function LaneBar({
  bar: { work, phase, from, until, idle },
  axis,
  simulation,
  alone,
}: LaneBarProps): ReactElement {
  const chosen = useApp(({ selected }) => selected === work.key);
  const scripted = useApp(({ plan }) => runsScript(plan, work));
  const [dragged, setDragged] = useState<number | null>(null);
  const [left, right] = [axis.at(from), until === null ? 1 : axis.at(until)];
  const perSecond = axis.perSecond || 1 / FIRST_SPAN_SECONDS;
  const lasted = until === null ? null : timeAt(simulation, until) - timeAt(simulation, from);
  const secondsAt = (place: number): number =>
    ranBefore(simulation, work, phase) +
    Math.max(1, Math.round(lasted ? lasted + (place - right) / perSecond : (place - left) / perSecond));
  const next = work.phases[work.phases.indexOf(phase) + 1];
  const isLast = !next || !holdsResources(next);

  function drag({ currentTarget, clientX, pointerId }: PointerEvent<HTMLElement>): void {
    const track = currentTarget.closest('.lane-track')?.getBoundingClientRect();
    if (track && currentTarget.hasPointerCapture(pointerId))
      setDragged(Math.max(left, (clientX - track.left) / track.width));
  }

  const note =
    dragged !== null
      ? formatDuration(secondsAt(dragged))
      : isWaiting(phase) || (alone && phase.state === 'suspended')
        ? (setbackOf(work, phase) ?? phase.state)
        : alone
          ? work.name
          : work.kind === 'step'
            ? phase.label
            : '';
  return (
    <div
      className={`lane-bar ${work.kind} ${isWaiting(phase) ? 'waiting' : idle && phase.state === 'running' ? 'idle' : phase.state} ${chosen ? 'chosen' : ''}`}
      style={{ ...workStyle(work), left: percent(left), width: percent((dragged ?? right) - left) }}
      title={work.text}
      onClick={() => setApp({ selected: work.key })}
    >
      <span className="clip">{note}</span>
      {alone && next && work.kind === 'job' && hasEndedBadly(next) && next.ending !== 'timeout' && (
        <span className="lane-ending danger">{stateWord(next)}</span>
      )}
      {alone && isLast && phase.state === 'running' && !scripted && (
        <span
          className="lane-grip"
          title="Drag to set how long it runs"
          onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
          onPointerMove={drag}
          onPointerUp={() => {
            if (dragged !== null) setDuration(work, secondsAt(dragged));
            setDragged(null);
          }}
        />
      )}
    </div>
  );
}
