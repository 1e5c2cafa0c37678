import { groupBy } from '../../base/lists';
import type { Partition } from '../../model/cluster';
import type { JobDecision } from '../../model/decision/job';
import { bestPlacement, testJob, type JobPlacement } from '../../slurm/controller/test-job';
import type { PendingReason } from '../../model/pending-reason';
import { NodeSet } from '../../slurm/select/node-set';
import type { JobRecord, WorkKey } from '../records';
import type { World } from '../world';
import { dependencyState } from './dependencies';
import { startJobs, type Grant } from './job-life';

type Hindrance = { readonly reason: PendingReason; readonly decisions: readonly JobDecision[] };

/** What keeps a job from even looking for nodes. */
export function hindrance(world: World, job: JobRecord): Hindrance | null {
  const { held, notBefore, array } = job;
  if (held)
    return {
      reason: job.reason === 'BadConstraints' ? job.reason : 'JobHeldUser',
      decisions: job.reason === 'BadConstraints' ? job.decisions : [{ kind: 'held' }],
    };
  if (notBefore > world.now) return { reason: 'BeginTime', decisions: [] };
  const state = dependencyState(world, job);
  if (state !== 'ready') {
    const never = state === 'never';
    return {
      reason: never ? 'DependencyNeverSatisfied' : 'Dependency',
      decisions: [{ kind: 'dependency', text: job.submission?.sent.dependency ?? '', never }],
    };
  }
  return array?.atOnce && (world.runningTasks.get(array.job) ?? 0) >= array.atOnce
    ? { reason: 'JobArrayTaskLimit', decisions: [] }
    : null;
}

/** Jobs that wait for these reasons are in nobody's way. */
const SIDELINED = new Set(['PartitionNodeLimit', 'PartitionTimeLimit', 'PartitionDown', 'ReqNodeNotAvail']);

/** A job that arrives now may start by itself only if none waits, in its tier or above, for any of the same nodes. */
export function jobAhead(world: World, partitions: readonly Partition[]): JobRecord | null {
  const tier = Math.min(...partitions.map(({ priorityTier }) => priorityTier));
  for (const [other, queue] of world.queues) {
    if (queue.size === 0 || other.priorityTier < tier) continue;
    if (!partitions.some((own) => world.partitions.nodesOf(own).overlaps(world.partitions.nodesOf(other)))) continue;
    for (const key of queue.values()) {
      const job = world.job(key);
      if (!SIDELINED.has(job.reason ?? '') && !hindrance(world, job)) return job;
    }
  }
  return null;
}

function note(world: World, job: JobRecord, { reason, decisions }: Hindrance): void {
  if (job.reason !== reason || reason === 'Resources') world.updateJob(job.key, { reason, decisions });
}

/** The nodes that earlier jobs are waiting for. */
type Promises = NodeSet[];

/** The components of a heterogeneous job start together or not at all. */
function tryComponents(world: World, leader: JobRecord, promises: Promises): void {
  const pool = world.pool.clone();
  const grants: Grant[] = [];
  // No two components share a node.
  const taken: Promises = [];
  for (const job of leader.components.map((key) => world.job(key))) {
    const admitted = job.submission?.admitted;
    if (!admitted) return;
    const placement = bestPlacement(admitted.partitions, (partition) =>
      testJob(admitted, partition, { partitions: world.partitions, pool }, { promised: [...promises, ...taken] }),
    );
    if (placement.outcome !== 'placed')
      return leader.components.forEach((key) =>
        note(world, world.job(key), { reason: 'Resources', decisions: placement.decisions }),
      );
    pool.hold(job.id, placement.allocation);
    taken.push(
      new NodeSet(
        world.cluster,
        placement.allocation.nodes.map(({ node }) => node.index),
      ),
    );
    grants.push({ key: job.key, ...placement });
  }
  startJobs(world, grants);
}

function tryJob(world: World, job: JobRecord, partition: Partition, promises: Promises): JobPlacement | null {
  const admitted = job.submission?.admitted;
  const hindered = hindrance(world, job);
  if (hindered) note(world, job, hindered);
  else if (job.components[0] === job.key && job.components.length > 1) tryComponents(world, job, promises);
  else if (admitted && job.components.length === 1) return testJob(admitted, partition, world, { promised: promises });
  return null;
}

/** The jobs of several queues in order of arrival. A queue drops out once it is blocked. */
function* inOrder(world: World, partitions: readonly Partition[]): Generator<[JobRecord, Partition]> {
  const cursors = partitions.map((partition) => {
    const keys = world.queues.get(partition)?.values();
    return { partition, keys, key: keys?.next().value };
  });
  const orderOf = (key: WorkKey | undefined): number => (key === undefined ? Infinity : world.job(key).order);
  for (;;) {
    const [next] = cursors
      .filter(({ partition }) => !world.blockers.has(partition))
      .sort((a, b) => orderOf(a.key) - orderOf(b.key) || 0);
    if (next?.key === undefined) return;
    const job = world.job(next.key);
    if (job.state === 'pending') yield [job, next.partition];
    next.key = next.keys?.next().value;
  }
}

/** First in, first out, higher tiers first. A job that waits for nodes keeps later jobs off all that it could use. */
export function schedule(world: World): void {
  world.needsScheduling = false;
  const promises: Promises = [];
  const tiers = [...groupBy(world.queues.keys(), ({ priorityTier }) => priorityTier)].sort(([a], [b]) => b - a);
  for (const [, partitions] of tiers) {
    for (const partition of partitions)
      if (world.blockers.has(partition)) promises.push(world.partitions.nodesOf(partition));
    for (const [job, partition] of inOrder(world, partitions)) {
      const placement = tryJob(world, job, partition, promises);
      if (placement?.outcome === 'placed') startJobs(world, [{ key: job.key, ...placement }]);
      else if (placement?.outcome === 'pending') {
        note(world, job, placement);
        if (placement.blocks) promises.push(placement.blocks);
        if (placement.blocks === world.partitions.nodesOf(partition)) world.blockers.set(partition, job.id);
      } else if (placement && job.submission?.admitted.partitions.length === 1)
        world.updateJob(job.key, { held: true, reason: 'BadConstraints', decisions: placement.decisions });
    }
  }
}
