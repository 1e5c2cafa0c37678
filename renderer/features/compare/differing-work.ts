import { unique, type ClusterView, type WorkKey } from '../../../core';
import type { Picture } from '../../draw/picture';

export interface ShownCluster {
  readonly cluster: ClusterView;
  readonly picture: Picture;
}

function placeOf({ cluster, picture }: ShownCluster, key: WorkKey): string {
  const phase = picture.live.get(key)?.phase;
  const holdings = phase?.nodes.map(({ node, cores, gres, tasks }) => [
    cluster.nodes[node]?.name,
    cores.toSorted((a, b) => a - b),
    gres,
    tasks,
  ]);
  return JSON.stringify([phase?.state, holdings]);
}

/** The jobs and steps that are not in the same state and place in every variant. */
export const differingWork = (shown: readonly ShownCluster[]): WorkKey[] =>
  shown.length < 2
    ? []
    : unique(shown.flatMap(({ picture }) => [...picture.live.keys()])).filter(
        (key) => unique(shown.map((one) => placeOf(one, key))).length > 1,
      );
