import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { Partition } from '../../model/cluster';
import type { World } from '../world';

/** The pool holds such cores under an id that no job has, one for each partition. */
const holderFor = (world: World, partition: Partition): number => -1 - world.cluster.partitions.indexOf(partition);

/**
 * A quirk of select/cons_tres in a partition without OverSubscribe. A job that loses a node leaves its cores there
 * marked as in use until the partition's cores are next counted, and a job that ends first cancels that count.
 * See resizing/lost-cores-stay-marked.
 */
export function keepStaleCores(world: World, allocation: Allocation, lost: NodeAllocation): void {
  const stale = { ...allocation, wholeNodes: false, nodes: [{ ...lost, memory: 0, gres: [], lostGres: [] }] };
  world.pool.hold(holderFor(world, allocation.partition), stale);
  world.staleCores = [...world.staleCores, stale];
  world.running.revision++;
}

/** Slurm counts a partition's cores afresh when one of its jobs shrinks. */
export function recountCores(world: World, partition: Partition): void {
  const stale = world.staleCores.filter((allocation) => allocation.partition === partition);
  for (const allocation of stale) world.pool.release(holderFor(world, partition), allocation);
  world.running.revision++;
  world.staleCores = world.staleCores.filter((allocation) => !stale.includes(allocation));
}

/** It also does so when the partition's last running job has given up its cores. */
export function recountIfIdle(world: World, partition: Partition): void {
  if (!world.staleCores.some((allocation) => allocation.partition === partition)) return;
  const isBusy = partition.nodes.some((node) =>
    world.pool.tenantsOn(node).some((tenant) => tenant.job > 0 && tenant.partition === partition && !tenant.suspended),
  );
  if (!isBusy) recountCores(world, partition);
}
