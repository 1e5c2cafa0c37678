import { expandHostlist } from '../../base/hostlist';
import { cached } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Refusal } from '../../model/refusal';
import { launchStep } from '../../slurm/task/launch-step';
import { ERRORS } from '../../slurm/errors';
import { createStep, type StepOutcome } from '../../slurm/stepmgr/create-step';
import { sharingTurnAfter } from '../../slurm/stepmgr/pick-cores';
import { releaseStep } from '../../slurm/stepmgr/usage';
import { isLive, isProgram, type Ending, type JobRecord, type StepRecord, type WorkKey } from '../records';
import type { World } from '../world';
import { busyParts, heldParts } from './step-parts';
import { followTasks } from './step-tasks';

type Created = Extract<StepOutcome, { outcome: 'created' }>;

/** About how long srun waits to be told before it asks again by itself. */
export const RETRY_SECONDS = 125;

/** Takes a step off its job's list, and lets whatever waited for its srun go on. */
function retire(world: World, step: StepRecord, change: Partial<StepRecord>): void {
  world.updateStep(step.key, { ...change, wait: null });
  const job = world.job(step.job);
  world.updateJob(job.key, { liveSteps: job.liveSteps.filter((key) => key !== step.key) });
  // A lone srun's job lasts as long as its step.
  if (job.tool === 'srun' && job.origin.path === step.origin.path) world.finished.push(job.key);
  else if (!step.intent?.options.async && (step.component ?? 0) === 0) world.wake(step.origin.shellProcess);
}

export function refuseStep(world: World, key: WorkKey, refusal: Refusal): void {
  retire(world, world.step(key), { state: refusal.by === 'node' ? 'failed' : 'rejected', refusal });
}

/** Whether the job's first node manages its steps, in place of the controller. */
function hasStepManager({ cluster: { settings } }: World, { submission, components }: JobRecord): boolean {
  const asked =
    settings.slurmctldParameters.includes('enable_stepmgr') || submission?.intent.options.stepmgr !== undefined;
  return (
    asked &&
    components.length <= 1 &&
    settings.prologFlags.some((flag) => ['contain', 'x11', 'runinjob'].includes(flag))
  );
}

function ask(world: World, step: StepRecord, job: JobRecord): StepOutcome | null {
  const { allocation, usage } = job;
  if (!step.request || !allocation || !usage) return null;
  if (job.state === 'suspended')
    return { outcome: 'waiting', error: ERRORS.disabled, woken: false, usage, decisions: [{ kind: 'job-suspended' }] };
  if (step.request.kind === 'interactive' && job.liveSteps.some((key) => world.step(key).id === 'interactive')) {
    return { outcome: 'rejected', error: ERRORS.duplicateStep, usage, decisions: [] };
  }
  const managedByJob = hasStepManager(world, job);
  if (step.intent?.options.async && !managedByJob)
    return { outcome: 'rejected', error: ERRORS.feature, usage, decisions: [] };
  const { states } = world.pool;
  const manager = managedByJob ? job.key : null;
  const sharingTurn = world.sharingTurns.get(manager) ?? 0;
  const answer = createStep(step.request, {
    cluster: world.cluster,
    job: allocation,
    usage,
    managedByJob,
    sharingTurn,
    isUp: (node) => states[node] !== 'down',
  });
  const turn = sharingTurnAfter(answer.decisions, sharingTurn);
  if (turn !== sharingTurn) world.sharingTurns.set(manager, turn);
  return answer;
}

/** srun gives up all of a heterogeneous step if one component is refused. */
export function abandonStep(world: World, key: WorkKey, refusal: Refusal): void {
  endStep(world, key, 'failed');
  world.updateStep(key, { state: 'rejected', ending: null, refusal });
}

const textOf = ({ stepTexts }: World, decisions: StepRecord['decisions']): string =>
  cached(stepTexts, decisions, () => JSON.stringify(decisions));

/** One request to the controller, and the launch if it is granted. */
export function tryStep(world: World, key: WorkKey): void {
  const step = world.step(key);
  takeAnswer(world, step, ask(world, step, world.job(step.job)));
}

function takeAnswer(world: World, step: StepRecord, answer: StepOutcome | null): void {
  const { key } = step;
  const job = world.job(step.job);
  if (!answer || !job.allocation) return;
  const { decisions } = answer;
  // A queued or heterogeneous step has its id already, and uses up no other.
  const usage = step.id === null ? answer.usage : { ...answer.usage, nextStepId: job.usage?.nextStepId ?? 0 };
  if (answer.outcome === 'waiting' && !step.request?.immediate) {
    const queued = step.intent?.options.async && step.id === null;
    const wait = { error: answer.error, woken: answer.woken };
    world.askedAt.set(key, world.now);
    if (queued) world.updateJob(job.key, { usage: { ...usage, nextStepId: usage.nextStepId + 1 } });
    else if (usage !== job.usage) world.updateJob(job.key, { usage });
    const isAsBefore =
      step.wait?.error === wait.error &&
      step.wait.woken === wait.woken &&
      textOf(world, step.decisions) === textOf(world, decisions);
    if (queued || !isAsBefore) world.updateStep(key, { decisions, wait, id: queued ? usage.nextStepId : step.id });
    return;
  }
  world.updateJob(job.key, { usage });
  world.updateStep(key, { decisions });
  if (answer.outcome === 'created') launchTasks(world, step, job.allocation, { ...answer, usage });
  else refuseStep(world, key, { by: 'controller', error: answer.error });
}

