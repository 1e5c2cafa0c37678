import { CircleX, Info, TriangleAlert } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import type { Diagnosis, WorkView } from '../../../core/app';
import { viewOf } from '../../state/answer-first';
import { commandsById, hasCaptions } from '../../state/derived';
import { service, useAnswer } from '../../state/service';
import { setApp, useApp } from '../../state/store';

const MOST_PROBLEMS = 6;

const LOOKS = {
  error: [CircleX, 'danger'],
  warning: [TriangleAlert, 'warning'],
  note: [Info, 'muted'],
} as const;

function Problem({ diagnosis, onPick }: { diagnosis: Diagnosis; onPick: () => void }): ReactElement {
  const { severity, title, where, text, work } = diagnosis;
  const [Icon, tone] = LOOKS[severity];
  // There is nothing to select of a command that made nothing, so its cause is told here.
  if (work.length === 0)
    return (
      <p>
        <strong className={`headline ${tone}`}>
          {title} ({where})
        </strong>
        {text}
      </p>
    );
  return (
    <button type="button" className="row" onClick={onPick}>
      <Icon className={tone} aria-label={severity} />
      <span>
        {title} <span className="muted">({where})</span>
      </span>
    </button>
  );
}

/** The problems of the open or the first script, or of the script that `about` comes from, other than those that it shows itself. */
export function Problems({ about }: { about?: WorkView }): ReactElement | null {
  const played = useApp((state) => state.played);
  const id = useApp(({ script }) => about?.command ?? script);
  const ask = useMemo(() => {
    if (!played) return null;
    // A lesson asks before it tells.
    const first = hasCaptions(played.plan) ? undefined : played.plan.commands.find((one) => 'script' in one);
    const command = id === null ? first : commandsById(played.plan).get(id);
    if (command?.kind !== 'run' || command.script === undefined) return null;
    return () => service.diagnose({ plan: played.plan, commands: [command.id] });
  }, [played, id]);
  const { value } = useAnswer(ask);
  const others = value?.diagnoses.filter(({ work }) => !about || !work.includes(about.key)) ?? [];
  if (!played || others.length === 0) return null;
  return (
    <section className="stack problems" aria-label="Problems">
      {about && <h3 className="eyebrow">Elsewhere in this script</h3>}
      {others.slice(0, MOST_PROBLEMS).map((one) => (
        <Problem
          key={`${one.kind} ${one.work[0]} ${one.title}`}
          diagnosis={one}
          onPick={() => setApp(viewOf(played.simulation, one.work[0], one.position))}
        />
      ))}
    </section>
  );
}
