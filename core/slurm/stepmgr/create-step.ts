import { at, maxBy, sumBy } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { StepDecision } from '../../model/decision/step';
import type { GresAmount, GresRequest, StepRequest } from '../../model/request';
import type { StepPlacement } from '../../model/step';
import { ERRORS } from '../errors';
import { amountsOf } from '../gres/demand';
import { stepDemands } from '../gres/step-demands';
import type { Attempt, StepSite } from './attempt';
import { batchNode } from './batch-node';
import { claimResources } from './claim-resources';
import { pickNodes, type PickedNodes } from './pick-nodes';
import { spreadTasks } from './spread-tasks';

import { releaseStep, type JobUsage } from './usage';

/** Even a step that fails can move the job's cursor and use up an id, so every outcome carries the job's usage. */
export type StepOutcome = { readonly usage: JobUsage; readonly decisions: readonly StepDecision[] } & (
  | { readonly outcome: 'created'; readonly id: number; readonly placement: StepPlacement }
  /** `woken`: the controller tells it when another step ends. Otherwise only srun's timer makes it try again. */
  | { readonly outcome: 'waiting'; readonly error: string; readonly woken: boolean }
  | { readonly outcome: 'rejected'; readonly error: string }
);

/** A step that names no GRES asks for all that its job asked for. */
function inheritGres({ gres }: StepRequest, job: Allocation, decisions: StepDecision[]): GresRequest {
  const kept = (amounts: readonly GresAmount[]): GresAmount[] =>
    gres.none ? [] : amounts.filter(({ count }) => count > 0);
  if (gres.none || amountsOf(gres).length > 0) {
    return {
      ...gres,
      total: kept(gres.total),
      perNode: kept(gres.perNode),
      perSocket: kept(gres.perSocket),
      perTask: kept(gres.perTask),
    };
  }
  const { total, perNode, perSocket, perTask } = job.request.gres;
  const amounts = amountsOf(job.request.gres);
  if (amounts.length > 0) decisions.push({ kind: 'gres-inherited', amounts });
  return { ...gres, total, perNode, perSocket, perTask };
}

function cpusPerTaskOf({ cpusPerTask, gres, tasks, minCpus }: StepRequest, job: Allocation): number {
  if (cpusPerTask !== null) return cpusPerTask;
  if (gres.cpusPerGpu || tasks === null || !minCpus || minCpus % tasks !== 0) return 0;
  const each = minCpus / tasks;
  const fits =
    job.nodes.every(({ usableCpus }) => usableCpus >= each) &&
    sumBy(job.nodes, ({ usableCpus }) => Math.floor(usableCpus / each)) >= tasks;
  return fits ? each : 0;
}

function brokenLimit(
  request: StepRequest,
  { job, usage, cluster }: StepSite,
): { error: string; decision: StepDecision } | null {
  const over = (
    error: string,
    resource: 'threads' | 'steps',
    needed: number,
    limit: number,
  ): ReturnType<typeof brokenLimit> =>
    needed > limit ? { error, decision: { kind: 'too-large', resource, needed, limit } } : null;
  return (
    over(ERRORS.threadsPerCore, 'threads', request.threadsPerCore ?? 0, job.request.threadsPerCore ?? Infinity) ??
    over(ERRORS.stepLimit, 'steps', usage.nextStepId + 1, cluster.settings.maxStepCount)
  );
}

/** An interactive step or an MPI launcher's has one task a node, and holds nothing. */
function besideTheJob(request: StepRequest, held: readonly NodeAllocation[]): StepPlacement {
  const nothing = { cores: [], marksCores: false, cpus: 0, cpusPerTask: 0, memory: 0, chargedMemory: 0, gres: [] };
  return {
    request,
    nodes: held.map(({ node }, rank) => ({ ...nothing, node, ranks: [rank] })),
    cpus: 0,
    memory: 0,
    ports: 0,
  };
}

const waitOrRefuse = (error: string, usage: JobUsage, decisions: readonly StepDecision[]): StepOutcome =>
  error === ERRORS.busy
    ? { outcome: 'waiting', error, woken: true, usage, decisions }
    : { outcome: 'rejected', error, usage, decisions };

/** A launcher's nodes are picked like any step's, as if it needed nothing on them. */
function createLauncher(sent: StepRequest, site: StepSite): StepOutcome {
  const { job, usage } = site;
  const decisions: StepDecision[] = [];
  const request = { ...sent, minCpus: 0, memory: null, whole: false, overcommit: false, threadsPerCore: null };
  const picked = pickNodes({
    ...site,
    request,
    demands: [],
    cpusPerTask: 0,
    threadsPerCore: null,
    tracksMemory: false,
    decisions,
  });
  if (!picked.ok) return waitOrRefuse(picked.problem, usage, decisions);
  const placement = besideTheJob(
    sent,
    picked.value.nodes.map((place) => at(job.nodes, place)),
  );
  const moved = { ...usage, cursor: picked.value.cursor, nextStepId: usage.nextStepId + 1 };
  return { outcome: 'created', id: usage.nextStepId, placement, usage: moved, decisions };
}

