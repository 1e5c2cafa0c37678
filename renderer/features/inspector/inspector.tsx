import './inspector.css';
import { CircleStop } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { isLive, phaseAt } from '../../../core/app';
import { endWork } from '../../state/commands';
import { detailsPosition, selectedWork } from '../../state/derived';
import { setApp, useApp } from '../../state/store';
import { stateTone, stateWord, titleOf } from '../../state/work-words';
import { Button } from '../../ui/button';
import { Segmented } from '../../ui/fields';
import { Swatch } from '../../ui/swatch';
import { Decisions } from './decisions';
import { OtherReleases } from './other-releases';
import { Overview } from './overview';
import { Problems } from './problems';
import { Priority } from './standing';
import { Story, type Inspected } from './story';
import { TaskTable } from './task-table';
import { Timing } from './timing';
import { Variables } from './variables';

type Detail = 'tasks' | 'priority' | 'why' | 'variables' | 'time';
const DETAILS: readonly (readonly [Detail, string])[] = [
  ['tasks', 'Tasks'],
  ['priority', 'Priority'],
  ['why', 'Why'],
  ['variables', 'Variables'],
  ['time', 'Time'],
];

function Selection(inspected: Inspected): ReactElement {
  const { simulation, work, phase, inspection } = inspected;
  const [wanted, setWanted] = useState<Detail>('tasks');
  const priority = inspection.account.standing?.priority;
  const has: Partial<Record<Detail, boolean>> = { tasks: inspection.tasks.length > 0, priority: Boolean(priority) };
  const options = DETAILS.filter(([name]) => has[name] ?? true);
  function show(next: Detail): void {
    setWanted(next);
    setApp({ spotlight: null });
  }
  const detail = options.some(([name]) => name === wanted) ? wanted : priority?.rows.length ? 'priority' : 'why';
  return (
    <>
      <div className="pane-head">
        <Swatch work={work} phase={phase} />
        <h2>{titleOf(work, phase)}</h2>
        <span className={`badge ${stateTone(phase)}`}>
          {inspection.account.never ? 'can never start' : stateWord(phase)}
        </span>
        <span className="grow" />
        {isLive(phase) && (
          <Button small look="quiet" icon={CircleStop} onClick={() => endWork(work)}>
            End
          </Button>
        )}
      </div>
      <div className="inspector-body stack" tabIndex={0}>
        <Story {...inspected} />
        <Problems about={work} />
        <Segmented label="Details" value={detail} options={options} onChange={show} />
        {detail === 'tasks' && <TaskTable key={work.key} inspection={inspection} cluster={simulation.cluster} />}
        {detail === 'priority' && priority && <Priority priority={priority} />}
        {detail === 'why' &&
          phase.state === 'running' &&
          inspection.account.causes.map((cause) => (
            <p key={cause} className="muted">
              {cause}
            </p>
          ))}
        {detail === 'why' && <Decisions reasons={inspection.account.reasons} />}
        {detail === 'variables' && <Variables work={work} inspection={inspection} />}
        {detail === 'time' && <Timing work={work} />}
      </div>
      <OtherReleases about={work.key} />
    </>
  );
}

export function Inspector(): ReactElement {
  const simulation = useApp(({ played }) => played?.simulation);
  const inspection = useApp((state) => state.inspection);
  // Until the next answer comes the last one stays, so the pane never flickers.
  const work = useApp((state) =>
    selectedWork({ ...state, selected: state.selected === null ? null : (state.inspection?.key ?? null) }),
  );
  const editing = useApp(({ draft }) => draft.editing !== null);
  const phase = useApp((state) => work && phaseAt(work, detailsPosition(state)));
  const behind = useApp(({ detailsAt }) => detailsAt !== null && work !== undefined);
  return (
    <aside className="inspector" aria-label="Inspector" aria-busy={behind}>
      {simulation &&
        (work && phase && inspection && !editing ? (
          <Selection {...{ simulation, work, phase, inspection }} />
        ) : (
          <Overview simulation={simulation} />
        ))}
    </aside>
  );
}
