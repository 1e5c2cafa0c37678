import type { ReactElement } from 'react';
import type { Cause, ScriptUpgrade, Upgrade } from '../../../../core/app';
import { Backticks } from '../../../ui/backticks';
import { Sides } from './sides';

/** Scripts in which no change was seen, each with what keeps that from being certain. */
export function ScriptsPart({ title, scripts }: { title: string; scripts: readonly ScriptUpgrade[] }): ReactElement {
  return (
    <section className="stack upgrade-part" aria-label={title} tabIndex={0}>
      <h2>{title}</h2>
      {scripts.map(({ name, problem, assumptions }, place) => (
        <p key={place}>
          <code>{name}</code> <span className="muted">{problem ?? assumptions.join(' ')}</span>
        </p>
      ))}
    </section>
  );
}

export function OtherCauses({ causes, from, to }: Upgrade & { causes: readonly Cause[] }): ReactElement {
  return (
    <section className="stack upgrade-part" aria-label="What else changes" tabIndex={0}>
      <h2>What else changes in Slurm</h2>
      <p className="muted">None of these shows in the work that was played.</p>
      {causes.map((cause) => (
        <div key={cause.id} className="card stack">
          <h3>
            <Backticks text={cause.title} />
          </h3>
          <Sides {...{ cause, from, to }} />
        </div>
      ))}
    </section>
  );
}
