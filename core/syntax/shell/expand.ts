import type { ArithmeticExpression, ParameterExpansionPart, ParsedScript, Word, WordPart } from 'unbash';
import { LIMITS } from '../../base/limits';
import { cached } from '../../base/lists';
import { applyOperator, evaluate, known, numberOf, Undecidable } from './arithmetic';
import { filteredBy, printedBy, sequence } from './programs';
import { LONGEST_VALUE, TooLarge, unknownValue, type Scope } from './scope';

function braces(text: string): string[] {
  const [, from, to, step = '1'] = /^\{(-?\d+)\.\.(-?\d+)(?:\.\.-?(\d+))?\}$/.exec(text) ?? [];
  if (from === undefined) return text.includes(',') ? text.slice(1, -1).split(',') : [text];
  const width = /^0\d{1,18}$/.test(from) ? from.length : 0;
  return sequence(Number(from), Number(to), Number(step) * (Number(to) < Number(from) ? -1 : 1)).map((number) =>
    String(number).padStart(width, '0'),
  );
}

/** What a command substitution would print. */
export function substitute(text: string, script: ParsedScript | undefined, scope: Scope): string {
  const [statement, another] = script?.commands ?? [];
  const stages = statement?.command.type === 'Pipeline' ? statement.command.commands : [statement?.command];
  const [first = [], ...filters] = stages.map((stage) =>
    stage?.type === 'Command' && stage.name
      ? [stage.name, ...stage.args].flatMap((word) => (word.type === 'Word' ? fields(word, scope) : [word.text]))
      : [],
  );
  const printed = another ? null : printedBy(first, scope);
  const filtered = filters.reduce((lines, words) => lines && filteredBy(words, scope.handle(lines)), printed);
  return filtered ? scope.handle(filtered).join('\n') : scope.guess(text);
}

export function calculate(expression: ArithmeticExpression | undefined, scope: Scope): number {
  return evaluate(expression, scope, (word) => {
    scope.spend(0, 1);
    if (word.type === 'ArithmeticCommandExpansion') return substitute(word.text, word.script, scope);
    return word.parts
      ? word.parts.flatMap((part) => expandPart(part, scope)).join('')
      : word.value.replace(/^\$\{?(\w+)\}?$/, '$1');
  });
}

export function indexOf(index: Word, scope: Scope): number {
  const text = expandText(index, scope).trim();
  const [, left, operator, right] = /^([^-+*/%]+)([-+*/%])(.+)$/.exec(text) ?? [];
  return operator
    ? applyOperator(operator, numberOf(left ?? '', scope), numberOf(right ?? '', scope))
    : numberOf(text, scope);
}

const sizes = new WeakMap<readonly string[], number>();

/** An unknown item could stand for any number of them. A loop asks on every turn, so the answer is kept. */
const sizeOf = (list: readonly string[], scope: Scope): number =>
  cached(sizes, list, () => scope.handle(list).map(known).length);

