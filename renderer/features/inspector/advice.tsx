import { Info, TriangleAlert } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import { holdsResources, type Fix, type Inspection, type WorkPhase } from '../../../core/app';
import { replaceCommands } from '../../state/document';
import { service, useAnswer } from '../../state/service';
import { useApp } from '../../state/store';
import { Button } from '../../ui/button';
import { FixEdits } from '../../ui/fix-edits';
import { Prose } from './prose';

function Fixes({ fixes }: { fixes: readonly Fix[] }): ReactElement[] {
  return fixes.map(({ label, outcome, edits, commands }) => (
    <div key={label} className="fix">
      <div className="row">
        <p className="grow">
          <strong>
            <Prose text={label} />
          </strong>
          <br />
          <span className="muted">{outcome}</span>
        </p>
        <Button small aria-label={`Apply: ${label}`} onClick={() => replaceCommands(commands)}>
          Apply
        </Button>
      </div>
      <FixEdits edits={edits} />
    </div>
  ));
}

/** Hazards, and the changes of flags that simulation has shown to help. */
export function Advice({
  inspection: { key, hazards, account },
  phase,
}: {
  inspection: Inspection;
  phase: WorkPhase;
}): ReactElement {
  const plan = useApp(({ played, playing }) => (playing ? undefined : played?.plan));
  const started = holdsResources(phase);
  const isCutShort = phase.ending === 'script-ended';
  const wanted = isCutShort || (phase.state !== 'ended' && (!started || hazards.length > 0));
  const { value, fresh } = useAnswer(
    useMemo(() => (plan && wanted ? () => service.suggestFixes({ plan, key }) : null), [plan, key, wanted]),
  );
  const fixes = fresh ? (value ?? []) : [];
  const starters = started ? [] : fixes.filter(({ cures }) => cures === null);
  return (
    <>
      {starters.length > 0 && (
        <section className="stack fixes" aria-label="Fixes">
          <h3 className="eyebrow">
            {isCutShort ? 'To let it finish' : account.standing ? 'To start it sooner' : 'To start it at once'}
          </h3>
          <Fixes fixes={starters} />
        </section>
      )}
      {hazards.map(({ kind, title, text, mild }, place) => (
        <details
          key={`${key} ${title}`}
          className={`hazard ${mild ? 'mild' : ''}`}
          open={(place === 0 && !mild) || undefined}
        >
          <summary className={`row ${mild ? 'muted' : 'warning'}`}>
            {mild ? <Info aria-hidden /> : <TriangleAlert aria-hidden />}
            {title}
          </summary>
          <div className="stack fixes">
            <p>
              <Prose text={text} />
            </p>
            <Fixes fixes={fixes.filter(({ cures }) => cures === kind)} />
          </div>
        </details>
      ))}
    </>
  );
}
