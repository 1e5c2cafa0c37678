import * as Bits from '../../base/bitmap';
import type { NodeIndex } from '../../base/indexes';
import { at, sumBy } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import { combineGrants, idleNode, noneOf, sameKind } from '../../slurm/step/usage';
import { endJob } from '../jobs/job-life';
import type { Ending, JobRecord, WorkKey } from '../records';
import { dropStepNodes, endStep } from '../steps/step-life';
import type { World } from '../world';

/** Gives a running job another set of nodes. Its steps keep what they hold on those that stay. */
function reshape(world: World, key: WorkKey, nodes: readonly NodeAllocation[]): void {
  const { id, allocation: before, usage, state } = world.job(key);
  if (!before || !usage) return;
  const usedOn = new Map(before.nodes.map(({ node }, place) => [node, at(usage.nodes, place)]));
  const allocation: Allocation = { ...before, nodes, cpus: sumBy(nodes, ({ cpus }) => cpus) };
  const used = nodes.map((held) => {
    const kept = usedOn.get(held.node) ?? idleNode(held);
    return {
      ...kept,
      gres: held.gres.map((grant) => kept.gres.find((other) => sameKind(grant, other)) ?? noneOf(grant)),
    };
  });
  world.pool.release(id, before);
  world.pool.hold(id, allocation, state === 'suspended');
  world.updateJob(key, { allocation, usage: { ...usage, nodes: used } });
  world.reschedule();
}

/** A step on a lost node is killed, unless it was started with `--no-kill` and the node failed. */
export function shrinkJob(world: World, key: WorkKey, lost: ReadonlySet<NodeIndex>, ending: Ending): void {
  const affected = world
    .job(key)
    .liveSteps.map((step) => world.step(step))
    .filter(({ state, placement }) => state === 'running' && placement?.nodes.some(({ node }) => lost.has(node.index)));
  reshape(world, key, world.job(key).allocation?.nodes.filter(({ node }) => !lost.has(node.index)) ?? []);
  for (const step of affected) {
    if (step.request?.noKill && ending === 'node-fail') dropStepNodes(world, step.key, lost);
    else endStep(world, step.key, ending);
  }
}

function mergeNode(own: NodeAllocation, other: NodeAllocation): NodeAllocation {
  const gres = own.gres.map((grant) =>
    other.gres.filter((more) => sameKind(grant, more)).reduce((sum, more) => combineGrants(sum, more, 1), grant),
  );
  return {
    node: own.node,
    cores: Bits.union(own.cores, other.cores),
    cpus: own.cpus + other.cpus,
    usableCpus: own.usableCpus + other.usableCpus,
    memory: own.memory + other.memory,
    gres: [...gres, ...other.gres.filter((more) => !gres.some((grant) => sameKind(grant, more)))],
  };
}

/** Hands all that a job holds to the one that it was submitted to expand, and ends it. */
export function expandJob(world: World, donor: JobRecord, target: JobRecord): void {
  const merged = new Map(target.allocation?.nodes.map((held) => [held.node, held]));
  for (const held of donor.allocation?.nodes ?? []) {
    const own = merged.get(held.node);
    merged.set(held.node, own ? mergeNode(own, held) : held);
  }
  endJob(world, donor.key, 'resized');
  reshape(
    world,
    target.key,
    [...merged.values()].sort((a, b) => a.node.index - b.node.index),
  );
}