function parameter(
  { parameter: name, prefix, index, operation, text }: ParameterExpansionPart,
  scope: Scope,
): string[] {
  const list = scope.list(name);
  const whole = index?.text === '@' || index?.text === '*';
  if (prefix === '#' && whole) return [String(sizeOf(list ?? [scope.read(name)], scope))];
  const values = whole
    ? [...(list ?? [scope.read(name)])]
    : [index && list ? (list.at(indexOf(index, scope)) ?? '') : scope.read(name)];
  const [value = ''] = scope.handle(values);
  if (prefix === '#') return [String(known(value).length)];
  if (prefix === '!') return whole ? values.map((_, place) => String(place)) : [scope.read(known(value))];
  if (!operation) return index?.text === '*' ? [values.join(' ')] : values;
  if (operation.type === 'Slice') {
    const start = indexOf(operation.offset, scope);
    const length = operation.length && indexOf(operation.length, scope);
    return whole ? values.map(known).slice(start).slice(0, length) : [known(value).slice(start).slice(0, length)];
  }
  if (operation.type === 'CaseModification' && operation.operator.length === 2)
    return values.map(known).map((item) => (operation.operator === '^^' ? item.toUpperCase() : item.toLowerCase()));
  if (operation.type === 'Replace' && /^\/+$/.test(operation.operator) && /^[^*?[]+$/.test(operation.pattern.text)) {
    const [pattern, replacement] = [
      known(expandText(operation.pattern, scope)),
      expandText(operation.replacement, scope),
    ];
    return values.map((item) => {
      const [head = '', ...rest] = known(item).split(pattern);
      const tail = operation.operator === '//' || rest.length === 0 ? rest : [rest.join(pattern)];
      scope.spend(0, rest.length);
      return joinFields([[head], ...tail.map((piece) => [replacement + piece])]).join('');
    });
  }
  if (operation.type === 'Remove' && !/[*?[]/.test(operation.operand.text.replace(/^\*|\*$/, '')))
    return [trimmed(known(value), operation.operator, known(expandText(operation.operand, scope)))];
  if (operation.type !== 'Default') return [scope.guess(text)];
  const missing = !list?.length || (operation.operator.startsWith(':') && value === '');
  if (operation.operator.endsWith('+')) return [missing ? '' : expandText(operation.operand, scope)];
  if (!missing || operation.operator.endsWith('?')) return values;
  const fallback = expandText(operation.operand, scope);
  if (operation.operator.endsWith('=')) scope.set(name, [fallback]);
  return [fallback];
}

/** `#`, `##`, `%` and `%%` with a plain pattern, or one that a star leads or ends. */
function trimmed(value: string, operator: string, pattern: string): string {
  const literal = pattern.replace('*', '');
  const fromStart = operator.startsWith('#');
  if (!pattern.includes('*'))
    return fromStart
      ? value.startsWith(literal)
        ? value.slice(literal.length)
        : value
      : value.endsWith(literal)
        ? value.slice(0, value.length - literal.length)
        : value;
  const place = fromStart === (operator.length === 1) ? value.indexOf(literal) : value.lastIndexOf(literal);
  return place < 0 ? value : fromStart ? value.slice(place + literal.length) : value.slice(0, place);
}

/** One string, or one for each element of an array. */
function expandPart(part: WordPart, scope: Scope): string[] {
  try {
    switch (part.type) {
      case 'SimpleExpansion':
        return part.text === '$@' || part.text === '$*'
          ? scope.handle([...(scope.list('@') ?? [scope.guess('$@')])])
          : [scope.read(part.text.slice(1))];
      case 'ParameterExpansion':
        return scope.handle(parameter(part, scope));
      case 'CommandExpansion':
        return [substitute(part.text, part.script, scope)];
      case 'ArithmeticExpansion':
        return [String(calculate(part.expression, scope))];
      case 'DoubleQuoted':
      case 'LocaleString': {
        const groups = part.parts.map((inner) => expandPart(inner, scope));
        return groups.length === 1 ? groups.flat() : joinFields(groups);
      }
      default:
        return ['value' in part ? part.value : part.text];
    }
  } catch (error) {
    if (error instanceof Undecidable) return [unknownValue(error.expression)];
    throw error;
  }
}

/** Each group's first item joins the last of the group before. */
function joinFields(groups: readonly (readonly string[])[]): string[] {
  const joined = [''];
  for (const [first = '', ...rest] of groups) {
    const head = (joined.pop() ?? '') + first;
    if (head.length > LONGEST_VALUE) throw new TooLarge(`a value of more than ${LONGEST_VALUE} characters`);
    joined.push(head);
    for (const item of rest) joined.push(item);
  }
  return joined;
}

/** A word as one string, as in an assignment. */
export function expandText(word: Word, scope: Scope): string {
  scope.spend(word.text.length, word.parts?.length);
  return word.parts ? joinFields(word.parts.map((part) => [expandPart(part, scope).join(' ')])).join('') : word.value;
}

const SPLIT = new Set(['SimpleExpansion', 'ParameterExpansion', 'CommandExpansion']);

/** A word as the arguments that it becomes. File name patterns stay as they are written. */
export function fields(word: Word, scope: Scope): string[] {
  if (!word.parts) return scope.handle([word.value]);
  let variants = [['']];
  for (const part of word.parts) {
    const expanded = expandPart(part, scope);
    const choices =
      part.type === 'BraceExpansion'
        ? braces(part.text).map((item) => [item])
        : [SPLIT.has(part.type) ? expanded.join(' ').split(/\s+/) : expanded];
    if (variants.length * choices.length > LIMITS.loopTurns)
      throw new TooLarge(`a list of more than ${LIMITS.loopTurns} items`);
    variants = variants.flatMap((soFar) => choices.map((choice) => scope.handle(joinFields([soFar, choice]))));
  }
  // An empty array gives no argument, even in quotes.
  const quoted = word.parts.some(({ type, text }) => type.endsWith('Quoted') && !/^"\$(@|\{\w+\[@\]\})"$/.test(text));
  return variants.flat().filter((field) => quoted || field !== '');
}
