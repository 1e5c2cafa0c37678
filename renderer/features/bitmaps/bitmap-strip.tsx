import './bitmaps.css';
import { Binary, ChevronDown, ChevronRight } from 'lucide-react';
import { memo, useMemo, useState, type CSSProperties, type ReactElement } from 'react';
import {
  counted,
  FILL_MILLISECONDS,
  formatRanges,
  type BitmapColumn,
  type BitmapRow,
  type JobBitmaps,
  type Simulation,
} from '../../../core/app';
import { once } from '../../state/once';
import {
  hasCaptions,
  newestJob,
  selectedWork,
  shownPhase,
  detailsPicture,
  detailsPosition,
  workByKey,
} from '../../state/derived';
import { service, useAnswer } from '../../state/service';
import { setApp, useApp, type AppState } from '../../state/store';
import { Button, IconButton } from '../../ui/button';
import { Swatch, workStyle } from '../../ui/swatch';
import { useSize } from '../../ui/use-size';
import { bitRuns } from './bit-runs';
import { fittedBit, LEAST_DIGIT } from './bit-width';

const NAMES = {
  job: ['core_bitmap', 'core_bitmap and gres_bit_alloc: what the job holds'],
  used: ['core_bitmap_used', 'core_bitmap_used and gres_bit_step_alloc: what its steps keep from other steps'],
  step: ['core_bitmap_job', 'The step’s core_bitmap_job and gres_bit_alloc'],
} as const;

const remSize = (): number => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** The selected job, or else the newest that runs. */
function shownJob(state: AppState): string | undefined {
  const picture = detailsPicture(state);
  return selectedWork(state)?.job ?? (picture ? newestJob(picture)?.key : undefined);
}

function Bits({ column: { size, group }, set }: { column: BitmapColumn; set: readonly number[] }): ReactElement {
  const each = FILL_MILLISECONDS / set.length;
  return (
    <td aria-label={formatRanges(set) || 'none'} title={`Set: ${formatRanges(set) || 'none'}`}>
      {bitRuns(size, group, set).map(({ first, length, turn }) => (
        <span
          key={first}
          style={{
            width: `calc(${length} * var(--bit))`,
            animation:
              turn === null ? undefined : `flip ${length * each}ms steps(${length}) ${turn * each}ms backwards`,
          }}
          className={`bits ${turn === null ? '' : 'set'} ${first > 0 && first % group === 0 ? 'first' : ''}`}
        >
          {(turn === null ? '0' : '1').repeat(length)}
        </span>
      ))}
    </td>
  );
}

function Row({
  row: { work: key, kind, set, notes },
  columns,
}: {
  row: BitmapRow;
  columns: readonly BitmapColumn[];
}): ReactElement | null {
  const work = useApp(({ played }) => played && workByKey(played.simulation).get(key));
  const phase = useApp((state) => (work && kind === 'step' ? shownPhase(state, work) : undefined));
  const chosen = useApp(({ selected }) => selected === key && kind === 'step');
  if (!work) return null;
  return (
    <>
      <tr
        className={`${kind} ${chosen ? 'chosen' : ''}`}
        style={workStyle(work)}
        onClick={() => setApp({ selected: key })}
      >
        <th scope="row" title={NAMES[kind][1]}>
          <span className="row">
            {phase && (
              <>
                <Swatch work={work} phase={phase} />
                <b>{phase.label}</b>
              </>
            )}
            {NAMES[kind][0]}
          </span>
        </th>
        {columns.map((column, place) => (
          <Bits key={`${place} ${kind === 'step' ? '' : key}`} column={column} set={set[place] ?? []} />
        ))}
      </tr>
      {notes.map((note) => (
        <tr key={note} className="remark">
          <td colSpan={columns.length + 1}>
            <p className="note">{note}</p>
          </td>
        </tr>
      ))}
    </>
  );
}

interface TableProps {
  readonly bitmaps: JobBitmaps | null | undefined;
  readonly simulation: Simulation;
  readonly open: boolean;
  readonly onToggle: (open: boolean) => void;
}

/** It changes only with the worker's answer, not with each move of the playhead. */
const BitmapTable = memo(function BitmapTable({ bitmaps, simulation, open, onToggle }: TableProps): ReactElement {
  const more = [
    bitmaps?.moreNodes && counted(bitmaps.moreNodes, 'more node'),
    bitmaps?.moreSteps && counted(bitmaps.moreSteps, 'more step'),
  ]
    .filter(Boolean)
    .join(', ');
  const [room, measure] = useSize();
  const [asDigits, setAsDigits] = useState(false);
  const fitted = fittedBit(bitmaps?.columns ?? [], room.width / remSize());
  const narrow = fitted < LEAST_DIGIT && !asDigits;
  const label = bitmaps && workByKey(simulation).get(bitmaps.job)?.phases.at(-1)?.label;
  return (
    <div ref={measure}>
      <table
        className={narrow ? 'narrow' : ''}
        style={{ '--bit': `${asDigits ? Math.max(fitted, LEAST_DIGIT) : fitted}rem` } as CSSProperties}
      >
        <thead>
          <tr>
            <th scope="col">
              <Button
                look="quiet"
                small
                icon={open ? ChevronDown : ChevronRight}
                aria-expanded={open}
                onClick={() => onToggle(!open)}
              >
                Bitmaps{label ? ` of job ${label}` : ''}
              </Button>
              {fitted < LEAST_DIGIT && (
                <IconButton
                  small
                  label="Show every bit as a digit"
                  icon={Binary}
                  aria-pressed={asDigits}
                  onClick={() => setAsDigits(!asDigits)}
                />
              )}
            </th>
            {bitmaps?.columns.map(({ node, gres }, place) => (
              <th key={place} scope="col">
                {gres ?? (
                  <>
                    <b>{simulation.cluster.nodes[node]?.name}</b> cores
                  </>
                )}
              </th>
            ))}
            {more && <td className="muted">and {more}</td>}
          </tr>
        </thead>
        <tbody>
          {bitmaps?.rows.map((row) => (
            <Row key={row.kind === 'step' ? row.work : row.kind} row={row} columns={bitmaps.columns} />
          ))}
        </tbody>
      </table>
    </div>
  );
});

const hasSteps = once(({ work }: Simulation) => work.some(({ kind }) => kind === 'step'));

export function BitmapStrip(): ReactElement | null {
  const [chosen, setOpen] = useState<boolean | null>(null);
  // A lesson's captions need the room.
  const captioned = useApp(({ plan }) => hasCaptions(plan));
  const open = chosen ?? !captioned;
  const played = useApp((state) => state.played);
  const key = useApp(shownJob);
  const position = useApp(detailsPosition);
  const behind = useApp(({ detailsAt }) => detailsAt !== null);
  const ask = useMemo(
    () => (played && key !== undefined && open ? () => service.bitmaps({ plan: played.plan, key, position }) : null),
    [played, key, position, open],
  );
  const { value: bitmaps } = useAnswer(ask);
  if (!played) return null;
  // Open, the strip keeps one height, so that the map stays still as jobs and steps come and go.
  return (
    <section
      className={`bitmaps ${open ? 'open' : ''} ${hasSteps(played.simulation) ? 'with-steps' : ''}`}
      aria-label="Bitmaps"
      aria-busy={behind}
      tabIndex={open ? 0 : undefined}
    >
      <BitmapTable bitmaps={bitmaps} simulation={played.simulation} open={open} onToggle={setOpen} />
      {open && !bitmaps && <p className="muted">A running job shows the controller’s bitmaps here.</p>}
    </section>
  );
}
