import { Check, Columns2, Copy } from 'lucide-react';
import { useCallback, type ReactElement } from 'react';
import type { Ranked, Study } from '../../../../core/app';
import { changePlan, undoOf } from '../../../state/document';
import { copyText, notify } from '../../../state/notices';
import { service, useAnswer } from '../../../state/service';
import { getApp } from '../../../state/store';
import { Button, IconButton } from '../../../ui/button';
import { forkCluster, setCompare } from '../compare-state';
import { DiffText } from '../diff-text';
import { nameOf } from './ranking';

export function Proposal({ study, ranked }: { study: Study; ranked: Ranked }): ReactElement {
  const { candidate, rank, gains, costs, cautions, caveats } = ranked;
  const { value, fresh } = useAnswer(
    useCallback(() => service.proposeCandidate({ ...study, candidate }), [study, candidate]),
  );
  const proposal = value?.ok && value.value.diff !== '' ? value.value : null;
  const lines = [
    ...gains.map((text) => ['good', '+', text]),
    ...costs.map((text) => ['warning', '−', text]),
    ...cautions.map((text) => ['warning', '!', text]),
    ...caveats.slice(0, 4).map((text) => ['danger', '!', text]),
  ];
  return (
    <section className="card stack proposal" aria-label="Proposal">
      <div>
        <p className="eyebrow">{rank === 1 ? 'Best' : `Number ${rank}`}</p>
        <h2>{nameOf(ranked)}</h2>
      </div>
      <ul>
        {lines.map(([tone, sign, text]) => (
          <li key={text}>
            <b className={tone}>{sign}</b> {text}
          </li>
        ))}
      </ul>
      {proposal ? (
        <>
          <div className="row">
            <Button
              look="primary"
              icon={Check}
              disabled={!fresh}
              onClick={() => {
                changePlan({ ...getApp().plan, cluster: proposal.cluster });
                notify('The plan now has this configuration.', 'info', undoOf());
              }}
            >
              Apply
            </Button>
            <Button
              icon={Columns2}
              disabled={!fresh}
              onClick={() => {
                forkCluster(rank === 1 ? 'Advised' : `Advice ${rank}`, proposal.cluster);
                setCompare({ view: 'variants', playsCommands: false, editing: null });
              }}
            >
              See side by side
            </Button>
            <IconButton
              label="Copy the diff"
              icon={Copy}
              disabled={!fresh}
              onClick={() => copyText(proposal.diff, 'the diff')}
            />
          </div>
          <DiffText diff={proposal.diff} />
        </>
      ) : (
        rank === 1 && fresh && <p className="muted">No change beats the configuration as it is.</p>
      )}
    </section>
  );
}
