import {
  batchScriptsAmong,
  hasDirectives,
  kindOf,
  type FileKind,
  type OpenedFile,
  type OpenedPlan,
} from '../../core/app';
import { previewImport } from '../features/cluster/import-state';
import { host } from '../host';
import { hasCaptions } from '../state/derived';
import { openPlan } from '../state/plan-files';
import { attempt, notify } from '../state/notices';
import { offerNearestRelease } from '../state/release';
import { addScripts, offerFiles } from '../state/script-files';
import { service } from '../state/service';
import { setApp } from '../state/store';

async function read({ name, text }: OpenedFile): Promise<OpenedPlan | null> {
  const opened = await service.readPlan({ text });
  if (!opened.ok) {
    notify(`${name}: ${opened.problem.message}`, 'error');
    return null;
  }
  const { unknownFields } = opened.value;
  if (unknownFields.length > 0) notify(`This release does not use ${unknownFields.join(', ')}; saving keeps them.`);
  return opened.value;
}

export async function openPlanFile(file: OpenedFile): Promise<void> {
  const opened = await read(file);
  if (!opened) return;
  const isOpen = await openPlan(opened.plan, {
    tab: 'run',
    place: { name: file.name, handle: file.handle },
    playhead: hasCaptions(opened.plan) ? 0 : null,
  });
  if (isOpen) offerNearestRelease();
}

const describesCluster = (kind: FileKind): boolean => !['script', 'host file', 'plan', 'unknown'].includes(kind);

/** Whatever is opened or dropped: a plan, batch scripts and their files, or files that describe a cluster. */
export async function takeFiles(files: readonly OpenedFile[]): Promise<void> {
  const kinds = new Map(
    files.map((file) => [file, /\.stepscope$/i.test(file.name) ? 'plan' : kindOf(file.name, file.text)]),
  );
  const [only] = files.length === 1 ? files : [];
  if (only && kinds.get(only) === 'plan') return openPlanFile(only);
  if (![...kinds.values()].some(describesCluster)) {
    const scripts = batchScriptsAmong(files.filter((file) => kinds.get(file) === 'script'));
    if (!scripts.some(({ text }) => hasDirectives(text)) && (await offerFiles(files))) return;
    if (scripts.length > 0) return addScripts(scripts, files);
  }
  if (only && kinds.get(only) === 'unknown' && /\.json$/i.test(only.name)) return openPlanFile(only);
  setApp({ tab: 'cluster' });
  await previewImport(files);
}

export function listenForDrops(): void {
  const hasFiles = ({ dataTransfer }: DragEvent): boolean => dataTransfer?.types.includes('Files') ?? false;
  const invite = (shown: boolean): void => void document.documentElement.toggleAttribute('data-dropping', shown);
  window.addEventListener('dragover', (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    invite(true);
  });
  window.addEventListener('dragleave', ({ relatedTarget }) => relatedTarget ?? invite(false));
  // No pointer moves during a drag, so one that does has outlived a drag whose end went unreported.
  window.addEventListener('pointermove', () => invite(false));
  function takeDropped(event: DragEvent): void {
    invite(false);
    if (!event.dataTransfer || !hasFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    event.stopPropagation();
    const reading = host.readDropped(event.dataTransfer);
    attempt(async () => takeFiles(await reading));
  }
  window.addEventListener('drop', takeDropped);
  // The editor of a script or of a configuration file would put the dropped one into the middle of it.
  const isOnEditor = ({ target }: DragEvent): boolean =>
    target instanceof Element && target.closest('.cluster-texts, .script') !== null;
  window.addEventListener('drop', (event) => isOnEditor(event) && takeDropped(event), { capture: true });
}
