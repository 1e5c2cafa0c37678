import { parse, type Command, type ParsedScript, type WordPart } from 'unbash';
import { numberOf } from './arithmetic';
import { calculate, substitute } from './expand';
import { unknownsIn, unknownValue, type Scope } from './scope';

const POSITIONS = ['1', '2', '3', '4', '5', '6', '7', '8', '9'];

export function setArguments(values: readonly string[] | undefined, scope: Scope): void {
  scope.restore('@', values && scope.handle(values));
  scope.restore('#', values && [String(values.length)]);
  POSITIONS.forEach((name, place) => scope.restore(name, values?.slice(place, place + 1)));
}

function readLines(name: string, { redirects }: Command, scope: Scope): void {
  const [part] = redirects.flatMap((redirect) => (redirect.type === 'Redirect' && redirect.target?.parts) || []);
  const text =
    part?.type === 'ProcessSubstitution' ? substitute(part.text, part.script, scope) : scope.guess(`$${name}`);
  scope.set(name, text.split('\n'));
}

/** The builtins that change variables and nothing else; false for any other command. */
export function runBuiltin([name, ...args]: readonly string[], command: Command, scope: Scope): boolean {
  const names = args.filter((word) => /^[a-z_]\w*$/i.test(word));
  if (name === 'let') {
    const sums = parse(`((${args.map((sum) => (unknownsIn(sum).length > 0 ? '' : sum)).join()}))`).commands[0]?.command;
    if (sums?.type === 'ArithmeticCommand') calculate(sums.expression, scope);
  } else if (name === 'shift') setArguments(scope.list('@')?.slice(numberOf(args[0] ?? '1', scope)), scope);
  else if (name === 'set' && args[0] === '--') setArguments(args.slice(1), scope);
  else if (name === 'set' && /^[-+]\w*a/.test(args[0] ?? '')) scope.exportsAll = args[0]?.startsWith('-') ?? false;
  else if (name === 'mapfile' || name === 'readarray') readLines(names.at(-1) ?? 'MAPFILE', command, scope);
  else {
    // It also has a result that only running it could tell.
    if (name === 'read') for (const variable of names) scope.set(variable, [scope.guess(`$${variable}`)]);
    return false;
  }
  return true;
}

/** Whatever a part that was left out might have set is no longer known. */
export function forgetAssigned(text: string, scope: Scope, cause: string): void {
  for (const [, name = ''] of text.matchAll(/(?:^|[\s;(])([a-z_]\w{0,99})\+?=/gi))
    scope.set(name, [unknownValue(cause)]);
}

const scriptsOf = (part: WordPart): ParsedScript[] =>
  part.type === 'DoubleQuoted'
    ? part.parts.flatMap(scriptsOf)
    : part.type === 'CommandExpansion' && part.script && /\b(srun|sbatch)\b/.test(part.text)
      ? [part.script]
      : [];

/** The Slurm commands that are run for their output, as in `address=$(srun hostname -i)`. */
export const substitutedScripts = ({ prefix, args }: Command): ParsedScript[] =>
  [...prefix, ...args]
    .flatMap((item) => (item.type === 'Assignment' ? [item.value] : item.type === 'Word' ? [item] : []))
    .flatMap((value) => (value.type === 'ArrayValue' ? value.elements : [value]))
    .flatMap(({ parts = [] }) => parts.flatMap(scriptsOf));
