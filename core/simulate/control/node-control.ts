import type { NodeIndex } from '../../base/indexes';
import { sumBy, unique } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { ClusterNode, NodeState } from '../../model/cluster';
import type { NodeUpdate } from '../../model/command';
import { NO_VARIABLES } from '../../model/gres';
import { ERRORS } from '../../slurm/errors';
import { parseGresList } from '../../syntax/config/gres-list';
import { endJob, requeueJob } from '../jobs/job-life';
import { keepStaleCores } from '../jobs/stale-cores';
import type { JobRecord } from '../records';
import { heldParts } from '../steps/step-parts';
import { replaceReservedNodes } from '../jobs/reservation-nodes';
import { namedNodes } from '../named-nodes';
import type { World } from '../world';
import type { ControlError } from './job-control';
import { shrinkJob } from './resize';

const outlivesNode = ({ request, nodes }: Allocation): boolean => request.noKill && nodes.length > 1;

const jobsOn = (world: World, node: NodeIndex): JobRecord[] =>
  unique(world.pool.jobsOn(node))
    .sort((a, b) => a - b)
    .flatMap((id) => world.jobWithId(id) ?? []);

/**
 * Slurm deals with a failed node's jobs in the order of their ids. If the last of a partition is one that ends, the
 * cores of those that go on are not freed. `jobs` are as they stood before. See resizing/lost-cores-freed-by-order.
 */
function leaveCoresMarked(world: World, node: ClusterNode, jobs: readonly JobRecord[]): void {
  if (world.cluster.settings.select.plugin !== 'cons_tres') return;
  const running = jobs.flatMap(({ key, state, allocation }) =>
    state === 'running' && allocation ? { key, allocation } : [],
  );
  for (const { key, allocation } of running) {
    const { partition } = allocation;
    const last = running.findLast((other) => other.allocation.partition === partition)?.allocation ?? allocation;
    const lost = allocation.nodes.find((held) => held.node === node);
    const goesOn = world.job(key).state === 'running';
    if (!lost || !goesOn || outlivesNode(last) || partition.oversubscribe.jobs > 1) continue;
    keepStaleCores(world, allocation, lost);
    const warning = `Slurm goes on counting this job’s cores on ${node.name} as in use, until a job of ${partition.name} shrinks or none runs there.`;
    world.updateJob(key, { warnings: [...world.job(key).warnings, warning] });
  }
}

/** A job outlives a node with `--no-kill`; otherwise a batch job is queued again if it may be, and any other ends. */
function failNode(world: World, node: ClusterNode): void {
  const jobs = jobsOn(world, node.index);
  for (const { key: own } of jobs) {
    const job = world.job(own);
    if (!job.allocation) continue;
    const { request } = job.allocation;
    const survives = outlivesNode(job.allocation);
    // The node is told to kill what ran there, and one that was only set down answers.
    const answers = !survives || world.stepsOf(job).some((step) => heldParts(step).some((part) => part.node === node));
    if (answers && world.cluster.settings.downNodesReturn) world.pool.setStates([node.index], () => 'up');
    if (survives) shrinkJob(world, job.key, new Set([node.index]), 'node-fail');
    else if (job.tool === 'sbatch' && request.requeue)
      for (const key of job.components) requeueJob(world, key, 'node-fail', false);
    else endJob(world, job.components[0] ?? job.key, 'node-fail');
  }
  leaveCoresMarked(world, node, jobs);
}

/** Only a GRES without device files can be given another count while Slurm runs. */
function changeGres(world: World, nodes: readonly ClusterNode[], text: string): ControlError {
  const declared = parseGresList(text).filter(({ name }) => world.cluster.settings.gresTypes.includes(name));
  const countOf = (name: string): number => sumBy(declared, (item) => (item.name === name ? item.count : 0));
  if (
    nodes.some(({ type }) =>
      type.gres.some(
        ({ name, count, devices }) => devices.length > 0 && countOf(name) !== 0 && countOf(name) !== count,
      ),
    )
  )
    return ERRORS.invalidGres;
  for (const { index, type } of nodes) {
    const counted = unique(declared.map(({ name }) => name)).filter(
      (name) => !type.gres.some((gres) => gres.name === name && gres.devices.length > 0),
    );
    const blank = {
      devices: [],
      groups: [],
      sharing: null,
      noConsume: false,
      explicit: false,
      ...NO_VARIABLES,
      orderAssumed: false,
    };
    const types = (name: string): { name: string; count: number }[] =>
      declared.flatMap((item) =>
        item.name === name && item.type !== null ? [{ name: item.type, count: item.count }] : [],
      );
    const kept = type.gres.filter(({ name, devices }) => devices.length > 0 && countOf(name) > 0);
    world.pool.setGres(index, [
      ...kept,
      ...counted.map((name) => ({
        ...blank,
        ...type.gres.find((gres) => gres.name === name),
        name,
        count: countOf(name),
        types: types(name),
      })),
    ]);
  }
  return null;
}

export function updateNodes(world: World, { nodes: list, state, reason, gres }: NodeUpdate): ControlError {
  const names = namedNodes(list, world.cluster);
  const nodes = names.flatMap((name) => world.cluster.nodesByName.get(name) ?? []);
  if (nodes.length < names.length || nodes.length === 0) return ERRORS.nodeName;
  const indexes = nodes.map(({ index }) => index);
  const { states } = world.pool;
  const contradicts = (node: NodeIndex): boolean =>
    states[node] === 'up' && (state === 'resume' || (state === 'idle' && jobsOn(world, node).length > 0));
  if (indexes.some(contradicts)) return 'Invalid node state specified';
  const error = gres === null ? null : changeGres(world, nodes, gres);
  if (error !== null) return error;
  const after = (before: NodeState): NodeState =>
    state === 'down' || ((state === 'drained' || state === 'undrain') && before === 'down')
      ? 'down'
      : state === 'drained'
        ? state
        : 'up';
  if (state !== null) world.pool.setStates(indexes, after);
  for (const node of indexes) {
    if (reason !== null) world.nodeReasons.set(node, reason);
    else if (state !== null) world.nodeReasons.delete(node);
  }
  if (state === 'down') for (const node of nodes) failNode(world, node);
  replaceReservedNodes(world);
  world.reschedule();
  return null;
}
