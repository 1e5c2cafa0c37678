import type { ClusterSource, Files } from '../plan/plan';
import { exportCluster, type ExportedCluster } from '../site/export-files';
import { importFiles, type GivenFile, type Imported, type ImportOptions } from '../site/import/import-files';

export type { ExportedCluster } from '../site/export-files';
export type { FileKind } from '../site/import/file-kind';
export type { FileOutcome, GivenFile, Imported, ImportOptions, TypeChoice } from '../site/import/import-files';

export interface ImportService {
  /**
   * Works out what configuration, hardware listings and scripts make of `cluster`. Each file's kind is detected, and its
   * outcome reported.
   */
  importFiles(request: { cluster: ClusterSource; files: readonly GivenFile[] } & ImportOptions): Imported;
  /** The files under the site's own paths, and a unified diff from `siteFiles` to them. */
  exportCluster(request: { cluster: ClusterSource; siteFiles?: Files }): ExportedCluster;
}

export const createImportService = (): ImportService => ({
  importFiles: ({ cluster, files, ...options }) => importFiles(cluster, files, options),
  exportCluster: ({ cluster, siteFiles }) => exportCluster(cluster, siteFiles),
});
