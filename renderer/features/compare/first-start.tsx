import { useMemo, useState, type ReactElement } from 'react';
import type { Plan } from '../../../core';
import { service, useAnswer } from '../../state/service';

export function FirstStart({ plan }: { plan: Plan }): ReactElement {
  const [job, setJob] = useState('sbatch -N1 -n4');
  const { value } = useAnswer(
    useMemo(() => (job.trim() ? () => service.firstStart({ plan, job }) : null), [plan, job]),
  );
  const chances = value?.ok ? value.value : [];
  return (
    <div className="stack compare-scroll">
      <label className="row">
        <span className="muted">After the last submission</span>
        <input
          className="input mono grow"
          aria-label="Job to start"
          spellCheck={false}
          aria-invalid={value?.ok === false}
          value={job}
          onChange={({ target }) => setJob(target.value)}
        />
      </label>
      {value?.ok === false && <p className="danger">{value.problem}</p>}
      <table className="table" aria-label="Where the job starts first">
        <tbody>
          {chances.map(({ variant, partition, wait, summary, place }, turn) => (
            <tr key={turn}>
              <td>
                <strong>{variant}</strong> <span className="muted">{partition}</span>
              </td>
              <td>
                {summary} {wait !== null && wait === chances[0]?.wait && <span className="badge good">first</span>}
              </td>
              <td className="muted">{place}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
