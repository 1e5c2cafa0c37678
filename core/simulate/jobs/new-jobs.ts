import { at } from '../../base/lists';
import { timeOf } from '../../slurm/controller/times';
import type { JobRecord } from '../records';
import type { World } from '../world';
import { nameOf, type JobOrder, type Submission } from './job-order';

const NONE: readonly never[] = [];

export function blankJob(world: World, order: JobOrder, path: string, place: number): JobRecord {
  const { origin, tool, environment } = order;
  const key = `j:${path}`;
  world.report(origin.command.id).submitted.push(key);
  return {
    kind: 'job',
    key,
    tool,
    environment,
    origin: path === origin.path ? origin : { ...origin, path },
    order: world.nextOrder++,
    clock: { submitted: world.now, started: null, paused: 0, pausedSince: null },
    name: nameOf(order, place),
    duration: tool === 'srun' ? null : order.duration,
    script: place === 0 ? order.script : null,
    scriptArguments: order.scriptArguments,
    state: 'rejected',
    id: 0,
    label: '',
    timeLimit: Infinity,
    notBefore: 0,
    deadline: null,
    queuedAt: null,
    priority: 0,
    reservation: null,
    cutoff: null,
    preemption: null,
    suspension: null,
    restarts: 0,
    files: at(order.components, place).program.files,
    assumedSeconds: null,
    scriptEnd: 'last-line',
    assumedEnd: null,
    held: null,
    components: [key],
    submission: null,
    reason: null,
    reasonDetail: null,
    allocation: null,
    usage: null,
    array: null,
    refusal: null,
    ending: null,
    decisions: NONE,
    warnings: NONE,
    liveSteps: NONE,
    deferred: NONE,
    uncounted: false,
  };
}

function accept(world: World, blank: JobRecord, submission: Submission, change: Partial<JobRecord>): JobRecord {
  const id = change.id ?? world.nextJobId;
  const { hold, timeLimit, begin, deadline } = submission.admitted.request;
  const { warnings } = submission.intent.counts;
  const accepted = {
    id,
    label: String(id),
    state: 'pending',
    submission,
    held: hold ? 'JobHeldUser' : null,
    timeLimit: timeLimit ?? Infinity,
    notBefore: begin ? timeOf(begin, world.now) : 0,
    deadline: deadline && timeOf(deadline, world.now),
    warnings,
  };
  world.policy.submitted(id, submission.admitted);
  world.nextJobId++;
  world.jobKeys.set(id, blank.key);
  return world.put(Object.assign(blank, accepted, change));
}

export function createJobs(world: World, order: JobOrder, submissions: readonly Submission[]): JobRecord[] {
  const { path } = order.origin;
  const leader = world.nextJobId;
  const array = order.components[0]?.options.array?.value;
  if (array) {
    world.arrayHeads.set(path, `j:${path}_${array.indexes[0]}`);
    return array.indexes.map((index, place) =>
      accept(world, blankJob(world, order, `${path}_${index}`, 0), at(submissions, 0), {
        id: leader + ((place + 1) % array.indexes.length),
        label: `${leader}_${index}`,
        array: { job: leader, index, ...array },
      }),
    );
  }
  const paths = submissions.map((_, place) => (place > 0 ? `${path}+${place}` : path));
  const components = paths.map((own) => `j:${own}`);
  return submissions.map((submission, place) =>
    accept(
      world,
      blankJob(world, order, at(paths, place), place),
      submission,
      paths.length > 1 ? { components, label: `${leader}+${place}` } : {},
    ),
  );
}
