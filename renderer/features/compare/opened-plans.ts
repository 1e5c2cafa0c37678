import { useOrigin } from '../../state/origin';
import { useApp } from '../../state/store';
import { forgetSweep } from './advisor/sweep';
import { setCompare, useCompare } from './compare-state';
import { useUpgrade } from './upgrade/upgrade-state';

/** Changes when another plan is opened. All that the tab knows belongs to one plan. */
export const useOpenedPlan = (): string => useOrigin(({ lineage }) => lineage);

useOrigin.subscribe(({ lineage }, before) => {
  if (lineage === before.lineage) return;
  forgetSweep();
  useUpgrade.setState(useUpgrade.getInitialState());
  setCompare(useCompare.getInitialState());
});

// The editor would otherwise pass to whichever variant moves into its place.
useApp.subscribe(({ plan }, before) => {
  if (plan.variants?.length !== before.plan.variants?.length) setCompare({ editing: null });
});
