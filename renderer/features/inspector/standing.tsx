import type { ReactElement } from 'react';
import type { Standing } from '../../../core/app';
import { setApp, useApp } from '../../state/store';
import { Button } from '../../ui/button';
import { Prose } from './prose';

/** What a pending job waits for, and when it is expected. */
export function Outlook({ standing }: { standing: Standing }): ReactElement {
  const { waitsFor, forecast, place, queued, assumed } = standing;
  const showsMap = useApp(({ view }) => view === 'map');
  return (
    <>
      {waitsFor.map((words) => (
        <p key={words}>
          <Prose text={words} />
        </p>
      ))}
      <section className="stack outlook" aria-label="Expected start">
        <div className="row">
          <h3 className="eyebrow grow">
            {place === null ? 'Not in line yet' : `Place ${place} of ${queued} in the queue`}
          </h3>
          {showsMap && (
            <Button small look="quiet" onClick={() => setApp({ view: 'queue' })}>
              Show
            </Button>
          )}
        </div>
        <p>{forecast}</p>
        {assumed && <small className="muted">{assumed}</small>}
      </section>
    </>
  );
}

/** How a priority adds up, as sprio has it. */
export function Priority({ priority }: { priority: NonNullable<Standing['priority']> }): ReactElement {
  const { summary, rows, assumed } = priority;
  return (
    <div className="stack">
      {rows.length > 0 && (
        <table className="priority-sum" aria-label="Priority">
          <thead>
            <tr>
              <th scope="col">Part</th>
              <th scope="col">Factor</th>
              <th scope="col">Weight</th>
              <th scope="col">Points</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, factor, weight, points }) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{factor}</td>
                <td>{weight}</td>
                <td>{points}</td>
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row" colSpan={3}>
                Priority
              </th>
              <td>{priority.priority}</td>
            </tr>
          </tfoot>
        </table>
      )}
      <p className="muted">
        <Prose text={summary} />
      </p>
      {assumed && <p className="note">{assumed}</p>}
    </div>
  );
}
