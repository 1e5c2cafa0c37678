import { Tabs, Tooltip } from 'radix-ui';
import { useEffect, type ReactElement } from 'react';
import { ClusterTab } from '../features/cluster/cluster-tab';
import { CompareTab } from '../features/compare/compare-tab';
import { ExportDialog } from '../features/export/export-dialog';
import { FinderDialog } from '../features/finder/finder-dialog';
import { LessonsTab } from '../features/lessons/lessons-tab';
import { VerifyDialog } from '../features/verify/verify-dialog';
import { setApp, useApp, type DialogName, type Tab } from '../state/store';
import { prepareExport } from './exports';
import { FaultBoundary } from './fault-boundary';
import { Notices } from './notice-list';
import { About, ChoiceDialog } from './overlays';
import { Palette } from './palette';
import { RunTab } from './run-tab';
import { TopBar } from './top-bar';

const TABS: Readonly<Record<Tab, () => ReactElement | null>> = {
  cluster: ClusterTab,
  run: RunTab,
  compare: CompareTab,
  lessons: LessonsTab,
};

const DIALOGS: Readonly<Record<DialogName, () => ReactElement | null>> = {
  palette: Palette,
  finder: FinderDialog,
  verify: VerifyDialog,
  about: About,
};

export function App(): ReactElement {
  const tab = useApp((state) => state.tab);
  const dialog = useApp((state) => state.dialog);
  const presenting = useApp((state) => state.presenting);
  const started = useApp(
    ({ place, saved, plan }) => place.name !== '' || saved === null || Object.keys(plan.cluster.files).length > 0,
  );
  useEffect(() => void document.documentElement.classList.toggle('presenting', presenting), [presenting]);
  const [Body, Overlay] = [TABS[tab], dialog && DIALOGS[dialog]];
  return (
    <Tooltip.Provider delayDuration={450}>
      <Tabs.Root
        className="app"
        value={tab}
        onValueChange={(next) => setApp({ tab: next as Tab, playing: false, hovered: null })}
      >
        <TopBar />
        <main>
          <Tabs.Content className="tab-body" value={tab} tabIndex={-1}>
            <FaultBoundary key={tab}>{started && <Body />}</FaultBoundary>
          </Tabs.Content>
        </main>
      </Tabs.Root>
      {Overlay && (
        <FaultBoundary key={dialog}>
          <Overlay />
        </FaultBoundary>
      )}
      <FaultBoundary>
        <ExportDialog prepare={prepareExport} />
      </FaultBoundary>
      <ChoiceDialog />
      <Notices />
    </Tooltip.Provider>
  );
}
