import './timeline.css';
import { ChevronDown, ChevronUp, Pause, Play, StepBack, StepForward } from 'lucide-react';
import { memo, useMemo, useState, type KeyboardEvent, type PointerEvent, type ReactElement } from 'react';
import { formatDuration, type Simulation } from '../../../core/app';
import { selectedWork, shownPosition, shownTime, workByKey } from '../../state/derived';
import { endTime, pause, seek, stepBy, togglePlay } from '../../state/playback';
import { setApp, useApp } from '../../state/store';
import { Button, IconButton } from '../../ui/button';
import { Segmented } from '../../ui/fields';
import { VirtualList } from '../../ui/virtual-list';
import { axisOf, type Axis } from './axis';
import { LaneBar, percent } from './lane-bar';
import { resourceLanes, workLanes, type LaneKind } from './lanes';

const SPEEDS = [1, 2, 4, 0.5];
const MOST_MARKS = 150;
const KEY_STEPS: Readonly<Record<string, number>> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageDown: -10,
  PageUp: 10,
  Home: -Infinity,
  End: Infinity,
};

interface Drawn {
  readonly simulation: Simulation;
  readonly axis: Axis;
}

function Playhead({ axis }: Pick<Drawn, 'axis'>): ReactElement {
  const place = useApp((state) => axis.at(shownPosition(state), shownTime(state)));
  return <span className="playhead" style={{ left: percent(place) }} />;
}

const Ticks = memo(function Ticks({ axis }: Pick<Drawn, 'axis'>): ReactElement[] {
  return axis.ticks.map(({ seconds, at }) => (
    <small key={seconds} style={{ left: percent(at) }}>
      {formatDuration(seconds)}
    </small>
  ));
});

function Scrubber({ simulation: { events }, axis }: Drawn): ReactElement {
  const position = useApp(shownPosition);
  function scrub({ currentTarget, clientX, pointerId, type }: PointerEvent<HTMLElement>): void {
    if (type === 'pointerdown') currentTarget.setPointerCapture(pointerId);
    if (!currentTarget.hasPointerCapture(pointerId)) return;
    const { left, width } = currentTarget.getBoundingClientRect();
    const { position: to, clock } = axis.invert((clientX - left) / width);
    pause();
    seek(to, clock);
  }
  function onKeyDown(event: KeyboardEvent): void {
    const step = KEY_STEPS[event.key];
    if (step) stepBy(step);
    else if (event.key === ' ') togglePlay();
    else return;
    event.preventDefault();
  }
  return (
    <div
      className="scrubber"
      role="slider"
      tabIndex={0}
      aria-label="Playhead"
      aria-valuemin={0}
      aria-valuemax={events.length}
      aria-valuenow={position}
      aria-valuetext={`Event ${position} of ${events.length}`}
      onPointerDown={scrub}
      onPointerMove={scrub}
      onKeyDown={onKeyDown}
    >
      {events.length <= MOST_MARKS &&
        events.map(({ typed }, event) => (
          <i
            key={event}
            className={`${typed ? 'typed' : ''} ${event < position ? 'past' : ''}`}
            style={{ left: percent(axis.at(event + 1)) }}
          />
        ))}
      <Ticks axis={axis} />
      <Playhead axis={axis} />
    </div>
  );
}

const Lanes = memo(function Lanes({ simulation, axis, kind }: Drawn & { kind: LaneKind }): ReactElement {
  const job = useApp((state) =>
    kind === 'work' ? undefined : workByKey(simulation).get(selectedWork(state)?.job ?? ''),
  );
  const lanes = useMemo(
    () => (kind === 'work' ? workLanes(simulation) : resourceLanes(simulation, kind, job)),
    [simulation, kind, job],
  );
  const selected = useApp((state) => state.selected);
  const reveal = useMemo(() => lanes.findIndex(({ work }) => work?.key === selected), [lanes, selected]);
  return (
    <div className="lanes">
      <VirtualList className="lane-rows" aria-label="Lanes" items={lanes} rowHeight={18} reveal={reveal}>
        {({ label, work, bars }) => (
          <div className="lane">
            <span className={`lane-label clip from-start ${work?.kind ?? ''}`} title={label}>
              <bdi>{label}</bdi>
            </span>
            <div className="lane-track">
              {bars().map((bar) => (
                <LaneBar
                  key={`${bar.work.key} ${bar.from}`}
                  {...{ bar, axis, simulation }}
                  alone={work !== undefined}
                />
              ))}
            </div>
          </div>
        )}
      </VirtualList>
      <div className="lanes-over">
        <Playhead axis={axis} />
      </div>
    </div>
  );
});

function Clock(): ReactElement {
  return (
    <span className="clock mono" role="timer">
      {useApp((state) => formatDuration(shownTime(state)))}
    </span>
  );
}

export function Timeline(): ReactElement | null {
  const simulation = useApp(({ played }) => played?.simulation);
  const playing = useApp((state) => state.playing);
  const speed = useApp((state) => state.speed);
  const [opened, setOpened] = useState<boolean | null>(null);
  const [kind, setKind] = useState<LaneKind>('work');
  const axis = useMemo(() => simulation && axisOf(simulation), [simulation]);
  if (!simulation || !axis) return <div className="timeline" />;
  const open = opened ?? endTime(simulation) > 0;
  return (
    <section className="timeline" aria-label="Timeline">
      <div className="transport">
        <div className="row transport-buttons">
          <IconButton small label="Previous event" icon={StepBack} onClick={() => stepBy(-1)} />
          <IconButton
            small
            look="primary"
            label={playing ? 'Pause' : 'Play'}
            icon={playing ? Pause : Play}
            onClick={togglePlay}
          />
          <IconButton small label="Next event" icon={StepForward} onClick={() => stepBy(1)} />
          <Button
            small
            look="quiet"
            aria-label={`Speed: ${speed}×`}
            onClick={() => setApp({ speed: SPEEDS[(SPEEDS.indexOf(speed) + 1) % SPEEDS.length] })}
          >
            {speed}×
          </Button>
          <Clock />
        </div>
        <Scrubber simulation={simulation} axis={axis} />
        <IconButton
          small
          label={open ? 'Hide the lanes' : 'Show the lanes'}
          icon={open ? ChevronDown : ChevronUp}
          aria-expanded={open}
          onClick={() => setOpened(!open)}
        />
      </div>
      {open && (
        <div className="timeline-body">
          <Lanes simulation={simulation} axis={axis} kind={kind} />
          <div className="row timeline-foot">
            <Segmented
              label="Lanes show"
              value={kind}
              options={[
                ['work', 'Steps'],
                ['cores', 'Cores'],
                ['gpus', 'GPUs'],
              ]}
              onChange={setKind}
            />
            <span className="muted">
              Backfill is assumed to pass at the multiples of bf_interval. Waiting steps wake in submission order, where
              real Slurm races.
            </span>
          </div>
        </div>
      )}
    </section>
  );
}
