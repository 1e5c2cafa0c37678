import { at } from '../../base/lists';
import { formatDuration } from '../../base/quantities';
import type { Partition } from '../../model/cluster';
import type { AdmittedJob } from '../../slurm/controller/admit-job';
import { byPriority, turnsOf } from '../../slurm/sched/queue-order';
import { testOnly } from '../../slurm/sched/will-run/test-only';
import { onCluster, otherClustersNote } from '../other-clusters';
import { hostsOf } from '../queries/resource-text';
import type { World } from '../world';
import { prepare } from './ask-controller';
import type { JobOrder } from './job-order';
import { rankNewcomer } from './ranking';

const BY_LIMITS =
  'Slurm takes every running job to last its whole time limit, or a year if it has none, and adds the time that pending jobs would fill the partition. The job may well start sooner.';

const MOST_NODES =
  'For --test-only Slurm spreads the tasks over as many nodes as it can. The job itself may get fewer.';

const FIRST_COMPONENT =
  'Only the first component is tested here. Slurm tests each of them, and answers with the latest start.';

/** Slurm counts a job in the last partition that it was tried in, and an array's waiting tasks as one job. */
function pendingIn(world: World, partition: Partition, priority: number): AdmittedJob[] {
  const ahead = new Map<string, AdmittedJob>();
  for (const ticket of world.scheduler.queue.all) {
    const last = turnsOf(world, ticket).sort(byPriority).at(-1);
    if (last?.partition === partition && last.priority >= priority && !world.job(ticket.key).held)
      ahead.set(`${ticket.id} ${ticket.submitted}`, ticket.admitted);
  }
  return [...ahead.values()];
}

/** `--test-only`: when and where the job would start. It uses up a job id, and submits nothing. */
export function answerTestOnly(world: World, order: JobOrder): void {
  const report = world.report(order.origin.command.id);
  const prepared = prepare(world, order, at(order.components, 0).options);
  const id = world.nextJobId;
  if (prepared.ok || prepared.problem.usesId) world.nextJobId++;
  if (!prepared.ok) {
    report.output.push(`allocation failure: ${prepared.problem.refusal.error}`);
    return;
  }
  const { admitted } = prepared.value;
  const elsewhere = otherClustersNote(admitted.request, world.cluster);
  if (elsewhere !== null) report.notes.push(elsewhere);
  const { priority } = rankNewcomer(world, admitted);
  const answer = testOnly(world, { admitted, priority, ahead: (partition) => pendingIn(world, partition, priority) });
  if (!answer.ok) {
    report.output.push(`allocation failure: ${answer.problem}`);
    return;
  }
  const { start, allocation, preempts } = answer.value;
  const { cpus, nodes, partition } = allocation;
  const hosts = hostsOf(nodes);
  report.expectedStart = answer.value;
  report.output.push(
    `${order.tool}: Job ${id} to start at ${formatDuration(start, true)}${onCluster(admitted.request, world.cluster)} using ${cpus} processors on nodes ${hosts} in partition ${partition.name}`,
  );
  if (preempts.length > 0) report.output.push(`${order.tool}:   Preempts: ${preempts.join(',')}`);
  if (order.components.length > 1) report.notes.push(FIRST_COMPONENT);
  if (start > world.now) report.notes.push(BY_LIMITS);
  if (allocation.request.maxNodes === null && nodes.length > (allocation.request.minNodes ?? 1))
    report.notes.push(MOST_NODES);
}
