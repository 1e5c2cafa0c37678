import { ArrowUpToLine, Pencil, Trash2, TriangleAlert } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import type { Sample, VariantOutcome, WorkKey } from '../../../core';
import { useTheme } from '../../state/derived';
import { IconButton, Tip } from '../../ui/button';
import { ClusterMap } from '../../ui/cluster-map';
import { grouped } from '../../ui/numbers';
import { makeThePlan, removeVariant, setCompare } from './compare-state';
import type { ShownCluster } from './differing-work';
import { MOST_PICTURED } from './use-comparison';
import { VariantName } from './variant-name';

interface VariantCardProps {
  readonly column: number;
  readonly outcome: VariantOutcome;
  readonly sample: Sample | undefined;
  readonly shown: ShownCluster | null;
  readonly emphasis: readonly WorkKey[];
}

const CAVEATS_SHOWN = 6;

export function VariantCard({ column, outcome, sample, shown, emphasis }: VariantCardProps): ReactElement {
  const { name, problem, caveats, configDiff } = outcome;
  const theme = useTheme();
  const scene = useMemo(() => shown && { ...shown, theme, emphasis }, [shown, theme, emphasis]);
  const place = column - 1;
  const part = configDiff === '' ? 'flags' : (/^--- a\/([^\t\n]+)/m.exec(configDiff)?.[1] ?? 'slurm.conf');
  return (
    <section className="variant-card" aria-label={name}>
      <header>
        <h2>
          <VariantName column={column} name={name} />
        </h2>
        {Boolean(sample?.waiting) && <span className="badge muted">{sample?.waiting} waiting</span>}
        {caveats.length > 0 && (
          <Tip
            text={caveats.slice(0, CAVEATS_SHOWN).map((caveat) => (
              <p key={caveat}>{caveat}</p>
            ))}
          >
            <span
              className="badge warning row"
              tabIndex={0}
              role="note"
              aria-label={caveats.slice(0, CAVEATS_SHOWN).join('\n')}
            >
              <TriangleAlert aria-hidden />
              {caveats.length}
            </span>
          </Tip>
        )}
        <span className="grow" />
        {column > 0 && (
          <>
            <IconButton
              small
              label="Edit this variant"
              icon={Pencil}
              onClick={() => setCompare({ editing: { place, part } })}
            />
            <IconButton
              small
              label="Make this the plan"
              icon={ArrowUpToLine}
              disabled={problem !== null}
              onClick={() => makeThePlan(place)}
            />
            <IconButton
              small
              label="Remove this variant"
              icon={Trash2}
              onClick={() => {
                setCompare({ editing: null });
                removeVariant(place);
              }}
            />
          </>
        )}
      </header>
      {scene ? (
        <ClusterMap scene={scene} label={`Map of ${name}`} />
      ) : (
        <div className="empty">
          {problem === null ? (
            <p>There is no map of over {grouped(MOST_PICTURED)} jobs and steps. The figures cover them all.</p>
          ) : (
            <p className="danger" role="alert">
              {problem}
            </p>
          )}
        </div>
      )}
    </section>
  );
}
