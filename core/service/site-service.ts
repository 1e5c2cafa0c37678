import { succeed, type Result } from '../base/result';
import type { ClusterSource } from '../plan/plan';
import { describeCluster, type ClusterDescription } from '../site/describe';
import { editCluster, type ClusterEdit } from '../site/edit/edit-cluster';
import { selectionAfter, type Selection } from '../site/edit/selection';
import { loadCluster } from '../site/load/load-cluster';

export interface EditedCluster extends Selection {
  readonly cluster: ClusterSource;
}

export interface SiteService {
  describeCluster(request: { cluster: ClusterSource }): ClusterDescription;
  editCluster(request: { cluster: ClusterSource; edit: ClusterEdit }): Result<EditedCluster, string>;
}

export const createSiteService = (): SiteService => ({
  describeCluster: ({ cluster }) => describeCluster(cluster),
  editCluster({ cluster, edit }) {
    const loaded = loadCluster(cluster);
    const edited = editCluster(cluster, edit, loaded);
    return edited.ok ? succeed({ cluster: edited.value, ...selectionAfter(loaded, edited.value, edit) }) : edited;
  },
});
