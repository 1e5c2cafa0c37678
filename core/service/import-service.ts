import { play } from '../export/share-plan';
import type { ClusterSource, CommandId, Files, Plan } from '../plan/plan';
import { exportCluster, type ExportedCluster } from '../site/export-files';
import { importFiles, type GivenFile, type Imported, type ImportOptions } from '../site/import/import-files';
import { forgetListing } from '../site/import/listed-facts';
import { wantedFiles, type WantedFile } from './script-files';

export interface ImportService {
  /**
   * Works out what configuration, hardware listings and scripts make of `cluster`. Each file's kind is detected, and its
   * outcome reported.
   */
  importFiles(request: { cluster: ClusterSource; files: readonly GivenFile[] } & ImportOptions): Imported;
  /** The files that a command's script would read if they were among its `files`. */
  listWantedFiles(request: { plan: Plan; id: CommandId }): WantedFile[];
  /** Takes the `listing` of a finding, and drops what that listing showed. */
  forgetListing(request: { cluster: ClusterSource; listing: string | null }): ClusterSource;
  /** The files under the site's own paths, and a unified diff from `siteFiles` to them. */
  exportCluster(request: { cluster: ClusterSource; siteFiles?: Files }): ExportedCluster;
}

export const createImportService = (): ImportService => ({
  importFiles: ({ cluster, files, ...options }) => importFiles(cluster, files, options),
  listWantedFiles: ({ plan, id }) => wantedFiles(play(plan), id),
  forgetListing: ({ cluster, listing }) => forgetListing(cluster, listing),
  exportCluster: ({ cluster, siteFiles }) => exportCluster(cluster, siteFiles),
});
