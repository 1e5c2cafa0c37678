import './inspector.css';
import { CircleStop } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import type { Inspection, Simulation, WorkPhase, WorkView } from '../../../core';
import { isLive, phaseAt } from '../../draw/picture';
import { endWork } from '../../state/commands';
import { selectedWork, shownPicture, shownPosition, workByKey } from '../../state/derived';
import { setApp, useApp } from '../../state/store';
import { stateTone, stateWord, titleOf } from '../../state/work-words';
import { Button } from '../../ui/button';
import { Segmented } from '../../ui/fields';
import { Swatch } from '../../ui/swatch';
import { Advice } from './advice';
import { Decisions } from './decisions';
import { Facts } from './facts';
import { Overview } from './overview';
import { TaskTable } from './task-table';
import { Timing } from './timing';

type Detail = 'tasks' | 'why' | 'variables' | 'time';
const DETAILS: readonly (readonly [Detail, string])[] = [
  ['tasks', 'Tasks'],
  ['why', 'Why'],
  ['variables', 'Variables'],
  ['time', 'Time'],
];
const MOST_HOLDERS = 12;

interface Inspected {
  readonly simulation: Simulation;
  readonly work: WorkView;
  readonly phase: WorkPhase;
  readonly inspection: Inspection;
}

function Story({ simulation, work, phase, inspection }: Inspected): ReactElement {
  const position = useApp(shownPosition);
  const { account, warnings } = inspection;
  const holders = account.holders.slice(0, MOST_HOLDERS).flatMap((key) => workByKey(simulation).get(key) ?? []);
  const leftOut =
    simulation.reports.get(work.command)?.diagnostics.filter(({ severity }) => severity === 'not-modelled') ?? [];
  return (
    <>
      <p>
        <strong className="headline">{account.headline}</strong>
        {account.summary}
      </p>
      {phase.state !== 'running' &&
        account.causes.map((cause) => (
          <p key={cause} className="muted">
            {cause}
          </p>
        ))}
      {holders.length > 0 && (
        <div className="row holders" role="group" aria-label="Held by">
          <span className="muted">Held by</span>
          {holders.map((holder) => (
            <Button key={holder.key} small onClick={() => setApp({ selected: holder.key })}>
              <Swatch work={holder} phase={phaseAt(holder, position)} />
              {phaseAt(holder, position)?.label}
            </Button>
          ))}
        </div>
      )}
      {[...warnings, ...(account.slurmSays === null ? [] : [account.slurmSays])].map((line) => (
        <pre key={line} className="slurm-says">
          {line}
        </pre>
      ))}
      {leftOut.map(({ message }) => (
        <p key={message} className="warning">
          {message}
        </p>
      ))}
      <Advice inspection={inspection} phase={phase} />
    </>
  );
}

function Selection(inspected: Inspected): ReactElement {
  const { simulation, work, phase, inspection } = inspected;
  const [wanted, setWanted] = useState<Detail>('tasks');
  const options = DETAILS.filter(([name]) => name !== 'tasks' || inspection.tasks.length > 0);
  const detail = options.some(([name]) => name === wanted) ? wanted : 'why';
  const prolog = Object.entries(inspection.prolog);
  const variables = Object.entries(inspection.environment).sort(([a], [b]) => a.localeCompare(b));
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
        <Segmented
          label="Details"
          value={detail}
          options={options}
          onChange={(next) => (setWanted(next), setApp({ spotlight: null }))}
        />
        {detail === 'tasks' && <TaskTable key={work.key} inspection={inspection} cluster={simulation.cluster} />}
        {detail === 'why' &&
          phase.state === 'running' &&
          inspection.account.causes.map((cause) => (
            <p key={cause} className="muted">
              {cause}
            </p>
          ))}
        {detail === 'why' && <Decisions reasons={inspection.account.reasons} />}
        {detail === 'variables' && (
          <p className="muted">
            {variables.length === 0
              ? 'None that Slurm reads.'
              : work.kind === 'job'
                ? 'What the job gives its shell.'
                : 'What srun found in its shell.'}
          </p>
        )}
        {detail === 'variables' && <Facts entries={variables} />}
        {detail === 'variables' && prolog.length > 0 && (
          <>
            <p className="muted">What the prolog and epilog see on its first node.</p>
            <Facts entries={prolog} />
          </>
        )}
        {detail === 'time' && <Timing work={work} />}
      </div>
    </>
  );
}

export function Inspector(): ReactElement {
  const simulation = useApp(({ played }) => played?.simulation);
  const picture = useApp(shownPicture);
  const inspection = useApp((state) => state.inspection);
  // Until the next answer comes the last one stays, so the pane never flickers.
  const work = useApp((state) =>
    selectedWork({ ...state, selected: state.selected === null ? null : (state.inspection?.key ?? null) }),
  );
  const position = useApp(shownPosition);
  const editing = useApp(({ draft }) => draft.editing !== null);
  const phase = work && phaseAt(work, position);
  return (
    <aside className="inspector" aria-label="Inspector">
      {simulation &&
        picture &&
        (work && phase && inspection && !editing ? (
          <Selection {...{ simulation, work, phase, inspection }} />
        ) : (
          <Overview simulation={simulation} picture={picture} />
        ))}
    </aside>
  );
}
