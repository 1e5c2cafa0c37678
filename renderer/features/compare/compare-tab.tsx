import type { ReactElement } from 'react';
import { attempt } from '../../state/notices';
import { Segmented } from '../../ui/fields';
import { AdvisorView } from './advisor/advisor-view';
import { ensureWorkload, setCompare, useCompare } from './compare-state';
import { ForkMenu } from './fork-menu';
import { useOpenedPlan } from './opened-plans';
import { UpgradeBar } from './upgrade/upgrade-bar';
import { UpgradeView } from './upgrade/upgrade-view';
import { useWorkload } from './use-workload';
import { VariantEditor } from './variant-editor';
import { VariantsView } from './variants-view';
import { WorkloadEditor } from './workload-editor';
import './compare.css';
import './editors.css';

const VIEWS = [
  ['variants', 'Side by side'],
  ['advisor', 'Advisor'],
  ['upgrade', 'Upgrade'],
] as const;
const WORK = [
  ['commands', 'Commands'],
  ['workload', 'Workload'],
] as const;

function Tab(): ReactElement {
  const { view, playsCommands, editing } = useCompare();
  const { workload, isSuggested } = useWorkload(view === 'advisor');
  const playsWorkload = workload !== undefined && (view === 'advisor' || (view === 'variants' && !playsCommands));
  return (
    <div className="compare">
      <div className="compare-bar">
        <Segmented label="View" value={view} options={VIEWS} onChange={(next) => setCompare({ view: next })} />
        {view === 'variants' && (
          <>
            <span className="grow" />
            <span className="muted">Compare on</span>
            <Segmented
              label="Work to play"
              value={playsWorkload ? 'workload' : 'commands'}
              options={WORK}
              onChange={(work) => {
                setCompare({ playsCommands: work === 'commands' });
                if (work === 'workload') attempt(ensureWorkload);
              }}
            />
            <ForkMenu />
          </>
        )}
        {view === 'upgrade' && <UpgradeBar />}
      </div>
      <div className="compare-body">
        {playsWorkload && <WorkloadEditor workload={workload} isSuggested={isSuggested} />}
        {view === 'variants' && <VariantsView playsWorkload={playsWorkload} />}
        {view === 'advisor' && <AdvisorView />}
        {view === 'upgrade' && <UpgradeView />}
        {view === 'variants' && editing && <VariantEditor {...editing} />}
      </div>
    </div>
  );
}

/** Starts afresh with each plan that is opened. */
export const CompareTab = (): ReactElement => <Tab key={useOpenedPlan()} />;