function occupy(attempt: Attempt, picked: PickedNodes): StepOutcome {
  const { request, job, cluster, decisions } = attempt;
  const { settings } = cluster;
  const moved = { ...attempt.usage, cursor: picked.cursor };
  const mostTasks = picked.nodes.length * settings.maxTasksPerNode;
  if (picked.tasks > mostTasks) {
    decisions.push({ kind: 'too-large', resource: 'tasks', needed: picked.tasks, limit: mostTasks });
    return { outcome: 'rejected', error: ERRORS.taskCount, usage: moved, decisions };
  }
  const usage = { ...moved, nextStepId: moved.nextStepId + 1 };
  const refuse = (error: string, decision?: StepDecision): StepOutcome => ({
    outcome: 'rejected',
    error,
    usage,
    decisions: decision ? [...decisions, decision] : decisions,
  });
  const [minutes, mostMinutes] = [request.timeLimit ?? Infinity, job.partition.maxTime ?? Infinity];
  if (settings.enforcePartLimits !== 'no' && minutes !== Infinity && minutes > mostMinutes) {
    return refuse(ERRORS.timeLimit, { kind: 'too-large', resource: 'minutes', needed: minutes, limit: mostMinutes });
  }
  const ranks = spreadTasks(attempt, picked);
  if (!ranks) return refuse(request.memory?.mebibytes ? ERRORS.taskMemory : ERRORS.unspecified);

  const ofCluster = settings.reservedPorts ? settings.reservedPorts.last - settings.reservedPorts.first + 1 : 0;
  const { reservedPorts: ofJob } = job.request;
  const allPorts = attempt.managedByJob && typeof ofJob === 'number' ? ofJob : ofCluster;
  const automatic = allPorts > 0 ? maxBy(ranks, ({ length }) => length) + 1 : 0;
  const ports =
    typeof request.reservedPorts === 'number'
      ? request.reservedPorts
      : request.reservedPorts === 'auto'
        ? 0
        : automatic;
  if (ports > allPorts)
    return refuse(ERRORS.tooManyPorts, { kind: 'too-large', resource: 'ports', needed: ports, limit: allPorts });
  const claim = claimResources(attempt, picked, ranks);
  const portsInUse = maxBy(picked.nodes, (index) => attempt.usage.nodes[index]?.ports ?? 0);
  if (ports > allPorts - portsInUse) {
    return {
      outcome: 'waiting',
      error: ERRORS.portsInUse,
      woken: true,
      usage,
      decisions: [{ kind: 'too-few', resource: 'ports', needed: ports, free: allPorts - portsInUse }],
    };
  }
  const placement = {
    request,
    nodes: claim.nodes,
    cpus: sumBy(claim.nodes, ({ cpus }) => cpus),
    memory: sumBy(claim.nodes, ({ memory }) => memory),
    ports,
  };
  const onStep = new Set(picked.nodes);
  const charged = {
    ...usage,
    nodes:
      ports === 0
        ? claim.usage
        : claim.usage.map((used, index) => (onStep.has(index) ? { ...used, ports: used.ports + ports } : used)),
  };
  if (claim.error === null) return { outcome: 'created', id: moved.nextStepId, placement, usage: charged, decisions };
  const undone = releaseStep(charged, placement, job, settings);
  return claim.error === ERRORS.busy
    ? { outcome: 'waiting', error: claim.error, woken: false, usage: undone, decisions }
    : { ...refuse(claim.error), usage: undone };
}

/** What slurmctld does with one request to create a step in a running job. */
export function createStep(sent: StepRequest, site: StepSite): StepOutcome {
  const { job, usage, cluster } = site;
  const decisions: StepDecision[] = [];
  if (sent.kind === 'interactive')
    return {
      outcome: 'created',
      id: usage.nextStepId,
      placement: besideTheJob(sent, [batchNode(job)]),
      usage,
      decisions,
    };
  const broken = brokenLimit(sent, site);
  if (broken) return { outcome: 'rejected', error: broken.error, usage, decisions: [broken.decision] };
  if (sent.kind === 'external-launcher') return createLauncher(sent, site);

  const received = { ...sent, minCpus: sent.overcommit ? 0 : sent.minCpus };
  const checked = stepDemands(
    { ...received, gres: inheritGres(sent, job, decisions) },
    cluster.settings.gresTypes,
    'controller',
  );
  if (!checked.ok) return { outcome: 'rejected', error: checked.problem, usage, decisions };
  const attempt: Attempt = {
    ...site,
    ...checked.value,
    cpusPerTask: cpusPerTaskOf(received, job),
    threadsPerCore: sent.threadsPerCore ?? job.request.threadsPerCore,
    tracksMemory: cluster.settings.select.tracksMemory,
    decisions,
  };
  const picked = pickNodes(attempt);
  return picked.ok ? occupy(attempt, picked.value) : waitOrRefuse(picked.problem, usage, decisions);
}
