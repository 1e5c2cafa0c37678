import type { NodeIndex } from '../../base/indexes';
import { at, sumBy, unique } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import { IDLE_NODE } from '../../slurm/stepmgr/usage';
import { endJob, noteEnd } from '../jobs/job-life';
import { hasShell, startingEnvironment } from '../jobs/job-shell';
import { recountCores } from '../jobs/stale-cores';
import type { Ending, JobRecord, WorkKey } from '../records';
import { endStep } from '../steps/step-life';
import { busyParts, heldParts } from '../steps/step-parts';
import type { World } from '../world';
import { mergeAllocations } from './merge-allocations';

/** Gives a running job another set of nodes. Its steps keep what they hold on those that stay. */
function reshape(world: World, key: WorkKey, nodes: readonly NodeAllocation[]): void {
  const job = world.job(key);
  const { id, allocation: before, usage, state, origin } = job;
  if (!before || !usage) return;
  // The job's shell keeps the variables that it started with.
  if (hasShell(job) && origin.path === origin.command.id && !world.shells.has(origin.path))
    world.shells.set(origin.path, { environment: startingEnvironment(world, job), locals: {} });
  const usedOn = new Map(before.nodes.map(({ node }, place) => [node, at(usage.nodes, place)]));
  const allocation: Allocation = { ...before, nodes, cpus: sumBy(nodes, ({ cpus }) => cpus) };
  const used = nodes.map(({ node }) => usedOn.get(node) ?? IDLE_NODE);
  world.pool.release(id, before);
  const uncounted = !world.pool.hold(id, allocation, state === 'suspended');
  noteEnd(world, world.updateJob(key, { allocation, uncounted, usage: { ...usage, nodes: used } }));
  world.reschedule();
}

/** A step loses its tasks on a lost node. If the node failed it is killed everywhere, unless it has `--no-kill`. */
export function shrinkJob(world: World, key: WorkKey, lost: ReadonlySet<NodeIndex>, ending: Ending): void {
  const steps = world.job(key).liveSteps.map((step) => world.step(step));
  const { allocation } = world.job(key);
  if (!allocation) return;
  recountCores(world, allocation.partition);
  reshape(
    world,
    key,
    allocation.nodes.filter(({ node }) => !lost.has(node.index)),
  );
  for (const step of steps) {
    const gone = step.state === 'running' ? heldParts(step).filter(({ node }) => lost.has(node.index)) : [];
    if (gone.length === 0) continue;
    const left = world.updateStep(step.key, { lostOn: [...step.lostOn, ...gone.map(({ node }) => node.name)] });
    if (busyParts(left).length === 0 || (ending === 'node-fail' && !step.request?.noKill))
      endStep(world, step.key, ending);
  }
}

const GARBLED =
  'Slurm merges two jobs’ cores by each node’s place in its job, not by its name. So the job has other cores than the two had, and on some nodes perhaps none.';

/** Hands all that a job holds to the one that it was submitted to expand, and ends it. */
export function expandJob(world: World, donor: JobRecord, target: JobRecord): void {
  if (!donor.allocation || !target.allocation) return;
  const { nodes, garbled } = mergeAllocations(target.allocation, donor.allocation);
  endJob(world, donor.key, 'resized');
  if (garbled) world.updateJob(target.key, { warnings: unique([...target.warnings, GARBLED]) });
  reshape(world, target.key, nodes);
}
