import { at, maxBy, sumBy } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { StepDecision } from '../../model/decision/step';
import type { GresRequest, StepRequest } from '../../model/request';
import type { StepPlacement } from '../../model/step';
import { ERRORS } from '../errors';
import { amountsOf } from '../gres/demand';
import { stepDemands, withCpusForGpus } from '../gres/step-demands';
import type { Attempt, StepSite } from './attempt';
import { batchNode } from './batch-node';
import { claimByName, claimResources } from './claim-resources';
import { nodeOrderOf } from './node-order';
import { pickNodes, type PickedNodes } from './pick-nodes';
import { spreadTasks } from './spread-tasks';
import { chargeStep, releaseStep, type JobUsage } from './usage';

/** Even a step that fails can move the job's cursor and use up an id, so every outcome carries the job's usage. */
export type StepOutcome = { readonly usage: JobUsage; readonly decisions: readonly StepDecision[] } & (
  | { readonly outcome: 'created'; readonly id: number; readonly placement: StepPlacement }
  /** `woken`: the controller tells it when another step ends. Otherwise only srun's timer makes it try again. */
  | { readonly outcome: 'waiting'; readonly error: string; readonly woken: boolean }
  | { readonly outcome: 'rejected'; readonly error: string }
);

/**
 * A step that names no GRES asks for all that its job asked for. Naming any, even a count of zero, keeps all of the
 * job's out; `--gres=none` keeps out the step's own as well.
 */
function inheritGres({ gres }: StepRequest, job: Allocation, decisions: StepDecision[]): GresRequest {
  if (gres.none) return { ...gres, total: [], perNode: [], perSocket: [], perTask: [] };
  const amounts = amountsOf(job.request.gres);
  if (amountsOf(gres).length > 0 || amounts.length === 0) return gres;
  decisions.push({ kind: 'gres-inherited', amounts });
  const { total, perNode, perSocket, perTask } = job.request.gres;
  return { ...gres, total, perNode, perSocket, perTask };
}

/** Unless it reads `-c`, the controller divides the step's CPUs by its tasks, if that goes evenly and the job's nodes hold such tasks. */
function cpusPerTaskOf({ cpusPerTask, gres, tasks, minCpus }: StepRequest, { job, cluster }: StepSite): number {
  const isRead = cluster.settings.rules.readsCpusPerTaskOfStep || tasks === null;
  if (cpusPerTask !== null && isRead) return cpusPerTask;
  if (gres.cpusPerGpu || tasks === null || !minCpus || minCpus % tasks !== 0) return 0;
  const each = minCpus / tasks;
  const fits =
    job.nodes.every(({ usableCpus }) => usableCpus >= each) &&
    sumBy(job.nodes, ({ usableCpus }) => Math.floor(usableCpus / each)) >= tasks;
  return fits ? each : 0;
}

const LIMIT_ERRORS = {
  threads: ERRORS.threadsPerCore,
  steps: ERRORS.stepLimit,
  tasks: ERRORS.taskCount,
  minutes: ERRORS.timeLimit,
  ports: ERRORS.tooManyPorts,
} as const;

