import './bitmaps.css';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { useMemo, useState, type ReactElement } from 'react';
import { counted, formatRanges, upTo, type BitmapColumn, type BitmapRow } from '../../../core';
import { holdsResources } from '../../draw/picture';
import { FILL_MILLISECONDS } from '../../draw/tokens';
import { selectedWork, shownPicture, shownPosition } from '../../state/derived';
import { service, useAnswer } from '../../state/service';
import { setApp, useApp, type AppState } from '../../state/store';
import { Button } from '../../ui/button';
import { Swatch, workStyle } from '../../ui/swatch';

const NAMES = {
  job: ['core_bitmap', 'core_bitmap and gres_bit_alloc: what the job holds'],
  used: ['core_bitmap_used', 'core_bitmap_used and gres_bit_step_alloc: what its steps keep from other steps'],
  step: ['core_bitmap_job', 'The step’s core_bitmap_job and gres_bit_alloc'],
} as const;

/** The selected job, or else the newest that runs. */
const shownJob = (state: AppState): string | undefined =>
  selectedWork(state)?.job ??
  [...(shownPicture(state)?.live.values() ?? [])].findLast(
    ({ work, phase }) => work.kind === 'job' && holdsResources(phase),
  )?.work.key;

function Bits({ column: { size, group }, set }: { column: BitmapColumn; set: readonly number[] }): ReactElement {
  const turns = new Map(set.map((bit, turn) => [bit, turn]));
  return (
    <td aria-label={formatRanges(set) || 'none'}>
      {upTo(size).map((bit) => {
        const turn = turns.get(bit);
        const style =
          turn === undefined ? undefined : { animationDelay: `${(turn / set.length) * FILL_MILLISECONDS}ms` };
        return (
          <span
            key={bit}
            style={style}
            className={`bit ${turn === undefined ? '' : 'set'} ${bit > 0 && bit % group === 0 ? 'first' : ''}`}
          >
            {turn === undefined ? 0 : 1}
          </span>
        );
      })}
    </td>
  );
}

export function BitmapStrip(): ReactElement | null {
  const [chosen, setOpen] = useState<boolean | null>(null);
  // A lesson's captions need the room.
  const isLesson = useApp(({ plan }) => plan.commands.some(({ caption }) => caption !== undefined));
  const open = chosen ?? !isLesson;
  const played = useApp((state) => state.played);
  const key = useApp(shownJob);
  const position = useApp(shownPosition);
  const picture = useApp(shownPicture);
  const selected = useApp((state) => state.selected);
  const ask = useMemo(
    () => (played && key !== undefined && open ? () => service.bitmaps({ plan: played.plan, key, position }) : null),
    [played, key, position, open],
  );
  const { value: bitmaps } = useAnswer(ask);
  // With steps the strip keeps one height, so that the map stays still as they come and go.
  const hasSteps = useMemo(() => played?.simulation.work.some(({ kind }) => kind === 'step'), [played]);
  if (!played) return null;
  const { nodes } = played.simulation.cluster;

  function row({ work: rowKey, kind, set }: BitmapRow): ReactElement | null {
    const shown = picture?.live.get(rowKey);
    if (!shown || !bitmaps) return null;
    return (
      <tr
        key={`${rowKey} ${kind}`}
        className={`${kind} ${rowKey === selected && kind === 'step' ? 'chosen' : ''}`}
        style={workStyle(shown.work)}
        onClick={() => setApp({ selected: rowKey })}
      >
        <th scope="row" title={NAMES[kind][1]}>
          <span className="row">
            {kind === 'step' && (
              <>
                <Swatch {...shown} />
                <b>{shown.phase.label}</b>
              </>
            )}
            {NAMES[kind][0]}
          </span>
        </th>
        {bitmaps.columns.map((column, place) => (
          <Bits key={`${column.node} ${column.gres}`} column={column} set={set[place] ?? []} />
        ))}
      </tr>
    );
  }

  const more = [
    bitmaps?.moreNodes && counted(bitmaps.moreNodes, 'more node'),
    bitmaps?.moreSteps && counted(bitmaps.moreSteps, 'more step'),
  ]
    .filter(Boolean)
    .join(', ');
  const label = bitmaps && picture?.live.get(bitmaps.job)?.phase.label;
  return (
    <section
      className={`bitmaps ${open && hasSteps ? 'open' : ''}`}
      aria-label="Bitmaps"
      tabIndex={open ? 0 : undefined}
    >
      <table>
        <thead>
          <tr>
            <th scope="col">
              <Button
                look="quiet"
                small
                icon={open ? ChevronDown : ChevronRight}
                aria-expanded={open}
                onClick={() => setOpen(!open)}
              >
                Bitmaps{label ? ` of job ${label}` : ''}
              </Button>
            </th>
            {bitmaps?.columns.map(({ node, gres }) => (
              <th key={`${node} ${gres}`} scope="col">
                {gres ?? (
                  <>
                    <b>{nodes[node]?.name}</b> cores
                  </>
                )}
              </th>
            ))}
            {more && <td className="muted">and {more}</td>}
          </tr>
        </thead>
        <tbody>{bitmaps?.rows.map(row)}</tbody>
      </table>
      {open && !bitmaps && <p className="muted">A running job shows the controller’s bitmaps here.</p>}
    </section>
  );
}
