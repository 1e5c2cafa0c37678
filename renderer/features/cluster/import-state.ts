import { create } from 'zustand';
import type { GivenFile, Imported } from '../../../core';
import { changePlan } from '../../state/document';
import { service } from '../../state/service';
import { getApp, setApp } from '../../state/store';
import { inTurn, NOTHING_SELECTED, setEditor, useEditor } from './editor-state';

export const useImport = create<{ readonly imported: Imported | null }>(() => ({ imported: null }));

export const closeImport = (): void => useImport.setState({ imported: null });

/** A hardware listing describes the selected node type. */
export const importFiles = (files: readonly GivenFile[]): Promise<unknown> =>
  inTurn(
    (cluster) =>
      service.importFiles({
        cluster,
        files: files.map(({ name, text }) => ({ name, text })),
        target: useEditor.getState().type ?? undefined,
      }),
    (imported) => {
      const { cluster, siteFiles } = imported;
      if (imported.files.some(({ used }) => used))
        changePlan({ ...getApp().plan, cluster, ...(siteFiles && { siteFiles }) });
      // The last good picture is of another cluster.
      if (siteFiles) setApp({ played: null });
      setEditor({ ...NOTHING_SELECTED, ...(siteFiles && { type: null, file: 'slurm.conf' }), dialog: null });
      useImport.setState({ imported });
    },
  );
