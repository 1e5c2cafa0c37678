import type { Result } from '../../base/result';
import type { ClusterSource } from '../../plan/plan';

/** The cluster with one more file in it and what to say about that, or why the file was not read. */
export type Taken = Result<{ cluster: ClusterSource; notes: string[] }, string>;

/** Usual settings and no nodes, for sources that show a site's nodes but not its settings. */
export const BARE_CLUSTER: ClusterSource = {
  files: {
    'slurm.conf':
      'ClusterName=cluster\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/cgroup,task/affinity\n',
    'gres.conf': '',
    'cgroup.conf': '',
  },
  hardware: [],
};

export const withFile = (cluster: ClusterSource, name: string, text: string): ClusterSource => ({
  ...cluster,
  files: { ...cluster.files, [name]: text },
});