/** The refusal of a step that needs more than a limit allows; null if it keeps within it. */
function overLimit(
  resource: keyof typeof LIMIT_ERRORS,
  needed: number | null,
  limit: number | null,
  usage: JobUsage,
  earlier: readonly StepDecision[] = [],
): StepOutcome | null {
  if (needed === null || limit === null || needed <= limit) return null;
  const decisions = [...earlier, { kind: 'too-large', resource, needed, limit } as const];
  return { outcome: 'rejected', error: LIMIT_ERRORS[resource], usage, decisions };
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
  const request = { ...sent, tasks: 1, minCpus: 0, overlap: true };
  const picked = pickNodes({
    ...site,
    request,
    order: nodeOrderOf(job, site.cluster.settings),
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

/** The ports that a job's steps share: the job's own under a step manager, or else those of MpiParams. */
function portsToShare({ job, cluster, managedByJob }: Attempt): number {
  const range = cluster.settings.reservedPorts;
  if (managedByJob && typeof job.request.reservedPorts === 'number') return job.request.reservedPorts;
  return range ? range.last - range.first + 1 : 0;
}

/** Where there are ports, a step that says nothing takes one more than its most tasks on a node. A bare `--resv-ports` takes none. */
function portsOf({ reservedPorts }: StepRequest, ranks: readonly (readonly number[])[], shared: number): number {
  if (reservedPorts !== null) return reservedPorts === 'auto' ? 0 : reservedPorts;
  return shared > 0 ? maxBy(ranks, ({ length }) => length) + 1 : 0;
}

/**
 * A step that has its nodes and its id, and `usage` knows of both. If it then finds no cores it is not told when
 * another step ends; and what it had taken by then is given back as if it had run.
 */
function occupy(attempt: Attempt, picked: PickedNodes, usage: JobUsage): StepOutcome {
  const { request, job, cluster, decisions } = attempt;
  const ranks = spreadTasks(attempt, picked);
  if (!ranks) {
    const error = request.memory?.mebibytes ? ERRORS.taskMemory : ERRORS.unspecified;
    return { outcome: 'rejected', error, usage, decisions };
  }
  const shared = portsToShare(attempt);
  const ports = portsOf(request, ranks, shared);
  const free = shared - maxBy(picked.nodes, (place) => at(usage.nodes, place).ports);
  if (ports > free) {
    const lack = { kind: 'too-few', resource: 'ports', needed: ports, free } as const;
    const woken = cluster.settings.rules.wakesStepWaitingForPorts;
    const waiting = { outcome: 'waiting', error: ERRORS.portsInUse, woken, usage, decisions: [lack] } as const;
    return overLimit('ports', ports, shared, usage, decisions) ?? waiting;
  }

  const claim = request.distribution.nodes === 'arbitrary' ? claimByName : claimResources;
  const { nodes, error } = claim(attempt, picked, ranks);
  const cpus = sumBy(nodes, (part) => part.cpus);
  const placement = { request, nodes, cpus, memory: sumBy(nodes, ({ memory }) => memory), ports };
  const charged = chargeStep(usage, placement, job, cluster.settings);
  if (error === null) return { outcome: 'created', id: attempt.usage.nextStepId, placement, usage: charged, decisions };
  const failed = { error, usage: releaseStep(charged, placement, job, cluster.settings), decisions };
  return error === ERRORS.busy ? { outcome: 'waiting', woken: false, ...failed } : { outcome: 'rejected', ...failed };
}

/** Finding nodes moves the job's cursor, whatever follows. Only a step within MaxTasksPerNode also uses up an id. */
function createTasks(sent: StepRequest, site: StepSite): StepOutcome {
  const { job, usage } = site;
  const { gresTypes, select, maxTasksPerNode, enforcePartLimits } = site.cluster.settings;
  const decisions: StepDecision[] = [];
  const demanded = stepDemands({ ...sent, gres: inheritGres(sent, job, decisions) }, gresTypes);
  const checked = demanded.ok ? withCpusForGpus(demanded.value) : demanded;
  if (!checked.ok) return { outcome: 'rejected', error: checked.problem, usage, decisions };
  const attempt: Attempt = {
    ...site,
    ...checked.value,
    order: nodeOrderOf(job, site.cluster.settings),
    cpusPerTask: cpusPerTaskOf(sent, site),
    threadsPerCore: sent.threadsPerCore ?? job.request.threadsPerCore,
    tracksMemory: select.tracksMemory,
    decisions,
  };
  if (!sent.whole && sent.overcommit && attempt.cpusPerTask < (sent.cpusPerTask ?? 0))
    decisions.push({ kind: 'cpus-per-task-ignored' });
  const picked = pickNodes(attempt);
  if (!picked.ok) return waitOrRefuse(picked.problem, usage, decisions);
  const { nodes, tasks, cursor } = picked.value;
  const numbered = { ...usage, cursor, nextStepId: usage.nextStepId + 1 };
  const minutes = enforcePartLimits === 'no' || sent.timeLimit === Infinity ? null : sent.timeLimit;
  return (
    overLimit('tasks', tasks, nodes.length * maxTasksPerNode, { ...usage, cursor }, decisions) ??
    overLimit('minutes', minutes, job.partition.maxTime, numbered, decisions) ??
    occupy(attempt, picked.value, numbered)
  );
}

/** What slurmctld does with one request to create a step in a running job. */
export function createStep(sent: StepRequest, site: StepSite): StepOutcome {
  const { job, usage, cluster } = site;
  const tooMany = overLimit('steps', usage.nextStepId + 1, cluster.settings.maxStepCount, usage);
  switch (sent.kind) {
    case 'interactive':
      return {
        outcome: 'created',
        id: usage.nextStepId,
        placement: besideTheJob(sent, [batchNode(job)]),
        usage,
        decisions: [],
      };
    case 'external-launcher':
      return tooMany ?? createLauncher(sent, site);
    case 'tasks':
      return (
        overLimit('threads', sent.threadsPerCore, job.request.threadsPerCore, usage) ??
        tooMany ??
        createTasks(sent, site)
      );
  }
}
