import { CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, type CheckedStep, type CheckedTask, type CheckResult, type Sighting } from '../../../core/app';

const MOST_TASKS = 64;

const COLUMNS: readonly (readonly [keyof Sighting, string])[] = [
  ['node', 'Node'],
  ['cpus', 'CPUs'],
  ['gpus', 'Step GPUs'],
  ['visible', 'Sees'],
];

const SIDES = ['predicted', 'real'] as const;

const OUTCOMES = {
  running: 'starts',
  waiting: 'waits',
  refused: 'is refused',
  missing: 'is not in the output',
} as const;

function Mark({ same, cutOff }: Pick<CheckedStep, 'same' | 'cutOff'>): ReactElement {
  if (cutOff) return <CircleDashed className="muted" role="img" aria-label="Cut off" />;
  if (same) return <CircleCheck className="good" role="img" aria-label="Same" />;
  return <CircleX className="danger" role="img" aria-label="Differs" />;
}

function TaskTable({ tasks }: { tasks: readonly CheckedTask[] }): ReactElement {
  const columns = COLUMNS.filter(([name]) => tasks.some(({ predicted, real }) => predicted?.[name] || real?.[name]));
  // Where there are too many to list, those that differ matter most.
  const shown = (
    tasks.length > MOST_TASKS ? tasks.toSorted((a, b) => b.differs.length - a.differs.length) : tasks
  ).slice(0, MOST_TASKS);
  return (
    <table className="table">
      <thead>
        <tr>
          <th rowSpan={2}>Rank</th>
          <th colSpan={columns.length} className="side">
            Predicted
          </th>
          <th colSpan={columns.length} className="side">
            Real
          </th>
        </tr>
        <tr>
          {SIDES.flatMap((side) =>
            columns.map(([name, label], place) => (
              <th key={side + name} className={place === 0 ? 'side' : ''}>
                {label}
              </th>
            )),
          )}
        </tr>
      </thead>
      <tbody className="mono">
        {shown.map((task) => (
          <tr key={task.rank}>
            <td>{task.rank}</td>
            {SIDES.flatMap((side) =>
              columns.map(([name], place) => {
                const text = task[side]?.[name] || '–';
                return (
                  <td key={side + name} className={place === 0 ? 'side' : ''}>
                    {task.differs.includes(name) ? <mark>{text}</mark> : text}
                  </td>
                );
              }),
            )}
          </tr>
        ))}
      </tbody>
      {tasks.length > shown.length && (
        <caption className="muted">and {counted(tasks.length - shown.length, 'more task')}</caption>
      )}
    </table>
  );
}

function Step({
  step: { text, same, cutOff, predicted, real, error, tasks },
  open,
}: {
  step: CheckedStep;
  open: boolean;
}): ReactElement {
  const outcome = real === 'running' ? counted(tasks.length, 'task') : OUTCOMES[real];
  return (
    <details className="card" open={open}>
      <summary className="row">
        <Mark same={same} cutOff={cutOff} />
        <code className="grow clip" title={text}>
          {text}
        </code>
        <span className="muted">{cutOff ? 'cut off' : outcome}</span>
      </summary>
      {(predicted !== 'running' || real !== 'running') && (
        <p>{`In the plan it ${OUTCOMES[predicted]}. On the cluster it ${OUTCOMES[real]}.`}</p>
      )}
      {error && <p className="mono muted">{error}</p>}
      {tasks.length > 0 && <TaskTable tasks={tasks} />}
    </details>
  );
}

export function SideBySide({ result: { verdict, notes, steps } }: { result: CheckResult }): ReactElement {
  const allSame = steps.every(({ same }) => same);
  const differing = steps.filter(({ same, cutOff }) => !same && !cutOff);
  return (
    <div className="stack">
      <h3 className="row verify-verdict">
        <Mark same={allSame} cutOff={!allSame && differing.length === 0} />
        <span role="status">{verdict}</span>
      </h3>
      {notes.map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
      {steps.map((step, place) => (
        <Step key={place} step={step} open={differing.length === 0 ? place === 0 : differing.includes(step)} />
      ))}
    </div>
  );
}
