import { formatHostlist } from '../../base/hostlist';
import { at, unique } from '../../base/lists';
import { formatDuration } from '../../base/quantities';
import type { Partition } from '../../model/cluster';
import type { AdmittedJob } from '../../slurm/controller/admit-job';
import { ERRORS } from '../../slurm/errors';
import { queueDelay, WillRun, type Holder } from '../../slurm/sched/will-run';
import { elapsed } from '../records';
import type { World } from '../world';
import { prepare } from './ask-controller';
import type { JobOrder } from './job-order';

const BY_LIMITS =
  'Slurm takes every running job to last its whole time limit, or a year if it has none, and adds the time that pending jobs would fill the partition. The job may well start sooner.';

const MOST_NODES =
  'For --test-only Slurm spreads the tasks over as many nodes as it can. The job itself may get fewer.';

const holdersIn = (world: World): Holder[] =>
  world.jobs.flatMap(({ id, state, allocation, clock, timeLimit }) => {
    if (!allocation || (state !== 'running' && state !== 'suspended')) return [];
    const started = world.now - elapsed(clock, world.now);
    return { id, allocation, started, end: started + timeLimit * 60 };
  });

/** Slurm counts a job in the last partition that it was tried in, and an array's waiting tasks as one job. */
function pendingIn(world: World, partition: Partition): AdmittedJob[] {
  const waiting = world.jobs.filter(
    ({ state, held, submission }) =>
      state === 'pending' && !held && submission?.admitted.partitions.at(-1) === partition,
  );
  return unique(waiting.map(({ id, array }) => array?.job ?? id)).flatMap(
    (id) => world.jobWithId(id)?.submission?.admitted ?? [],
  );
}

/** `--test-only`: when and where the job would start. It uses up a job id, and submits nothing. */
export function answerTestOnly(world: World, order: JobOrder): void {
  const report = world.report(order.origin.command.id);
  const prepared = prepare(world, order, at(order.components, 0).options);
  const id = world.nextJobId;
  if (prepared.ok || prepared.problem.usesId) world.nextJobId++;
  const expected = prepared.ok && new WillRun(world, holdersIn(world), world.now).test(prepared.value.admitted);
  if (!expected) {
    report.output.push(
      `allocation failure: ${prepared.ok ? ERRORS.nodeConfiguration : prepared.problem.refusal.error}`,
    );
    return;
  }
  const { allocation } = expected;
  const { cpus, nodes, partition } = allocation;
  const start = expected.start + queueDelay(pendingIn(world, partition), partition);
  const hosts = formatHostlist(nodes.map(({ node }) => node.name));
  report.expectedStart = { start, allocation };
  report.output.push(
    `${order.tool}: Job ${id} to start at ${formatDuration(start, true)} using ${cpus} processors on nodes ${hosts} in partition ${partition.name}`,
  );
  if (start > world.now) report.notes.push(BY_LIMITS);
  if (allocation.request.maxNodes === null && nodes.length > (allocation.request.minNodes ?? 1))
    report.notes.push(MOST_NODES);
}
