import { isLive, phaseAt, RELEASES, type MenuEntry } from '../../core/app';
import { host } from '../host';
import { endWork, focusCommandBar, submitScript } from '../state/commands';
import { selectedWork } from '../state/derived';
import { redo, undo } from '../state/document';
import { showExport } from '../state/export-choice';
import { openPlan, savePlan } from '../state/plan-files';
import { attempt } from '../state/notices';
import { stepBy, togglePlay } from '../state/playback';
import { chooseRelease, inChosenRelease } from '../state/release';
import { service } from '../state/service';
import { getApp, positionOf, setApp, type AppState, type Tab } from '../state/store';
import { applyTheme } from '../state/theme';
import { takeFiles } from './open-files';
import { showCopies } from './recovery';

/** One record feeds the menus, the palette and the shortcuts. */
export interface Action extends Omit<MenuEntry, 'enabled'> {
  readonly run: () => unknown;
  readonly when?: (state: AppState) => boolean;
}

export const TAB_NAMES: readonly (readonly [Tab, string])[] = [
  ['cluster', 'Cluster'],
  ['run', 'Run'],
  ['compare', 'Compare'],
  ['lessons', 'Lessons'],
];

const NEW_SCRIPT =
  '#!/bin/bash\n#SBATCH --nodes=1\n#SBATCH --ntasks=2\n\nsrun -n1 --exact sleep 60 &\nsrun -n1 --exact sleep 90 &\nwait\n';

const open = (what: 'plan' | 'files' | 'folder') => async () => takeFiles(await host.openFiles(what));

const fresh = (from: 'blank' | 'example', tab: Tab) => async () =>
  openPlan(inChosenRelease(await service.newPlan({ from })), { tab });

function canEnd(state: AppState): boolean {
  const work = selectedWork(state);
  const phase = work && phaseAt(work, positionOf(state));
  return phase !== undefined && isLive(phase);
}

const group = (menu: Action['menu'], name: string, actions: readonly Omit<Action, 'menu' | 'group'>[]): Action[] =>
  actions.map((action) => ({ ...action, menu, group: name }));

export const ACTIONS: readonly Action[] = [
  ...group('File', 'new', [
    { id: 'new', label: 'New plan', keys: 'CmdOrCtrl+N', run: fresh('blank', 'cluster') },
    { id: 'example', label: 'Open the example', run: fresh('example', 'run') },
    { id: 'open', label: 'Open plan…', keys: 'CmdOrCtrl+O', run: open('plan') },
    { id: 'recover', label: 'Recover work…', run: showCopies },
  ]),
  ...group('File', 'import', [
    { id: 'open-folder', label: 'Import configuration folder…', keys: 'CmdOrCtrl+Shift+O', run: open('folder') },
    { id: 'open-files', label: 'Import script or files…', keys: 'CmdOrCtrl+I', run: open('files') },
  ]),
  ...group('File', 'save', [
    { id: 'save', label: 'Save', keys: 'CmdOrCtrl+S', run: () => savePlan() },
    { id: 'save-as', label: 'Save as…', keys: 'CmdOrCtrl+Shift+S', run: () => savePlan(true) },
  ]),
  ...group('File', 'export', [
    { id: 'export-svg', label: 'Export picture as SVG…', run: () => showExport('svg') },
    { id: 'export-png', label: 'Export picture as PNG…', run: () => showExport('png') },
    { id: 'export-csv', label: 'Export tasks as CSV…', run: () => showExport('csv') },
    { id: 'export-page', label: 'Export as a web page…', run: () => showExport('html') },
    { id: 'export-script', label: 'Export as a script…', run: () => showExport('sh') },
  ]),
  ...group('File', 'verify', [
    { id: 'verify', label: 'Check on my cluster…', run: () => setApp({ dialog: 'verify' }) },
  ]),
  ...group('Edit', 'history', [
    { id: 'undo', label: 'Undo', keys: 'CmdOrCtrl+Z', run: undo, when: ({ past }) => past.length > 0 },
    { id: 'redo', label: 'Redo', keys: 'CmdOrCtrl+Shift+Z', run: redo, when: ({ future }) => future.length > 0 },
  ]),
  ...group(
    'View',
    'tabs',
    TAB_NAMES.map(([tab, label], place) => ({
      id: `tab-${tab}`,
      label: `Go to ${label}`,
      keys: `CmdOrCtrl+${place + 1}`,
      run: () => setApp({ tab }),
    })),
  ),
  ...group('View', 'look', [
    {
      id: 'queue',
      label: 'Switch between the map and the queue',
      keys: 'CmdOrCtrl+J',
      run: () => setApp(({ tab, view }) => ({ tab: 'run', view: tab === 'run' && view === 'queue' ? 'map' : 'queue' })),
    },
    {
      id: 'os-ids',
      label: 'Switch between core ids and OS CPU ids',
      run: () => setApp(({ osIds }) => ({ osIds: !osIds })),
    },
    {
      id: 'theme',
      label: 'Switch between the light and dark themes',
      run: () => applyTheme(getApp().theme === 'dark' ? 'light' : 'dark'),
    },
    {
      id: 'present',
      label: 'Present',
      keys: 'F5',
      run: () => setApp(({ presenting }) => ({ presenting: !presenting, tab: 'run' })),
    },
    { id: 'palette', label: 'Search actions…', keys: 'CmdOrCtrl+K', run: () => setApp({ dialog: 'palette' }) },
  ]),
  ...group('Run', 'submit', [
    {
      id: 'type',
      label: 'Type a command',
      keys: 'CmdOrCtrl+L',
      run: focusCommandBar,
    },
    { id: 'script', label: 'New batch script', run: () => submitScript('job.sh', NEW_SCRIPT) },
    { id: 'finder', label: 'Find the flags…', keys: 'CmdOrCtrl+Shift+F', run: () => setApp({ dialog: 'finder' }) },
    {
      id: 'end',
      label: 'End the selected job or step',
      keys: 'CmdOrCtrl+E',
      when: canEnd,
      run: () => [selectedWork(getApp())].forEach((work) => work && endWork(work)),
    },
  ]),
  ...group('Run', 'play', [
    { id: 'play', label: 'Play or pause', keys: 'CmdOrCtrl+P', run: togglePlay },
    { id: 'previous', label: 'Previous event', keys: 'CmdOrCtrl+[', run: () => stepBy(-1) },
    { id: 'next', label: 'Next event', keys: 'CmdOrCtrl+]', run: () => stepBy(1) },
  ]),
  ...group(
    'Run',
    'release',
    RELEASES.toReversed().map((release) => ({
      id: `slurm-${release}`,
      label: `Predict Slurm ${release}`,
      run: () => chooseRelease(release),
      when: ({ plan }) => plan.slurm !== release,
    })),
  ),
  ...group('Help', 'about', [{ id: 'about', label: 'About Stepscope', run: () => setApp({ dialog: 'about' }) }]),
];

export const isEnabled = ({ when }: Action): boolean => when?.(getApp()) ?? true;

export function runAction(id: string): void {
  const action = ACTIONS.find((other) => other.id === id);
  if (action && isEnabled(action)) attempt(async () => await action.run());
}
