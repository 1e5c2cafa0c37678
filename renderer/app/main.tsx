import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import '../ui/base.css';
import './app.css';
import { createRoot } from 'react-dom/client';
import { inRelease, releaseName } from '../../core/app';
import { host } from '../host';
import { whileBusy } from '../state/activity';
import { showPlan } from '../state/plan-files';
import { attempt, notify, reportError } from '../state/notices';
import { service } from '../state/service';
import { startSync } from '../state/sync';
import { followSystemTheme } from '../state/theme';
import { App } from './app';
import { CopiesDialog } from './copies-dialog';
import { listenForDrops, openPlanFile, takeFiles } from './open-files';
import { resume } from './recovery';
import { listenForKeys, publishMenu } from './shortcuts';

async function start(): Promise<void> {
  const [startup, example] = await Promise.all([host.start(), service.newPlan({ from: 'example' })]);
  // `stepscope serve --slurm` says it in the address.
  const slurm = releaseName(new URLSearchParams(location.search).get('slurm') ?? '');
  showPlan(inRelease(example, slurm ?? undefined), { selected: 's:c2' });
  const opened = await resume(startup).catch(reportError);
  startSync();
  publishMenu();
  listenForKeys();
  listenForDrops();
  host.onOpen((file) => attempt(() => takeFiles([file])));
  if (opened) attempt(() => openPlanFile(opened));
}

followSystemTheme();
host.onProblem((message) => notify(message, 'error'));
attempt(() => whileBusy(start()));
const root = document.getElementById('root');
if (root)
  createRoot(root).render(
    <>
      <App />
      <CopiesDialog />
    </>,
  );
