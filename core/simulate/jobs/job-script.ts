import { LIMITS } from '../../base/limits';
import type { Allocation } from '../../model/allocation';
import type { Environment } from '../../model/request';
import { hostOf } from '../../programs/confinement';
import { batchNode } from '../../slurm/stepmgr/batch-node';
import { callsIn, type Action, type Program } from '../../syntax/shell/actions';
import { setArguments } from '../../syntax/shell/builtins';
import { interpret } from '../../syntax/shell/interpret';
import { Scope, type Surroundings } from '../../syntax/shell/scope';
import { assumedSecondsIn, lengthOf } from '../durations';
import { markGaps } from '../gaps';
import type { JobRecord } from '../records';
import type { World } from '../world';
import { startingEnvironment } from './job-shell';
import { jobConfinement } from './job-site';

/** What a batch script starts with. */
export function scriptStart(
  world: World,
  job: JobRecord,
  allocation: Allocation,
): { environment: Environment; around: Surroundings } {
  const confinement = jobConfinement(
    allocation,
    allocation.nodes.indexOf(batchNode(allocation)),
    world.cluster.settings,
  );
  const host = hostOf({ confinement, effectiveCpus: confinement.task.effectiveCpus });
  // A script can be its own wrapper, as in `srun bash $0 worker`.
  const files = { ...job.files, $0: job.script ?? '' };
  return { environment: startingEnvironment(world, job), around: { files, host } };
}

/** Stands for a script with no command, so that its batch step is shown all the same. */
function wholeScript(script: string, environment: Environment): Program {
  const span = { start: 0, end: script.search(/[\r\n]|$/) };
  return { kind: 'program', line: 1, turn: 0, span, words: [], environment, files: {}, via: [] };
}

function readActions(world: World, job: JobRecord, script: string, allocation: Allocation): readonly Action[] {
  const { origin, array } = job;
  const { environment, around } = scriptStart(world, job, allocation);
  const scope = Scope.of(environment, origin.command.given ?? {}, {}, around);
  // A pasted script comes with no arguments, though it may expect some: they are then asked for.
  if (job.scriptArguments.length > 0) setArguments(job.scriptArguments, scope);
  const read = interpret(script, scope);
  const { error } = read;
  const report = world.report(origin.command.id);
  markGaps(world, origin, read.gaps);
  for (const file of read.soughtFiles) report.soughtFiles.add(file);
  if (error)
    report.scriptDiagnostics.push({ severity: 'error', code: 'shell', message: error.message, span: error.span });
  const actions = read.actions.length > 0 || error ? read.actions : [read.last ?? wholeScript(script, environment)];
  const isEndless = actions.some((action) => action.kind === 'sleep' && action.seconds === Infinity);
  const scriptEnd = isEndless ? 'never' : error ? 'error' : 'last-line';
  const assumedSeconds = assumedSecondsIn(job, actions);
  world.updateJob(job.key, { scriptEnd, assumedSeconds, assumedEnd: null });
  if (array) {
    const steps = (world.arrayWork.get(array.job)?.steps ?? 0) + callsIn(actions).length;
    world.arrayWork.set(array.job, { steps, seconds: lengthOf(actions, assumedSeconds) });
  }
  return actions;
}

/** Past the limit on an array's steps, its tasks only hold their nodes. Null while there is room. */
function withoutSteps(world: World, { array, origin }: JobRecord): Action[] | null {
  const work = array && world.arrayWork.get(array.job);
  if (!work || work.steps < LIMITS.arraySteps) return null;
  const message = `The array has more than ${LIMITS.arraySteps} steps. Its later tasks are shown without theirs, and are taken to last as long as the others.`;
  markGaps(world, origin, [{ line: 1, span: { start: 0, end: 0 }, expression: null, message }]);
  return [{ kind: 'sleep', line: 1, seconds: work.seconds }];
}

/** Reads a job's script as the job starts, and sets it going. */
export function runScript(world: World, job: JobRecord): void {
  const { script, allocation } = job;
  if (script === null || !allocation) return;
  const { command, path } = job.origin;
  const actions = withoutSteps(world, job) ?? readActions(world, job, script, allocation);
  const own = job.restarts > 0 ? `${path}~${job.restarts}` : path;
  world.startShellProcess({ command, path: own, job: job.key, actions, parent: null });
}
