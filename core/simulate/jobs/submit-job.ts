import { at } from '../../base/lists';
import { pendingFor, type Pending } from '../../model/pending-reason';
import type { Queued } from '../../slurm/controller/submission';
import { lastingLimit } from '../../slurm/controller/job-in-partition';
import { fullTimeLimit } from '../../slurm/controller/time-limit';
import { onCluster } from '../other-clusters';
import type { JobRecord } from '../records';
import { announceStep } from '../steps/submit-step';
import type { World } from '../world';
import { hindrance } from './hindrance';
import { startJobs } from './job-life';
import { enqueue } from './queueing';
import type { JobOrder } from './job-order';
import { aheadOf, answerAll, type Answered, type Turndown } from './ask-controller';
import { blankJob, createJobs } from './new-jobs';

/** The reason that a job has until the scheduler's next pass. */
function firstReason(world: World, job: JobRecord, { submission, priority }: Answered, answer: Queued): Pending {
  if (answer.reason !== null && !job.held) return answer;
  const ahead = job.array || job.components.length > 1 ? null : aheadOf(world, submission, priority);
  const inLine = ahead && pendingFor('Priority', { kind: 'behind', job: ahead.id });
  // sched/builtin looks at a batch job's limits a moment before the main scheduler tries to start it.
  const limit = job.tool === 'sbatch' ? lastingLimit(world.partitions.jobInEach(submission.admitted)) : null;
  return hindrance(world, job) ?? inLine ?? limit ?? answer;
}

function queueUp(world: World, job: JobRecord, answered: Answered, answer: Queued): void {
  const { reason, reasonDetail, decisions } = firstReason(world, job, answered, answer);
  enqueue(
    world,
    world.updateJob(job.key, { reason, reasonDetail, decisions, held: answer.isHeld ? 'JobHeldAdmin' : job.held }),
    answered.serial,
  );
}

function turnDown(world: World, order: JobOrder, { refusal, decisions, usesId }: Turndown): void {
  if (usesId) world.nextJobId++;
  world.put({ ...blankJob(world, order, order.origin.path, 0), refusal, decisions });
  if (order.tool !== 'sbatch') world.wake(order.origin.shellProcess);
}

export function submitJob(world: World, order: JobOrder): JobRecord[] {
  world.repeats.last = order;
  const answers = answerAll(world, order);
  if (!answers.ok) {
    turnDown(world, order, answers.problem);
    return [];
  }
  const submissions = answers.value.map(({ submission }) => submission);
  const jobs = createJobs(world, order, submissions);
  for (const [place, job] of jobs.entries()) {
    const answered = answers.value[place] ?? at(answers.value, 0);
    const { submission, priority, answer } = answered;
    if (order.tool === 'srun')
      announceStep(world, { ...order, ...at(order.components, place), origin: job.origin, job: job.key }, null);
    if (answer.outcome === 'placed') {
      const timeLimit = fullTimeLimit(submission.admitted, answer.allocation.partition);
      const { allocation, decisions } = answer;
      const { reservation } = submission.sent;
      startJobs(world, [{ key: job.key, allocation, decisions, timeLimit, priority, reservation }]);
    } else queueUp(world, job, answered, answer);
  }
  // Only backfill starts a heterogeneous job. On a quiet cluster its next pass comes within a second.
  if (submissions.length > 1) world.periodic.askAt('backfill', world.now, 'owed');
  if (order.tool === 'sbatch')
    world
      .report(order.origin.command.id)
      .output.push(
        `Submitted batch job ${at(jobs, 0).array?.job ?? at(jobs, 0).id}${onCluster(at(submissions, 0).sent, world.cluster)}`,
      );
  return jobs;
}
