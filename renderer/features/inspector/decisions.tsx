import { ChevronLeft, ChevronRight, Footprints } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Reason } from '../../../core/app';
import { setApp, useApp } from '../../state/store';
import { Button, IconButton } from '../../ui/button';

const STAGES: Readonly<Record<Reason['stage'], string>> = {
  request: 'Request',
  nodes: 'Nodes',
  tasks: 'Tasks',
  gres: 'GRES',
  cores: 'Cores',
  binding: 'Binding',
};
const MOST_SHOWN = 300;

/** The allocator's decisions in order. Choosing one points at it on the map. */
export function Decisions({ reasons: all }: { reasons: readonly Reason[] }): ReactElement {
  const reasons = all.slice(0, MOST_SHOWN);
  const current = useApp(({ spotlight }) => reasons.findIndex((reason) => reason === spotlight));
  const show = (index: number): void => setApp({ spotlight: reasons[index] ?? null });
  if (reasons.length === 0) return <p className="muted">Slurm decided nothing more about it.</p>;
  return (
    <div className="stack">
      <div className="row">
        <Button small icon={Footprints} aria-pressed={current >= 0} onClick={() => show(current < 0 ? 0 : -1)}>
          Step through
        </Button>
        <span className="grow muted">{current >= 0 && `${current + 1} of ${reasons.length}`}</span>
        <IconButton
          small
          label="Previous decision"
          icon={ChevronLeft}
          disabled={current <= 0}
          onClick={() => show(current - 1)}
        />
        <IconButton
          small
          label="Next decision"
          icon={ChevronRight}
          disabled={current === reasons.length - 1}
          onClick={() => show(current + 1)}
        />
      </div>
      <ol className="decisions" aria-label="Decisions">
        {reasons.map(({ stage, text, against }, index) => (
          <li key={index}>
            <button
              type="button"
              aria-current={index === current}
              ref={(button) => void (index === current && button?.scrollIntoView({ block: 'nearest' }))}
              onClick={() => show(index === current ? -1 : index)}
            >
              <span className={against ? 'danger' : 'muted'}>
                {against && !text.includes('ruled out') ? 'Ruled out' : STAGES[stage]}
              </span>
              <span>{text}</span>
            </button>
          </li>
        ))}
      </ol>
      {all.length > reasons.length && <p className="muted">And {all.length - reasons.length} more decisions.</p>}
    </div>
  );
}
