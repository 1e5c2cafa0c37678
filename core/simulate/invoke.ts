import { at } from '../base/lists';
import type { Diagnostic, Span } from '../model/diagnostic';
import { isInherited, type Options } from '../model/options';
import type { Tool } from '../model/request';
import { lineIdOf } from '../plan/command-text';
import { namedFile } from '../site/load/config-files';
import { readControl } from '../syntax/command/control';
import { errorAt } from '../syntax/command/flags';
import { readOptions, splitComponents, type WrittenComponent } from '../syntax/command/submission';
import type { ValueContext } from '../syntax/command/values';
import { sleepIn, sleepTime, type Invocation } from '../syntax/shell/actions';
import { readDirectives } from '../syntax/shell/directives';
import { checkScriptFile } from '../syntax/shell/script-file';
import { showUnknowns, unknownsIn } from '../syntax/shell/scope';
import { cancel, controlJobs, updateJob } from './control/job-control';
import { updateNodes } from './control/node-control';
import { submitJob, type JobOrder } from './jobs/submit-job';
import { answerQuery } from './queries/answer';
import { queryNotes } from './queries/notes';
import type { Duration, JobRecord, Origin } from './records';
import { submitSteps } from './steps/submit-step';
import type { World } from './world';

/** A script's step runs this long until the user says otherwise, so that the lines after it get their turn. */
export const ASSUMED_SECONDS = 60;

/** What a Slurm command came to: whether its script must wait for it, and a job to look into further. */
export interface Invoked {
  readonly blocks: boolean;
  readonly testOnly?: JobOrder;
  readonly jobs?: readonly JobRecord[];
}

const AT_ONCE: Invoked = { blocks: false };

function durationOf({ command, line, turn }: Origin, program: readonly string[], tool: Tool): Duration | null {
  const id = line === null ? null : lineIdOf(command, line);
  const given = id === null ? command.duration : (command.durations?.[`${id}#${turn}`] ?? command.durations?.[id]);
  if (given !== undefined) return { seconds: given, source: 'given' };
  const slept = sleepTime(sleepIn(program));
  if (slept !== null) return { seconds: slept, source: 'sleep' };
  return line !== null && tool === 'srun' ? { seconds: ASSUMED_SECONDS, source: 'assumed' } : null;
}

function markGap(world: World, { command, line }: Origin, span: Span, expression: string, message: string): void {
  const { gaps } = world.report(command.id);
  if (line !== null && !gaps.some((gap) => gap.line === line && gap.expression === expression))
    gaps.push({ line, span, expression, message });
}

function contextFor({ files }: World, { environment }: Invocation): ValueContext {
  return { environment, readFile: (name) => namedFile(files, name) };
}

/** A quirk: srun remembers that SLURM_CPUS_PER_TASK was set for the component before, and takes it to be 0 for this one. */
function withStaleCpus(options: Options, before: Options | undefined): Options {
  const stale = before?.['cpus-per-task'];
  return stale &&
    isInherited(stale) &&
    !options['cpus-per-task'] &&
    isInherited(options['tres-per-task']) &&
    options['tres-per-task']?.value.cpus
    ? { ...options, 'cpus-per-task': { ...stale, value: 0 } }
    : options;
}

/** The steps of an srun inside a job: each component in the job's components that it names, or else in the next one. */
function runSteps(
  world: World,
  invocation: Invocation,
  origin: Origin,
  parts: readonly WrittenComponent[],
  first: Options,
  problems: Diagnostic[],
): Invoked {
  const { job: id = 0, component = null } = first.jobid?.value ?? {};
  const named = world.jobWithId(id);
  const { span, environment } = invocation;
  if (!named)
    return (
      problems.push(
        errorAt(
          first.jobid?.origin.from === 'flag' ? first.jobid.origin.span : span,
          'no-such-job',
          `There is no job ${id}.`,
        ),
      ),
      AT_ONCE
    );
  const groups = named.components[0] === named.key ? named.components : [named.key];
  if (
    groups.length > 1 &&
    parts.length === 1 &&
    component === null &&
    !first['het-group'] &&
    !environment.SLURM_HET_SIZE
  ) {
    problems.push(
      errorAt(span, 'no-component', `Job ${id} is heterogeneous. From outside it, name a component with --het-group.`),
    );
    return AT_ONCE;
  }
  const context = contextFor(world, invocation);
  const orders = parts.flatMap(({ flags }, place) => {
    const plain = place === 0 ? first : readOptions({ tool: 'srun', flags, group: null, span }, context, problems);
    const program = (parts.slice(place).find((part) => part.program.length > 0)?.program ?? []).map(({ text }) =>
      showUnknowns(text),
    );
    return (groups.length > 1 ? (plain['het-group']?.value ?? [component ?? place]) : [0]).flatMap((group) => {
      const job = groups[group];
      if (job === undefined)
        return (problems.push(errorAt(span, 'no-such-component', `The job has no component ${group}.`)), []);
      const options = groups.length > 1 ? readOptions({ tool: 'srun', flags, group, span }, context, []) : plain;
      return [{ origin, job, options, environment, program, duration: durationOf(origin, program, 'srun') }];
    });
  });
  if (problems.some(({ severity }) => severity === 'error')) return AT_ONCE;
  submitSteps(
    world,
    orders.map((order, place) => ({ ...order, options: withStaleCpus(order.options, orders[place - 1]?.options) })),
  );
  return { blocks: !first.async };
}

