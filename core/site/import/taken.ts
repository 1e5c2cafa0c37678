import type { Result } from '../../base/result';
import type { ClusterSource, Files } from '../../plan/plan';

/** A plan's cluster, with the site's own files where it came from them. */
export interface Site {
  readonly cluster: ClusterSource;
  readonly siteFiles: Files | null;
}

export interface Change {
  readonly site: Site;
  readonly notes: readonly string[];
  /** The cluster that was there is gone. */
  readonly replaced?: boolean;
}

/** What one more file makes of a site, or why it was not read. */
export type Taken = Result<Change, string>;

/** Usual settings, for sources that show a site's nodes and not its settings. */
export const USUAL_SETTINGS =
  'ClusterName=cluster\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/cgroup,task/affinity\n';

export const NO_FILES: Files = { 'slurm.conf': '', 'gres.conf': '', 'cgroup.conf': '' };

export const withFile = (cluster: ClusterSource, name: string, text: string): ClusterSource => ({
  ...cluster,
  files: { ...cluster.files, [name]: text },
});
