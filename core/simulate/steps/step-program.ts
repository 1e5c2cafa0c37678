import type { Diagnostic } from '../../model/diagnostic';
import type { Options } from '../../model/options';
import { readMultiProg, tasksNumbered } from '../../programs/multi-prog';
import { errorAt } from '../../syntax/command/flags';
import type { WrittenComponent } from '../../syntax/command/submission';
import type { Invocation } from '../../syntax/shell/actions';
import { fileAt, fileKey } from '../../syntax/shell/paths';
import { Scope } from '../../syntax/shell/scope';
import { markGapsAt } from '../gaps';
import type { Origin } from '../records';
import type { World } from '../world';
import type { StepProgram } from './followed-step';

/** What an srun is to run, and its options once the file of --multi-prog has had its say. */
export function stepProgram(
  world: World,
  { files, environment }: Invocation,
  origin: Origin,
  { flags, program }: WrittenComponent,
  options: Options,
  problems: Diagnostic[],
): { program: StepProgram; options: Options } {
  const words = program.map(({ text }) => text);
  const plain = { program: { words, files }, options };
  const [name] = words;
  const flag = flags.find(({ spec }) => spec.name === 'multi-prog');
  if (!flag || name === undefined) return plain;
  const scope = Scope.of(environment, {}, {}, { files });
  const text = fileAt(name, scope);
  if (text === undefined) {
    const file = fileKey(name, scope);
    const message = `--multi-prog makes srun read ${file} as its list of ranks and programs, and fail if there is no such file. It has not been read, so the task count may differ.`;
    markGapsAt(world, origin, [{ expression: null, file, message }]);
    return plain;
  }
  const read = readMultiProg(name, text);
  if (!read.ok) {
    problems.push(errorAt(flag.span, 'multi-prog', `${read.problem}.`));
    return plain;
  }
  const tasks = tasksNumbered(read.value);
  const counted = { value: tasks, text: String(tasks), origin: { from: 'flag', span: flag.span } } as const;
  return {
    program: { words, files, multiProg: read.value },
    options: options.ntasks || tasks === 0 ? options : { ...options, ntasks: counted },
  };
}
