import './history.css';
import { FileCode2 } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import { draftCommand } from '../../state/commands';
import { setApp, useApp } from '../../state/store';
import { Button, IconButton } from '../../ui/button';
import { Empty } from '../../ui/fields';
import { VirtualList } from '../../ui/virtual-list';
import { HistoryRow } from './history-row';
import { useRowFocus } from './row-focus';
import { rowsOf } from './rows';

export function History({ onNewScript }: { onNewScript: () => void }): ReactElement {
  const plan = useApp((state) => state.plan);
  const played = useApp((state) => state.played);
  const simulation = played?.simulation;
  const selected = useApp((state) => state.selected);
  const rows = useMemo(() => rowsOf(plan, played), [plan, played]);
  useRowFocus(rows);
  const reveal = useMemo(() => rows.findIndex(({ work }) => work?.key === selected), [rows, selected]);
  return (
    <section className="history" aria-label="Jobs and steps">
      <div className="pane-head">
        <h2 className="eyebrow grow">Jobs and steps</h2>
        <IconButton label="New batch script" icon={FileCode2} small onClick={onNewScript} />
      </div>
      {rows.length === 0 ? (
        <Empty text="Nothing has been submitted. Ask for a job, or paste a batch script into the command bar.">
          <Button onClick={() => draftCommand('salloc -N1 --exclusive')}>Ask for a node</Button>
        </Empty>
      ) : (
        <VirtualList
          className="history-rows"
          aria-label="Commands"
          tabIndex={-1}
          items={rows}
          rowHeight={62}
          reveal={reveal}
          onMouseLeave={() => setApp({ hovered: null })}
        >
          {(row) => (
            <HistoryRow key={`${row.command.id} ${row.isPart && row.work?.key}`} row={row} simulation={simulation} />
          )}
        </VirtualList>
      )}
    </section>
  );
}
