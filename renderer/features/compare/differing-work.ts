import type { ClusterView, Holding, Picture, WorkKey } from '../../../core/app';

export interface ShownCluster {
  readonly cluster: ClusterView;
  readonly picture: Picture;
}

const pairwise = <Item>(a: readonly Item[], b: readonly Item[], same: (a: Item, b: Item) => boolean): boolean =>
  a.length === b.length && a.every((item, place) => same(item, b[place] as Item));

/** A step's cores are in the order of picking, which makes no difference to where it runs. */
const sameMembers = (a: readonly number[], b: readonly number[]): boolean =>
  a.length === b.length && a.every((member, place) => member === b[place] || b.includes(member));

const sameHolding = (a: Holding, b: Holding): boolean =>
  a.tasks === b.tasks &&
  a.memory === b.memory &&
  sameMembers(a.cores, b.cores) &&
  pairwise(
    a.gres,
    b.gres,
    (one, other) =>
      one.name === other.name &&
      one.count === other.count &&
      sameMembers(one.devices, other.devices) &&
      pairwise(one.shares ?? [], other.shares ?? [], Object.is),
  );

function faresAlike(key: WorkKey, a: ShownCluster, b: ShownCluster): boolean {
  const [own, other] = [a.picture.live.get(key)?.phase, b.picture.live.get(key)?.phase];
  return (
    own?.state === other?.state &&
    pairwise(
      own?.nodes ?? [],
      other?.nodes ?? [],
      (here, there) =>
        a.cluster.nodes[here.node]?.name === b.cluster.nodes[there.node]?.name && sameHolding(here, there),
    )
  );
}

/** The jobs and steps that are not in the same state and place in every variant, or are among those whose ranks have `moved`. */
export function differingWork([first, ...others]: readonly ShownCluster[], moved: ReadonlySet<WorkKey>): WorkKey[] {
  if (!first) return [];
  const differing = new Set<WorkKey>();
  for (const other of others) {
    for (const { work, phase } of first.picture.live.values())
      if ((phase.state === 'running' && moved.has(work.key)) || !faresAlike(work.key, first, other))
        differing.add(work.key);
    for (const { work } of other.picture.live.values()) if (!first.picture.live.has(work.key)) differing.add(work.key);
  }
  return [...differing];
}
