import { create } from 'zustand';
import type { ClusterSource, GivenFile, Imported, ImportOptions } from '../../../core/app';
import { attempt } from '../../state/notices';
import { replaceCluster } from '../../state/plan-files';
import { addScripts } from '../../state/script-files';
import { service } from '../../state/service';
import { getApp, setApp } from '../../state/store';
import { inTurn, NOTHING_SELECTED, setCluster, setEditor, useEditor } from './editor-state';

interface ImportRequest {
  readonly files: readonly GivenFile[];
  readonly target: ImportOptions['target'];
  readonly targets: ImportOptions['targets'];
}

export interface ImportPreview {
  readonly request: ImportRequest;
  readonly imported: Imported;
}

interface ImportState {
  /** An import that has been worked out, and waits for the user's word. */
  readonly preview: ImportPreview | null;
  /** How many have been applied. */
  readonly applied: number;
}

export const useImport = create<ImportState>(() => ({ preview: null, applied: 0 }));

export const cancelImport = (): void => useImport.setState({ preview: null });

const workOut = (request: ImportRequest, cluster: ClusterSource): Promise<Imported> =>
  service.importFiles({ ...request, cluster, siteFiles: getApp().plan.siteFiles });

/** Changes nothing yet. */
export function previewImport(given: readonly GivenFile[]): Promise<unknown> {
  const files = given.map(({ name, text, pasted }) => ({ name, text, pasted }));
  const request = { files, target: useEditor.getState().type ?? undefined, targets: {} };
  return inTurn(
    (cluster) => workOut(request, cluster),
    (imported) => {
      setEditor({ dialog: null });
      useImport.setState({ preview: { request, imported } });
    },
  );
}

export const previewPasted = (text: string): void => void previewImport([{ name: 'pasted text', text, pasted: true }]);

/** Says which node type one of the listings describes. */
export function chooseTarget(key: string, target: string): void {
  const { preview } = useImport.getState();
  if (!preview) return;
  const request = { ...preview.request, targets: { ...preview.request.targets, [key]: target } };
  useImport.setState({ preview: { ...preview, request } });
  void inTurn(
    (cluster) => workOut(request, cluster),
    (imported) => {
      if (useImport.getState().preview?.request === request) useImport.setState({ preview: { request, imported } });
    },
  );
}

/** Leaves the editor on the worst problem that came with the import. */
function adopt(
  { cluster, siteFiles, slurm, replaced, files, scripts, problems: [worst] }: Imported,
  offered: readonly GivenFile[],
): void {
  if (files.some(({ used, kind }) => used && kind !== 'script'))
    replaceCluster({ ...getApp().plan, slurm, cluster, siteFiles: siteFiles ?? undefined });
  // The last good picture is of another cluster.
  if (replaced) setApp({ played: null });
  const described = files.find(({ used, target }) => used && target)?.target;
  setEditor({
    ...NOTHING_SELECTED,
    ...(replaced && { type: null, file: 'slurm.conf' }),
    ...(described && { type: described }),
    ...(worst && { file: worst.file, line: worst.line }),
  });
  attempt(async () => {
    await addScripts(scripts, offered);
    if (worst?.severity === 'error') setApp({ tab: 'cluster' });
  });
  useImport.setState(({ applied }) => ({ applied: applied + 1 }));
}

/** It is worked out again, since the menu can change the plan behind the preview. */
export function applyImport(): void {
  const { preview } = useImport.getState();
  cancelImport();
  if (preview)
    void inTurn(
      (cluster) => workOut(preview.request, cluster),
      (imported) => adopt(imported, preview.request.files),
    );
}

export const forgetListing = (listing: string | null): void =>
  void inTurn((cluster) => service.forgetListing({ cluster, listing }), setCluster);
