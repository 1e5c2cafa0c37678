import { UNLIMITED_MINUTES } from '../../../base/quantities';
import { fail, succeed, type Result } from '../../../base/result';
import { at, sumBy } from '../../../base/lists';
import type { Allocation } from '../../../model/allocation';
import type { Partition } from '../../../model/cluster';
import type { AdmittedJob } from '../../controller/admit-job';
import type { Controller } from '../../controller/controller';
import type { FeatureChoice, JobInPartition } from '../../controller/job-in-partition';
import { totalCpus } from '../../controller/partition-limits';
import { evictionsOf, preemptable } from '../../controller/preemption';
import { fullTimeLimit } from '../../controller/time-limit';
import { timeOf } from '../../controller/times';
import { ERRORS } from '../../errors';
import { RESERVATION_ERRORS } from '../../controller/reservations/errors';
import { firstOpening } from '../../controller/reservations/opening';
import type { NodeSet } from '../../select/node-set';
import { selectNow } from '../../select/select-nodes';
import { Futures } from './futures';
import { willRun } from './will-run';

/** What `--test-only` prints. */
export interface ExpectedStart {
  readonly start: number;
  readonly allocation: Allocation;
  /** The ids of the jobs that it would preempt. */
  readonly preempts: readonly number[];
}

/** A job that is not submitted, with what it would find in each of its partitions. */
export interface TestedJob {
  readonly admitted: AdmittedJob;
  readonly priority: number;
  /** The pending jobs that were last tried in that partition, and whose priority is no lower. */
  ahead(partition: Partition): readonly AdmittedJob[];
}

/** Asked when it would start, a job that names no nodes takes as many as it may: one for each task. See will-run/5. */
const onMostNodes = (choice: FeatureChoice): FeatureChoice => ({
  ...choice,
  counts: { ...choice.counts, preferred: choice.counts.max },
});

/** A job that names nodes is tested on those alone, even if it asks for more. `[a|b]` counts as `a|b`. */
function nodesConsidered({ constrained, required }: JobInPartition): NodeSet {
  const { allowed } = at(constrained, 0);
  const suitable = allowed.without(constrained.reduce((left, { nodes }) => left.without(nodes), allowed));
  return required.length > 0 ? suitable.within(allowed.only(required)) : suitable;
}

/** Pending jobs put a start off by the time that they would fill the whole partition, in whole minutes. */
function queueDelay(ahead: readonly AdmittedJob[], partition: Partition): number {
  const { nodes, maxTime } = partition;
  const cpus = totalCpus(partition);
  const cpusPerNode = Math.max(1, Math.floor(cpus / nodes.length));
  const cpuMinutes = sumBy(ahead, ({ request: { minCpus, minNodes, timeLimit } }) => {
    const minutes = Math.min(timeLimit ?? maxTime ?? Infinity, UNLIMITED_MINUTES);
    return Math.imul(Math.max(minCpus, (minNodes ?? 1) * cpusPerNode), minutes) >>> 0;
  });
  return Math.floor(cpuMinutes / cpus) * 60;
}

function testIn(controller: Controller, tested: TestedJob, job: JobInPartition): Result<ExpectedStart, string> {
  const { cluster, now, pool } = controller;
  const { admitted, priority } = tested;
  const { begin, reservation } = admitted.request;
  const { partition, maxNodes } = job.shape;
  const stay = { job, reservation, isMagnetic: false, minutes: fullTimeLimit(admitted, partition) };
  const opening = firstOpening(controller, stay, Math.max(now, begin ? timeOf(begin, now) : now));
  if (!opening.ok) return fail(RESERVATION_ERRORS[opening.problem.why]);
  const firstNamed = admitted.partitions.find(({ name }) => name === admitted.request.partitions[0]);
  const home = cluster.settings.rules.testOnlyQueuesInEachPartition ? partition : (firstNamed ?? partition);
  const candidates = preemptable(controller, { admitted, partition: home, priority });
  const futures = new Futures(controller, evictionsOf(controller, candidates));
  const spreads = maxNodes > 0 && job.required.length === 0;
  const first = at(job.constrained, 0);
  const choice = spreads ? onMostNodes(first) : first;
  const nodes = nodesConsidered(job).inService(pool.states).within(opening.value.nodes);
  const run = willRun(controller, { job, choice, nodes, futures, from: -Infinity, until: Infinity, horizon: Infinity });
  const allocation = run && selectNow(run.selection);
  if (!run || !allocation) return fail(ERRORS.nodeConfiguration);
  const chosen = new Set(run.nodes);
  const preempted = run.selection.pool === pool ? [] : candidates;
  return succeed({
    start: Math.max(opening.value.start, run.start + queueDelay(tested.ahead(home), home)),
    allocation: { ...allocation, request: job.request },
    preempts: preempted.flatMap(({ id, allocation }) =>
      allocation.nodes.some(({ node }) => chosen.has(node.index)) ? id : [],
    ),
  });
}

/**
 * When a job could start if every running job ran to its time limit, or else Slurm's error. The answer is that of the
 * first of its partitions that could ever run it, even if another would be sooner. Backfill's plan is not consulted.
 */
export function testOnly(controller: Controller, tested: TestedJob): Result<ExpectedStart, string> {
  let answer: Result<ExpectedStart, string> = fail(ERRORS.nodeConfiguration);
  for (const job of controller.partitions.uncappedJobInEach(tested.admitted)) {
    answer = testIn(controller, tested, job);
    if (answer.ok || answer.problem !== ERRORS.nodeConfiguration) break;
  }
  return answer;
}