/** A step that a node refuses gives back what it was granted at once. */
function launchTasks(world: World, step: StepRecord, allocation: Allocation, answer: Created): void {
  const { key } = step;
  const { settings } = world.cluster;
  const { placement, usage } = answer;
  const id = placement.request.kind === 'interactive' ? 'interactive' : (step.id ?? answer.id);
  const launch = launchStep(placement, allocation, settings);
  if (launch.ok) {
    const clock = { ...step.clock, started: world.now };
    world.updateStep(key, { id, placement, launch: launch.value, state: 'running', wait: null, clock });
    followTasks(world, key);
    return;
  }
  world.updateJob(step.job, { usage: releaseStep(usage, placement, allocation, settings) });
  world.updateStep(key, { id, placement });
  refuseStep(world, key, launch.problem);
  wakeSteps(world, step.job);
}

function schedulerNumber(world: World, name: string, fallback: number): number {
  const given = world.cluster.settings.schedulerParameters.find((word) => word.startsWith(`${name}=`));
  return Number(given?.slice(name.length + 1)) || fallback;
}

/** All of a step that decides whether it must wait. */
const questionOf = ({ stepTexts }: World, { request, intent }: StepRecord): string =>
  request
    ? cached(stepTexts, request, () => JSON.stringify([{ ...request, launch: null }, !intent?.options.async]))
    : '';

/** When a step ends, the first few that wait are told, and any that have waited long. The rest find out on srun's timer. */
export function wakeSteps(world: World, jobKey: WorkKey): void {
  let calls = schedulerNumber(world, 'step_retry_count', 8);
  const longAgo = world.now - schedulerNumber(world, 'step_retry_time', 60);
  const waiting = world
    .job(jobKey)
    .liveSteps.map((key) => world.step(key))
    .filter(({ wait }) => wait !== null);
  // While nothing is taken, the turns of a loop all get the answer that the first got.
  const answers = new Map<string, StepOutcome>();
  for (const { key, wait, intent } of waiting) {
    const [step, job] = [world.step(key), world.job(jobKey)];
    if (!wait || step.state !== 'waiting' || job.state !== 'running') continue;
    const since = world.askedAt.get(key) ?? world.now;
    if (!wait.woken || (calls <= 0 && since > longAgo)) {
      const next = since + (Math.floor((world.now - since) / RETRY_SECONDS) + 1) * RETRY_SECONDS;
      world.timers.add(next, { kind: 'retry', key });
      continue;
    }
    if (!intent?.options.async) calls--;
    const question = questionOf(world, step);
    const known = answers.get(question);
    const answer = known && known.usage === job.usage ? known : ask(world, step, job);
    if (answer?.outcome === 'waiting' && answer.usage === job.usage) answers.set(question, answer);
    takeAnswer(world, step, answer);
  }
}

/** Ends a step that runs, or withdraws one that waits. */
export function endStep(world: World, key: WorkKey, ending: Ending): void {
  const step = world.step(key);
  if (!isLive(step)) return;
  const { allocation, usage } = world.job(step.job);
  const ran = step.state === 'running' && step.placement;
  if (ran && allocation && usage) {
    // A node that the job lost and has been given again holds nothing of this step.
    const held = { ...step.placement, nodes: heldParts(step) };
    world.updateJob(step.job, { usage: releaseStep(usage, held, allocation, world.cluster.settings) });
  }
  retire(world, step, { state: 'ended', ending });
  if (ending === 'completed' && step.duration?.source === 'assumed')
    world.updateJob(step.job, { assumedEnd: world.now });
  if (ending === 'job-ended' || ending === 'script-ended' || ending === 'outlived') return;
  // An srun dies with the task that ran it.
  for (const inner of step.busyTasks > 0 ? world.stepsOf(world.job(step.job)) : [])
    if (inner.parent === key) endStep(world, inner.key, 'cancelled');
  if (ran && !isProgram(step)) wakeSteps(world, step.job);
}

/** One of a step's tasks has run all the steps of its own. */
export function finishTask(world: World, key: WorkKey): void {
  const { busyTasks } = world.step(key);
  if (busyTasks > 1) world.updateStep(key, { busyTasks: busyTasks - 1 });
  else endStep(world, key, 'completed');
}

/** Slurm frees a step's resources only once its tasks have exited on every node. */
export function finishOnNodes(world: World, key: WorkKey, hostlist: string): void {
  const step = world.step(key);
  const names = expandHostlist(hostlist);
  if (step.state !== 'running' || !names.ok) return;
  const busy = busyParts(step).map(({ node }) => node.name);
  const exiting = busy.filter((name) => names.value.includes(name));
  if (exiting.length === busy.length) endStep(world, key, 'completed');
  else if (exiting.length > 0) world.updateStep(key, { finishedOn: [...step.finishedOn, ...exiting] });
}
