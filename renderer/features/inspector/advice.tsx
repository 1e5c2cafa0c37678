import { TriangleAlert } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import type { Fix, Inspection, WorkPhase } from '../../../core';
import { holdsResources } from '../../draw/picture';
import { replaceCommands } from '../../state/document';
import { service, useAnswer } from '../../state/service';
import { useApp } from '../../state/store';
import { Button } from '../../ui/button';

function Fixes({ fixes }: { fixes: readonly Fix[] }): ReactElement[] {
  return fixes.map(({ label, outcome, commands }) => (
    <div key={label} className="fix row">
      <p className="grow">
        <strong>{label}</strong>
        <br />
        <span className="muted">{outcome}</span>
      </p>
      <Button small aria-label={`Apply: ${label}`} onClick={() => replaceCommands(commands)}>
        Apply
      </Button>
    </div>
  ));
}

/** Hazards, and the changes of flags that simulation has shown to help. */
export function Advice({
  inspection: { key, hazards },
  phase,
}: {
  inspection: Inspection;
  phase: WorkPhase;
}): ReactElement {
  const plan = useApp(({ played, playing }) => (playing ? undefined : played?.plan));
  const started = holdsResources(phase);
  const wanted = phase.state !== 'ended' && (!started || hazards.length > 0);
  const { value, fresh } = useAnswer(
    useMemo(() => (plan && wanted ? () => service.suggestFixes({ plan, key }) : null), [plan, key, wanted]),
  );
  const fixes = fresh ? (value ?? []) : [];
  const starters = started ? [] : fixes.filter(({ cures }) => cures === null);
  return (
    <>
      {starters.length > 0 && (
        <section className="stack fixes" aria-label="Fixes">
          <h3 className="eyebrow">To start it at once</h3>
          <Fixes fixes={starters} />
        </section>
      )}
      {hazards.map(({ kind, title, text }) => (
        <details key={kind} className="hazard" open={kind === 'far-gpu' || undefined}>
          <summary className="row warning">
            <TriangleAlert aria-hidden />
            {title}
          </summary>
          <div className="stack fixes">
            <p>{text}</p>
            <Fixes fixes={fixes.filter(({ cures }) => cures === kind)} />
          </div>
        </details>
      ))}
    </>
  );
}
