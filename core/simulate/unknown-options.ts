import { unique } from '../base/lists';
import type { Diagnostic } from '../model/diagnostic';
import type { Environment } from '../model/request';
import { errorAt } from '../syntax/command/flags';
import { optionOfVariable } from '../syntax/command/input-variables';
import type { WrittenComponent } from '../syntax/command/submission';
import { hasUnknowns, unknownsIn } from '../syntax/shell/scope';
import { markGaps } from './gaps';
import type { Origin } from './records';
import type { World } from './world';

interface Given {
  readonly parts: readonly WrittenComponent[];
  readonly environment: Environment;
}

/** These take any text, and pass an unknown one on. */
const TAKE_TEXT = ['job-name', 'export', 'wrap'];

/** With no database, any name will do for these. */
const NAME_OWNER = ['account', 'qos'];

function isUnknown({ cluster }: World, { spec, value }: WrittenComponent['flags'][number]): boolean {
  const takesText = TAKE_TEXT.includes(spec.name) || (NAME_OWNER.includes(spec.name) && !cluster.accounting.database);
  return Boolean(spec.target) && !takesText && hasUnknowns(value);
}

/** A script's command goes on without the flags and the variables whose values only running it could tell. */
export function withoutUnknowns(
  world: World,
  origin: Origin,
  { parts, environment }: Given,
  problems: Diagnostic[],
): Given & { readonly setAside: readonly string[] } {
  const flags = parts.flatMap((part) => part.flags.filter((flag) => isUnknown(world, flag)));
  for (const { spec, value, span } of flags) {
    const [expression = ''] = unknownsIn(value);
    const message = `${expression} is known only when the script runs, so this is shown without --${spec.name}.`;
    if (origin.line === null) problems.push(errorAt(span, 'unknown-value', `${expression} has no value here.`));
    else markGaps(world, origin, [{ line: origin.line, span, expression, message }]);
  }
  // The line that set such a variable is marked already, unless it holds an account.
  const variables = Object.keys(environment).filter(
    (name) => hasUnknowns(environment[name] ?? '') && optionOfVariable(name) !== undefined,
  );
  const account = variables.find((name) => optionOfVariable(name) === 'account');
  if (account !== undefined && world.cluster.accounting.database) {
    const message = `${account} is known only when the script runs, so a new job is shown without it.`;
    problems.push({ severity: 'not-modelled', code: 'not-modelled', span: origin.span, message });
  }
  const options = [
    ...flags.map(({ spec }) => spec.name),
    ...variables.map(optionOfVariable).filter((name) => name !== 'account'),
  ];
  const known = (): Environment =>
    Object.fromEntries(Object.entries(environment).filter(([name]) => !variables.includes(name)));
  return {
    parts: parts.map((part) => ({ ...part, flags: part.flags.filter((flag) => !isUnknown(world, flag)) })),
    environment: variables.length > 0 ? known() : environment,
    setAside: unique(options).map((name) => `--${name}`),
  };
}