function runSubmission(
  world: World,
  invocation: Invocation,
  origin: Origin,
  tool: Tool,
  problems: Diagnostic[],
): Invoked {
  const { span, environment, words } = invocation;
  const parts = splitComponents(tool, words.slice(1), problems);
  const unknown = parts
    .flatMap(({ flags }) => flags)
    .find(({ spec, value }) => spec.target && spec.name !== 'job-name' && unknownsIn(value).length > 0);
  if (unknown) {
    const [expression = ''] = unknownsIn(unknown.value);
    const message = `${expression} is known only when the script runs, so this is left out.`;
    if (origin.line === null) problems.push(errorAt(unknown.span, 'unknown-value', `${expression} has no value here.`));
    markGap(world, origin, unknown.span, expression, message);
    return AT_ONCE;
  }
  const context = contextFor(world, invocation);
  const typed = origin.line === null;
  const { flags, program } = at(parts, parts.length - 1);
  const [unread] = program.length > 1 && !/[/.]/.test(program[0]?.text ?? '') ? unknownsIn(program[0]?.text ?? '') : [];
  if (tool === 'srun' && unread !== undefined && program[0])
    markGap(
      world,
      origin,
      program[0].span,
      unread,
      `${unread} is taken to be the program. If it holds options, give its value.`,
    );
  const file =
    tool === 'sbatch'
      ? ((typed ? origin.command.script : undefined) ?? (program[0] && context.readFile(program[0].text)))
      : undefined;
  if (file?.trim() === '') problems.push(errorAt(span, 'empty-script', 'The batch script is empty.'));
  const directives = file === undefined ? { components: [], diagnostics: [] } : readDirectives(file);
  const { scriptDiagnostics } = world.report(origin.command.id);
  if (typed) scriptDiagnostics.push(...checkScriptFile(file ?? ''), ...directives.diagnostics);
  const components = Array.from({ length: Math.max(parts.length, directives.components.length) }, (_, place) => ({
    options: readOptions(
      { tool, flags: parts[place]?.flags ?? [], directives: directives.components[place], group: null, span },
      context,
      problems,
      scriptDiagnostics,
    ),
    program: (parts[place]?.program.length ? at(parts, place).program : program).map(({ text }) => showUnknowns(text)),
  }));
  const first = at(components, 0).options;
  if (tool === 'srun' && first.jobid) return runSteps(world, invocation, origin, parts, first, problems);
  if (first.async)
    problems.push(
      errorAt(
        flags.find(({ spec }) => spec.name === 'async')?.span ?? span,
        'async-alone',
        '--async is only valid for steps submitted within an existing job allocation.',
      ),
    );
  if ([...problems, ...(typed ? scriptDiagnostics : [])].some(({ severity }) => severity === 'error')) return AT_ONCE;

  const order = {
    origin,
    tool,
    components,
    environment,
    script: file ?? first.wrap?.value ?? null,
    scriptArguments: file === undefined ? [] : program.slice(1).map(({ text }) => text),
    duration: durationOf(origin, at(components, 0).program, tool),
  };
  return first['test-only']
    ? { blocks: false, testOnly: order }
    : { blocks: tool !== 'sbatch', jobs: submitJob(world, order) };
}

function runControl(world: World, { words, span }: Invocation, origin: Origin, problems: Diagnostic[]): void {
  const program = at(words, 0).text;
  const report = world.report(origin.command.id);
  const parsed = readControl(program, words.slice(1), span);
  if (!parsed.ok) {
    report.failed = true;
    return void problems.push(parsed.problem);
  }
  const command = parsed.value;
  if (command.kind === 'show' || command.kind === 'squeue' || command.kind === 'sinfo') {
    report.output.push(answerQuery(world, command));
    report.notes.push(...queryNotes(world, command));
    return;
  }
  const error =
    command.kind === 'cancel'
      ? cancel(world, command)
      : command.kind === 'control-job'
        ? controlJobs(world, command)
        : command.kind === 'update-job'
          ? updateJob(world, command)
          : updateNodes(world, command);
  if (error === null) return;
  report.failed = true;
  report.output.push(`${program}: error: ${error}`);
}

/** Carries out one Slurm command. What is wrong with its text goes to `problems`. */
export function invoke(world: World, invocation: Invocation, origin: Origin, problems: Diagnostic[]): Invoked {
  const program = at(invocation.words, 0).text;
  if (program === 'salloc' || program === 'sbatch' || program === 'srun')
    return runSubmission(world, invocation, origin, program, problems);
  runControl(world, invocation, origin, problems);
  return AT_ONCE;
}
