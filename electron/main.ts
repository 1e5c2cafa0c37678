import { join, resolve } from 'node:path';
import { app, Menu } from 'electron';
import { openPlanner, type Planner } from './planner';
import { lockDownProcess, serveOnly } from './security';
import { createThreads } from './threads';

function planArgument(): string | undefined {
  const words = process.argv.slice(1).filter((word) => !word.startsWith('-'));
  const given = words.map((word) => resolve(word)).filter((path) => path !== app.getAppPath());
  return given.at(-1);
}

function run(firstPath: string | undefined): void {
  let planner: Planner | undefined;
  const show = (path: string | undefined): void => {
    if (planner) planner.show(path);
    else firstPath = path ?? firstPath;
  };
  lockDownProcess();
  Menu.setApplicationMenu(null);
  const threads = createThreads(join(app.getAppPath(), 'worker.cjs'));
  app.on('second-instance', (_event, _words, _folder, data) => show((data as { path?: string } | null)?.path));
  app.on('open-file', (event, path) => {
    event.preventDefault();
    show(path);
  });
  app.on('window-all-closed', () => app.quit());
  void app.whenReady().then(() => {
    serveOnly(join(app.getAppPath(), 'stepscope.html'));
    planner = openPlanner(threads, firstPath);
  });
}

// One running app owns the recovery copy. A second start hands its plan to the first.
const path = planArgument();
if (app.requestSingleInstanceLock(path ? { path } : {})) run(path);
else app.quit();
