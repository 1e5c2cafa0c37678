import { greatestIndex } from 'd3';
import { useCallback, useMemo, useState, type ReactElement } from 'react';
import { sampleAt, type PicturedComparison, type Plan, type WorkKey } from '../../../core';
import { pictureAt } from '../../draw/picture';
import { useApp } from '../../state/store';
import { Button } from '../../ui/button';
import { Empty, Segmented } from '../../ui/fields';
import { grouped } from '../../ui/numbers';
import { Charts } from './charts';
import { ComparisonStatus } from './comparison-status';
import { DifferenceList } from './difference-list';
import { differingWork } from './differing-work';
import { FirstStart } from './first-start';
import { forkToEdit } from './fork-menu';
import { MetricsTable } from './metrics-table';
import { Playhead } from './playhead';
import { useComparison } from './use-comparison';
import { VariantCard } from './variant-card';

const PANES = [
  ['charts', 'Charts'],
  ['differences', 'Differences'],
  ['first', 'Who starts it first?'],
] as const;

/** Where work ends by itself the cluster ends up empty, so the playhead starts at the fullest moment. */
function openingStop({ stops, variants: [plan] }: PicturedComparison): number {
  const fullest = plan?.samples[greatestIndex(plan.samples, ({ cpu, gpu }) => cpu + gpu) ?? -1];
  return stops.at(-1)?.time && fullest ? stops.findLastIndex(({ time }) => time === fullest.time) : stops.length - 1;
}

interface ResultsProps {
  readonly plan: Plan;
  readonly comparison: PicturedComparison;
  readonly fresh: boolean;
}

function Results({ plan, comparison, fresh }: ResultsProps): ReactElement {
  const playsWorkload = plan.workload !== undefined;
  const [moved, setMoved] = useState<{ playsWorkload: boolean; place: number } | null>(null);
  const [pane, setPane] = useState<(typeof PANES)[number][0]>('charts');
  const [highlights, setHighlights] = useState(true);
  const [pointed, setPointed] = useState<WorkKey | null>(null);

  const opening = useMemo(() => openingStop(comparison), [comparison]);
  const place = Math.min(moved?.playsWorkload === playsWorkload ? moved.place : opening, comparison.stops.length - 1);
  const seek = useCallback((to: number) => setMoved({ playsWorkload, place: to }), [playsWorkload]);
  const columns = useMemo(() => {
    const stop = comparison.stops[place];
    return comparison.variants.map((outcome, column) => {
      const [simulation, sample] = [comparison.simulations[column], stop && sampleAt(outcome.samples, stop)];
      return {
        outcome,
        sample,
        shown: simulation
          ? { cluster: simulation.cluster, picture: pictureAt(simulation, sample?.position ?? 0) }
          : null,
      };
    });
  }, [comparison, place]);
  const differing = useMemo(() => differingWork(columns.flatMap(({ shown }) => shown ?? [])), [columns]);
  const emphasis = useMemo(() => (pointed ? [pointed] : highlights ? differing : []), [pointed, highlights, differing]);

  return (
    <div className="variants" aria-busy={!fresh}>
      <div className="variant-cards">
        {columns.map((facts, column) => (
          <VariantCard key={column} column={column} emphasis={emphasis} {...facts} />
        ))}
        {columns.length === 1 && (
          <div className="variant-card vacant">
            <Empty text="Fork the plan with other flags, another configuration or another cluster, and see both on one playhead.">
              <Button onClick={() => forkToEdit(playsWorkload || plan.commands.length === 0 ? 'slurm.conf' : 'flags')}>
                Try a change
              </Button>
            </Empty>
          </div>
        )}
      </div>
      <Playhead stops={comparison.stops} place={place} onSeek={seek}>
        {columns.filter(({ shown }) => shown).length > 1 && (
          <label className="row" title="Greys the work that lands alike in every variant">
            <input type="checkbox" checked={highlights} onChange={({ target }) => setHighlights(target.checked)} />
            Highlight differences <span className="badge">{grouped(differing.length)}</span>
          </label>
        )}
      </Playhead>
      <div className="compare-results">
        <MetricsTable variants={comparison.variants} />
        <section className="compare-pane">
          <Segmented label="Results" value={pane} options={PANES} onChange={setPane} />
          {pane === 'charts' && <Charts comparison={comparison} place={place} onSeek={seek} />}
          {pane === 'differences' && <DifferenceList comparison={comparison} onPoint={setPointed} />}
          {pane === 'first' && <FirstStart plan={plan} />}
          <p className="muted compare-note">{comparison.note}</p>
        </section>
      </div>
    </div>
  );
}

export function VariantsView({ playsWorkload }: { playsWorkload: boolean }): ReactElement {
  const whole = useApp((state) => state.plan);
  const plan = useMemo(() => (playsWorkload ? whole : { ...whole, workload: undefined }), [whole, playsWorkload]);
  const comparing = useComparison(plan);
  const { value: comparison, fresh } = comparing;
  return (
    <div className="variants-view">
      {comparison && <Results {...{ plan, comparison, fresh }} />}
      {!fresh && <ComparisonStatus comparing={comparing} total={1 + (plan.variants?.length ?? 0)} />}
    </div>
  );
}
