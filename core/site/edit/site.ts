import type { Result } from '../../base/result';
import type { TextEdit } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';

/** The cluster after an edit, or why the edit cannot be made. */
export type Edited = Result<ClusterSource, string>;

/** A cluster's text with what was read from it: the places that an edit's spans refer to. */
export interface Site extends LoadedCluster {
  readonly source: ClusterSource;
}

export const siteOf = (source: ClusterSource): Site => ({ ...loadCluster(source), source });

export const withEdits = (source: ClusterSource, edits: readonly TextEdit[]): ClusterSource => ({
  ...source,
  files: applyEdits(source.files, edits),
});
