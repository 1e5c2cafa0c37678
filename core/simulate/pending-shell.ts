import type { Diagnostic } from '../model/diagnostic';
import type { RunCommand } from '../plan/plan';
import { unmetProviso } from '../syntax/command/release-options';
import { splitComponents } from '../syntax/command/submission';
import { invocationsIn, type Action, type Invocation } from '../syntax/shell/actions';
import type { Shell, TypedLine } from '../syntax/shell/typed-line';
import { originOf, soleInvocation } from './origins';
import type { JobRecord } from './records';
import { announceStep } from './steps/submit-step';
import type { World } from './world';

/** Of all that a job gives its shell, only its id is known while it is pending. */
export const pendingShell = ({ environment, id }: JobRecord): Shell => ({
  environment: { ...environment, SLURM_JOB_ID: String(id), SLURM_JOBID: String(id) },
  locals: {},
});

const isSrun = (action: Action): action is Invocation => action.kind === 'run' && action.words[0]?.text === 'srun';

/** Those that start as soon as the line does: in the background, or the first that the shell waits for. */
function firstSruns(actions: readonly Action[]): Invocation[] {
  const blocking = actions.findIndex((action) => action.kind === 'sleep' || action.kind === 'wait' || isSrun(action));
  return actions.slice(0, blocking < 0 ? undefined : blocking + 1).flatMap((action) => {
    if (action.kind === 'fork') return firstSruns(action.actions);
    return isSrun(action) ? [action] : [];
  });
}

/** Whether a line needs the job's shell: it starts a step, or sets variables for a later one. */
export const needsAllocation = ({ text }: RunCommand, { actions, diagnostics }: TypedLine): boolean =>
  diagnostics.length > 0
    ? /\$\{?SLURM_/.test(text) && diagnostics.every(({ code }) => code === 'shell')
    : actions.length === 0 || invocationsIn(actions).some(isSrun);

/** Keeps a line until its job starts, and lists its steps as waiting. A flag that srun lacks is an error now. */
export function deferLine(world: World, host: JobRecord, command: RunCommand, { actions }: TypedLine): void {
  const problems: Diagnostic[] = [];
  const { rules } = world.cluster.settings;
  const steps = firstSruns(actions).map((invocation) => {
    const parts = splitComponents('srun', invocation.words.slice(1), problems, rules);
    const flags = parts
      .flatMap((part) => part.flags)
      .filter(({ spec }) => spec.source?.kind === 'unknown' || unmetProviso(rules, 'srun', spec.name));
    const context = { environment: {}, readFile: () => undefined };
    world.readOptions({ tool: 'srun', flags, group: null, span: invocation.span }, context, problems);
    return {
      origin: originOf(invocation, command, soleInvocation(actions) ? null : { id: null, path: command.id }),
      program: parts.at(-1)?.program ?? [],
    };
  });
  if (problems.some(({ severity }) => severity === 'error')) {
    world.report(command.id).diagnostics.push(...problems);
    return;
  }
  world.updateJob(host.key, { deferred: [...host.deferred, command] });
  for (const { origin, program } of steps) {
    const words = program.map(({ text }) => text);
    announceStep(
      world,
      { origin, job: host.key, options: {}, environment: {}, program: { words, files: {} }, duration: null },
      null,
    );
  }
}
