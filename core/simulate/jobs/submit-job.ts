import { at } from '../../base/lists';
import { pendingFor, type Pending } from '../../model/pending-reason';
import type { Queued } from '../../slurm/controller/submission';
import { lastingLimit } from '../../slurm/controller/job-in-partition';
import type { JobRecord } from '../records';
import { announceStep } from '../steps/submit-step';
import type { World } from '../world';
import { enqueue, startJobs } from './job-life';
import { hindrance } from './scheduling';
import type { JobOrder, Submission } from './job-order';
import { aheadOf, answerAll, type Turndown } from './ask-controller';
import { blankJob, createJobs } from './new-jobs';

/** The reason that a job has until the scheduler's next pass. */
function firstReason(world: World, job: JobRecord, submission: Submission, answer: Queued): Pending {
  if (answer.reason !== null && !job.held) return answer;
  const ahead = job.array || job.components.length > 1 ? null : aheadOf(world, submission);
  const inLine = ahead && pendingFor('Priority', { kind: 'behind', job: ahead.id });
  // sched/builtin looks at a batch job's limits a moment before the main scheduler tries to start it.
  const limit = job.tool === 'sbatch' ? lastingLimit(world.partitions.jobInEach(submission.admitted)) : null;
  return hindrance(world, job) ?? inLine ?? limit ?? answer;
}

function queueUp(world: World, job: JobRecord, submission: Submission, answer: Queued): void {
  const { reason, reasonDetail, decisions } = firstReason(world, job, submission, answer);
  enqueue(
    world,
    world.updateJob(job.key, { reason, reasonDetail, decisions, held: answer.isHeld ? 'JobHeldAdmin' : job.held }),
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
    const { submission, answer } = answers.value[place] ?? at(answers.value, 0);
    if (order.tool === 'srun')
      announceStep(world, { ...order, ...at(order.components, place), origin: job.origin, job: job.key }, null);
    if (answer.outcome === 'placed') startJobs(world, [{ key: job.key, ...answer }]);
    else queueUp(world, job, submission, answer);
  }
  if (order.tool === 'sbatch')
    world
      .report(order.origin.command.id)
      .output.push(`Submitted batch job ${at(jobs, 0).array?.job ?? at(jobs, 0).id}`);
  return jobs;
}
