import { at } from '../../base/lists';
import type { Diagnostic } from '../../model/diagnostic';
import type { Options } from '../../model/options';
import type { Tool } from '../../model/request';
import { withCarriedOptions } from '../../slurm/client/components';
import { errorAt } from '../../syntax/command/flags';
import { splitComponents } from '../../syntax/command/submission';
import type { Invocation } from '../../syntax/shell/actions';
import { readDirectives, type Directives } from '../../syntax/shell/directives';
import { checkScriptFile } from '../../syntax/shell/script-file';
import { ASSUMED_SECONDS, durationOf } from '../durations';
import { submitJob } from '../jobs/submit-job';
import { withNamedNodes } from '../named-nodes';
import type { Origin } from '../records';
import { stepProgram } from '../steps/step-program';
import { withoutUnknowns } from '../unknown-options';
import type { World } from '../world';
import { answerTestOnly } from '../jobs/test-only';
import { AT_ONCE, contextFor, type Invoked } from './invoked';
import { userRunning } from './own-user';
import { runSteps } from './run-steps';

const NO_DIRECTIVES: Directives = { components: [], diagnostics: [] };

/** A job belongs to the user that `--uid` names, or else to the one who runs the command. */
function asUser(options: Options, called: Invocation): Options {
  const name = userRunning(called);
  if (options.uid || name === null) return options;
  return { ...options, uid: { value: name, text: name, origin: { from: 'flag', span: called.span } } };
}

/** A plan that makes no reservation does not know those of its site. A recording knows that there are none. */
function withoutSiteReservation(world: World, options: Options, { span }: Invocation, problems: Diagnostic[]): Options {
  const { reservation, ...others } = options;
  if (!reservation?.value || world.reservations.made > 0 || world.typist !== null) return options;
  const message = `The site’s reservations are not known, so --reservation is set aside. To model it, put scontrol create reservation first.`;
  if (!problems.some((said) => said.message === message))
    problems.push({ severity: 'not-modelled', code: 'not-modelled', span, message });
  return others;
}

/** salloc, sbatch or srun: a new job, or else steps in the job that srun names. */
export function runSubmission(
  world: World,
  called: Invocation,
  origin: Origin,
  tool: Tool,
  problems: Diagnostic[],
): Invoked {
  const { span, words } = called;
  const { rules } = world.cluster.settings;
  const whole = { parts: splitComponents(tool, words.slice(1), problems, rules), environment: called.environment };
  const { parts, environment, setAside } = withoutUnknowns(world, origin, whole, problems);
  const invocation = { ...called, environment, files: { ...world.files, ...origin.command.files, ...called.files } };
  const context = contextFor(invocation);
  const typed = origin.line === null;
  const { flags, program } = at(parts, parts.length - 1);
  const written =
    tool === 'sbatch'
      ? ((typed ? origin.command.script : undefined) ?? (program[0] && context.readFile(program[0].text)))
      : undefined;
  const file = written === undefined ? undefined : world.readScript(written);
  if (file?.trim() === '') problems.push(errorAt(span, 'empty-script', 'The batch script is empty.'));
  const directives = file === undefined ? NO_DIRECTIVES : readDirectives(file, rules);
  const { scriptDiagnostics } = world.report(origin.command.id);
  if (typed && file !== undefined) scriptDiagnostics.push(...checkScriptFile(file), ...directives.diagnostics);
  const optionsOfParts = Array.from({ length: Math.max(parts.length, directives.components.length) }, (_, place) =>
    world.readOptions(
      {
        tool,
        flags: parts[place]?.flags ?? [],
        directives: directives.components[place],
        foreign: place === 0 ? directives.foreign : undefined,
        group: null,
        span,
      },
      context,
      problems,
      scriptDiagnostics,
    ),
  );
  const first = at(optionsOfParts, 0);
  if (first.help) return AT_ONCE;
  if (tool === 'srun' && first.jobid) return runSteps(world, invocation, origin, parts, first, setAside, problems);
  if (first.async)
    problems.push(
      errorAt(
        flags.find(({ spec }) => spec.name === 'async')?.span ?? span,
        'async-alone',
        '--async is only valid for steps submitted within an existing job allocation.',
      ),
    );
  const components = withCarriedOptions(optionsOfParts).map((options, place) => {
    const own = parts[place]?.program.length ? at(parts, place).program : program;
    return stepProgram(
      world,
      invocation,
      origin,
      { flags: parts[place]?.flags ?? [], program: own },
      asUser(withoutSiteReservation(world, withNamedNodes(options, world.cluster), invocation, problems), invocation),
      problems,
    );
  });
  if ([...problems, ...(typed ? scriptDiagnostics : [])].some(({ severity }) => severity === 'error')) return AT_ONCE;

  const order = {
    origin,
    tool,
    components,
    environment,
    script: file ?? first.wrap?.value ?? null,
    scriptArguments: file === undefined ? [] : program.slice(1).map(({ text }) => text),
    duration: durationOf(origin, at(components, 0).program.words, tool === 'srun' ? ASSUMED_SECONDS : null),
  };
  if (!first['test-only']) return { blocks: tool !== 'sbatch', jobs: submitJob(world, order) };
  answerTestOnly(world, order);
  return AT_ONCE;
}
