import { at, sumBy } from '../../base/lists';
import type { Environment } from '../../model/request';
import { topologyAddress } from '../../slurm/task/topology-address';
import { nodeEnvironment, stepEnvironment } from '../../slurm/task/task-environment';
import { invocationsIn, type Action } from '../../syntax/shell/actions';
import { ASSUMED_SECONDS, followedDuration } from '../durations';
import { markGapsAt } from '../gaps';
import { exported, startingEnvironment } from '../jobs/job-shell';
import { siteOf } from '../jobs/job-site';
import type { JobRecord, Origin, StepRecord, WorkKey } from '../records';
import type { World } from '../world';
import { FollowedStep, type RankedTask } from './followed-step';

const MOST_NESTING_TASKS = 256;
const DEEPEST_NESTING = 4;

/** A lone srun leaves a segment size as its own shell had it, and with --preserve-env the counts of nodes and tasks. */
function ownJobVariables(world: World, job: JobRecord): Environment {
  const variables = Object.entries(startingEnvironment(world, job));
  const preserves = job.submission?.intent.options['preserve-env'] !== undefined;
  const isPreserved = (name: string): boolean => preserves && /^SLURM_(NTASKS|NPROCS|NNODES)$/.test(name);
  return Object.fromEntries([
    ...variables.filter(([name]) => !isPreserved(name)),
    ...Object.entries(job.environment).filter(([name]) => isPreserved(name) || name === 'SLURM_JOB_SEGMENT_SIZE'),
  ]);
}

function taskVariables(world: World, job: JobRecord, step: StepRecord): (place: number) => Environment {
  const { intent, placement, launch, id, environment } = step;
  if (!intent || !placement || !launch) return () => environment;
  // A lone srun sets the variables of its job too.
  const ownsJob = job.tool === 'srun' && job.origin.path === step.origin.path;
  const inherited = ownsJob ? ownJobVariables(world, job) : exported(environment, intent.options);
  const ofStep = {
    ...inherited,
    ...stepEnvironment(typeof id === 'number' ? id : 0, intent, placement, world.cluster.settings.rules),
  };
  return (place) => {
    const part = at(placement.nodes, place);
    const cpus = part.cpus || part.cores.length * part.node.type.threadsPerCore;
    const ofNode = nodeEnvironment(intent, placement, place, at(launch.tasks, place), cpus);
    return { ...ofStep, ...ofNode, ...topologyAddress(world.cluster, part.node) };
  };
}

/** What a task's shell does, moved to the line of its srun. Its own programs only take time. */
function onLineOf(actions: readonly Action[], origin: Origin, seconds: number): Action[] {
  const { span } = origin;
  const line = origin.line ?? 1;
  return actions.map((action): Action => {
    if (action.kind === 'fork') return { ...action, line, actions: onLineOf(action.actions, origin, seconds) };
    if (action.kind === 'program') return { kind: 'sleep', line, seconds };
    if (action.kind !== 'run') return { ...action, line };
    return { ...action, line, span, words: action.words.map(({ text }) => ({ text, span })) };
  });
}

const depthOf = (world: World, { parent }: StepRecord): number =>
  parent === null ? 0 : 1 + depthOf(world, world.step(parent));

/** Sets going the shells of the tasks that call Slurm themselves. The step lasts until they have all ended. */
function startNested(world: World, step: StepRecord, tasks: readonly RankedTask[]): void {
  const { key, origin } = step;
  if (tasks.length > MOST_NESTING_TASKS || depthOf(world, step) >= DEEPEST_NESTING) {
    const limit = `${MOST_NESTING_TASKS} tasks, ${DEEPEST_NESTING} deep`;
    const message = `Its tasks start steps of their own, which are not shown: Stepscope follows ${limit}.`;
    markGapsAt(world, origin, [{ expression: null, message }]);
    return;
  }
  const seconds = world.job(step.job).assumedSeconds ?? ASSUMED_SECONDS;
  for (const { rank, followed } of tasks) {
    const actions = onLineOf(followed.actions, origin, seconds);
    const path = `${key.slice(2)}/rank${rank}`;
    world.startShellProcess({ command: origin.command, path, job: null, step: key, actions, parent: null });
  }
  world.updateStep(key, { busyTasks: tasks.length, duration: null });
}

/** The tasks that are followed at once, to learn what the step does next. The rest wait until they are shown. */
function firstTasks(followed: FollowedStep): RankedTask[] {
  const { program, placement } = followed.step;
  const texts = [...program.words, ...Object.values(program.files)];
  const mayNest = texts.some((text) => /\bsrun\b/.test(text));
  const tasks = sumBy(placement.nodes, ({ ranks }) => ranks.length);
  const isAlike = !program.multiProg && followed.task(0, 0).actions.every(({ kind }) => kind === 'program');
  return followed.rankedTasks(mayNest ? Math.min(tasks, MOST_NESTING_TASKS + 1) : isAlike ? 1 : 16);
}

/** Follows the tasks of a step that has just been launched, and starts its clock. */
export function followTasks(world: World, key: WorkKey, reachedBy?: string): void {
  const step = world.step(key);
  const job = world.job(step.job);
  const { placement, launch, program, firstRank, origin, duration } = step;
  if (!placement || !launch || !job.allocation) return;
  const { settings } = world.cluster;
  const followed = new FollowedStep({
    placement,
    launch,
    program,
    firstRank,
    settings,
    reachedBy,
    job: job.allocation,
    site: siteOf(
      job.submission?.sent ?? job.allocation.request,
      job.allocation,
      settings,
      origin.command.given ?? {},
      world.scripts,
    ),
    variablesOn: taskVariables(world, job, step),
  });
  const tasks = program.words.length > 0 ? firstTasks(followed) : [];
  const gaps = tasks.flatMap((task) => task.followed.gaps);
  markGapsAt(world, origin, gaps);
  for (const file of tasks.flatMap((task) => [...task.followed.soughtFiles]))
    world.report(origin.command.id).soughtFiles.add(file);
  world.updateStep(key, { followed, duration: followedDuration(job, duration, tasks[0]?.followed.actions ?? []) });
  const nesting = tasks.filter((task) =>
    invocationsIn(task.followed.actions).some(({ words }) => words[0]?.text === 'srun'),
  );
  if (nesting.length > 0) startNested(world, step, nesting);
  world.setTimers(world.step(key));
}
