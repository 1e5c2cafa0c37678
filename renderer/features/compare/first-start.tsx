import { useMemo, useState, type ReactElement } from 'react';
import type { ClusterPick, Plan } from '../../../core/app';
import type { RemoteService } from '../../host/host';
import { useSideAnswer } from '../../state/use-side-answer';
import { compareQueue } from './use-comparison';

function Pick({ pick: { summary, answers, notes } }: { pick: ClusterPick }): ReactElement {
  return (
    <section aria-label="What -M picks">
      <p>
        <strong>{summary}</strong>
      </p>
      {answers.map(({ variant, summary: answer }, turn) => (
        <p key={turn}>
          {variant}: <span className="muted">{answer}</span>
        </p>
      ))}
      <p className="muted compare-note">{notes.join(' ')}</p>
    </section>
  );
}

export function FirstStart({ plan }: { plan: Plan }): ReactElement {
  const [job, setJob] = useState('sbatch -N1 -n4');
  const ask = useMemo(
    () =>
      job.trim()
        ? (service: RemoteService) =>
            Promise.all([service.firstStart({ plan, job }), service.pickCluster({ plan, job })])
        : null,
    [plan, job],
  );
  const answer = useSideAnswer(compareQueue, ask);
  const [value, pick] = (ask && answer.value) ?? [];
  const problem = answer.failure ?? (value?.ok === false ? value.problem : null);
  const chances = value?.ok ? value.value : [];
  return (
    <div className="stack compare-scroll">
      <label className="row first-job">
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
      {problem !== null ? (
        <p className="danger">{problem}</p>
      ) : (
        ask && !value && <p className="muted">Trying each partition…</p>
      )}
      <table
        className="table first-starts"
        aria-label="Where the job starts first"
        aria-busy={ask !== null && !answer.fresh}
      >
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
      {pick?.ok && pick.value && <Pick pick={pick.value} />}
    </div>
  );
}
