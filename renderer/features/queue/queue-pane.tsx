import './queue.css';
import { Maximize, Minus, Plus } from 'lucide-react';
import { useRef, type ReactElement, type RefObject } from 'react';
import { isWaiting, type Simulation } from '../../../core/app';
import type { Axis, QueueChart } from '../../draw/queue-chart';
import { shownPosition } from '../../state/derived';
import { once } from '../../state/once';
import { pause, seek } from '../../state/playback';
import { useApp } from '../../state/store';
import { Button, IconButton } from '../../ui/button';
import { Empty } from '../../ui/fields';
import { QueueCanvas } from './queue-canvas';
import { useQueue, type ShownQueue } from './use-queue';
import { useSlides } from './use-slides';
import { WaitingList } from './waiting-list';

type ChartRef = RefObject<QueueChart | null>;

/** The first position at which the most jobs wait; null where none ever does. */
const longestQueueAt = once(({ work, events }: Simulation): number | null => {
  const changes = new Int32Array(events.length + 1);
  for (const { phases } of work.filter(({ kind }) => kind === 'job'))
    for (const [place, phase] of phases.entries()) {
      const before = phases[place - 1];
      changes[phase.event] =
        (changes[phase.event] ?? 0) + Number(isWaiting(phase)) - Number(!!before && isWaiting(before));
    }
  let [waiting, most, position] = [0, 0, 0];
  for (const [event, change] of changes.entries()) {
    waiting += change;
    if (waiting > most) [most, position] = [waiting, event + 1];
  }
  return most > 0 ? position : null;
});

function NothingWaits({ simulation }: { simulation: Simulation }): ReactElement {
  const position = longestQueueAt(simulation);
  if (position === null) return <Empty text="Nothing waits. A job that does not fit at once is listed here." />;
  const goThere = (): void => {
    pause();
    seek(position);
  };
  return (
    <Empty text="Nothing waits now.">
      <Button small onClick={goThere}>
        Go to the longest queue
      </Button>
    </Empty>
  );
}

function Stage({ shown, chartRef }: { shown: ShownQueue; chartRef: ChartRef }): ReactElement {
  const stageRef = useRef<HTMLDivElement>(null);
  const landing = useSlides(shown, stageRef, chartRef);
  const { waiting, notes } = shown.picture.view;
  return (
    <>
      <div className="queue-stage" ref={stageRef}>
        <QueueCanvas shown={shown} landing={landing} chartRef={chartRef} />
        <div className="waiting-pane">
          <div className="row waiting-head muted">
            <h3 className="grow">{waiting.length > 0 ? `${waiting.length} waiting` : 'Waiting'}</h3>
            {waiting.length > 0 && <span aria-hidden>expected start</span>}
          </div>
          <div className="waiting-body">
            {waiting.length > 0 ? <WaitingList shown={shown} /> : <NothingWaits simulation={shown.played.simulation} />}
          </div>
        </div>
      </div>
      <p className="queue-notes muted">{notes.join(' ')}</p>
    </>
  );
}

/** Going back means playing the plan again, which takes a while if it is long. */
function Behind({ shown }: { shown: ShownQueue }): ReactElement | null {
  const isBehind = useApp(
    (state) => !state.playing && (state.played !== shown.played || shownPosition(state) !== shown.position),
  );
  return isBehind ? <span className="queue-behind muted grow clip">Catching up…</span> : null;
}

function Zoom({ axis, label, chartRef }: { axis: Axis; label: string; chartRef: ChartRef }): ReactElement {
  return (
    <span className="row queue-zoom" role="group" aria-label={label}>
      <span className="muted">{label}</span>
      <IconButton
        small
        label={`Zoom out of ${axis}`}
        icon={Minus}
        onClick={() => chartRef.current?.zoom(axis, 1 / 2)}
      />
      <IconButton small label={`Zoom in on ${axis}`} icon={Plus} onClick={() => chartRef.current?.zoom(axis, 2)} />
    </span>
  );
}

export function QueuePane(): ReactElement {
  const { shown, failure } = useQueue();
  const chartRef = useRef<QueueChart>(null);
  return (
    <section className="queue-pane" aria-label="Queue">
      <div className="queue-tools row">
        {shown && failure === null && <Behind shown={shown} />}
        <Zoom axis="nodes" label="Nodes" chartRef={chartRef} />
        <Zoom axis="time" label="Time" chartRef={chartRef} />
        <IconButton small label="Fit the queue" icon={Maximize} onClick={() => chartRef.current?.fit()} />
      </div>
      {failure === null && shown ? (
        <Stage shown={shown} chartRef={chartRef} />
      ) : (
        <Empty text={failure ?? 'Working out the queue…'} />
      )}
    </section>
  );
}
