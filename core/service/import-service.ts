import type { ClusterSource, Files } from '../plan/plan';
import { clusterDiff } from '../site/config-diff';
import { importFiles, type GivenFile, type Imported } from '../site/import/import-files';

export type { FileKind } from '../site/import/file-kind';
export type { FileOutcome, GivenFile, Imported } from '../site/import/import-files';

export interface ImportService {
  /**
   * Brings configuration and hardware listings into `cluster`; each file's kind is detected, and its outcome reported.
   * A listing of one node describes the kind at `target`.
   */
  importFiles(request: { cluster: ClusterSource; files: readonly GivenFile[]; target?: string }): Imported;
  /** The files that hold something, and a unified diff from `siteFiles` to them, which is empty where nothing differs. */
  exportCluster(request: { cluster: ClusterSource; siteFiles?: Files }): { files: GivenFile[]; diff: string };
}

export const createImportService = (): ImportService => ({
  importFiles: ({ cluster, files, target }) => importFiles(cluster, files, target),
  exportCluster: ({ cluster, siteFiles }) => ({
    files: Object.entries(cluster.files).flatMap(([name, text]) => (text.trim() === '' ? [] : [{ name, text }])),
    diff: siteFiles ? clusterDiff({ ...cluster, files: siteFiles }, cluster) : '',
  }),
});
