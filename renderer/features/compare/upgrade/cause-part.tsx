import { useState, type ReactElement } from 'react';
import { changesFor, counted, fixWords, type CauseGroup, type ScriptUpgrade, type Upgrade } from '../../../../core/app';
import { replaceCommands } from '../../../state/document';
import { Backticks } from '../../../ui/backticks';
import { Button } from '../../../ui/button';
import { FixEdits } from '../../../ui/fix-edits';
import { BeforeAfter } from './before-after';
import { Sides } from './sides';
import type { Judged, Reported } from './use-report';

type Change = ScriptUpgrade['changes'][number];

function Facts({ change: { facts }, from, to }: Upgrade & { change: Change }): ReactElement {
  return (
    <table className="table upgrade-facts">
      <thead>
        <tr>
          <td />
          <th>{from}</th>
          <th>{to}</th>
        </tr>
      </thead>
      <tbody>
        {facts.map(({ what, before, after }) => (
          <tr key={what}>
            <th scope="row">{what}</th>
            <td>{before}</td>
            <td>{after}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Keeping({ judged: { script, added } }: { judged: Judged }): ReactElement {
  const { fix, assumptions } = script;
  return (
    <div className="stack">
      <div className="row">
        <div className="grow">
          <h3 className="eyebrow">To keep today’s behaviour</h3>
          <p>{fixWords(script)}</p>
        </div>
        {fix && added === null && (
          <Button small onClick={() => replaceCommands(fix.commands)}>
            Apply
          </Button>
        )}
      </div>
      {fix && <FixEdits edits={fix.edits} />}
      {assumptions.length > 0 && (
        <details className="muted">
          <summary>This rests on {counted(assumptions.length, 'assumption')}</summary>
          {assumptions.map((text) => (
            <p key={text}>{text}</p>
          ))}
        </details>
      )}
    </div>
  );
}

function labelOf({ script, added }: Judged, { line, text }: Change): string {
  if (added === null) return `This plan: ${text}`;
  return line === null ? script.name : `${script.name}, line ${line}`;
}

/** One rule, and each job and step that it changes. */
export function CausePart({ reported, group }: { reported: Reported; group: CauseGroup }): ReactElement {
  const { plan, report, judged: all } = reported;
  const { cause, example } = group;
  const { from, to } = report;
  const cases = group.scripts.flatMap((place) => {
    const judged = all[place];
    return judged
      ? changesFor(judged.script, cause.id).map((change) => ({ id: `${place} ${change.key}`, judged, change }))
      : [];
  });
  const [picked, setPicked] = useState<string | null>(null);
  const shown = [picked, `${example.script} ${example.key}`].flatMap((id) => cases.filter((one) => one.id === id))[0];
  const rank = shown?.change.facts.flatMap(({ what }) => /ranks? (\d+)/.exec(what)?.[1] ?? [])[0];
  return (
    <section className="upgrade-cause" aria-label="Change">
      <div className="stack upgrade-part">
        <h2>
          <Backticks text={cause.title} />
        </h2>
        <Sides {...{ cause, from, to }} />
        <div className="row">
          <select
            className="input"
            aria-label="Job or step"
            value={shown?.id}
            onChange={({ target }) => setPicked(target.value)}
          >
            {cases.map(({ id, judged, change }) => (
              <option key={id} value={id}>
                {labelOf(judged, change)}
              </option>
            ))}
          </select>
          <span className="grow muted">{shown && `In ${to}, ${shown.change.summary}.`}</span>
        </div>
      </div>
      {shown && (
        <>
          <BeforeAfter
            {...{ plan, from, to }}
            added={shown.judged.added}
            work={shown.change.key}
            rank={rank === undefined ? undefined : Number(rank)}
          />
          <div className="upgrade-part upgrade-sides upgrade-foot" tabIndex={0}>
            <Facts change={shown.change} {...{ from, to }} />
            <Keeping judged={shown.judged} />
          </div>
        </>
      )}
    </section>
  );
}
