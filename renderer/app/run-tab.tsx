import { TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import { AssumptionsPane } from '../features/assumptions/assumptions-pane';
import { BitmapStrip } from '../features/bitmaps/bitmap-strip';
import { CommandBar } from '../features/command-bar/command-bar';
import { History } from '../features/history/history';
import { Inspector } from '../features/inspector/inspector';
import { LessonBar } from '../features/lessons/lesson-bar';
import { MapPane } from '../features/map/map-pane';
import { QueuePane } from '../features/queue/queue-pane';
import { ScriptPane } from '../features/script/script-pane';
import { Timeline } from '../features/timeline/timeline';
import { commandsById } from '../state/derived';
import { setApp, useApp } from '../state/store';
import { Button } from '../ui/button';
import { Segmented } from '../ui/fields';
import { runAction } from './actions';

function Refusal(): ReactElement | null {
  const error = useApp(({ refused, findings }) =>
    refused ? findings.find(({ severity }) => severity === 'error') : undefined,
  );
  const kept = useApp(({ played, findings }) => played?.simulation.findings !== findings);
  const modernised = useApp(({ played }) => played?.simulation.modernised);
  const shown = modernised
    ? 'The picture shows it as Modernise would leave it.'
    : 'The picture shows what it most likely means.';
  if (!error) return null;
  return (
    <div className="refusal row" role="alert">
      <TriangleAlert className="danger" aria-hidden />
      <p className="grow">
        <strong>{error.ownLimit ? 'Stepscope cannot use' : 'Slurm would refuse'} this configuration.</strong>{' '}
        {error.file}:{error.line}: {error.message} {kept ? 'This is the last good picture.' : shown}
      </p>
      <Button small onClick={() => setApp({ tab: 'cluster' })}>
        Show
      </Button>
    </div>
  );
}

export function RunTab(): ReactElement {
  const scriptOpen = useApp(({ script, plan }) => commandsById(plan).has(script ?? ''));
  const view = useApp((state) => state.view);
  const isPlayed = useApp(({ played }) => played !== null);
  return (
    <div className={`run-tab ${scriptOpen ? 'with-script' : ''}`}>
      <div className="run-left">
        <History onNewScript={() => runAction('script')} />
        {scriptOpen && <ScriptPane />}
      </div>
      <div className="run-centre">
        <Refusal />
        <AssumptionsPane onImport={(what) => runAction(`open-${what}`)} />
        <LessonBar />
        <div className="run-view">
          <Segmented
            label="View"
            value={view}
            options={[
              ['map', 'Map'],
              ['queue', 'Queue'],
            ]}
            onChange={(next) => setApp({ view: next })}
          />
          {view === 'queue' && isPlayed ? <QueuePane /> : <MapPane />}
        </div>
        {view === 'map' && <BitmapStrip />}
        <CommandBar />
      </div>
      <Inspector />
      <Timeline />
    </div>
  );
}
