import type { TestBinaryExpression, TestExpression } from 'unbash';
import { baseName } from '../../base/paths';
import { applyOperator, Sums } from './arithmetic';
import { setArray } from './arrays';
import { expandPattern, expandText } from './expand';
import { FAILURE, guessed, negated, statusOf, SUCCESS, type Frame, type Status } from './frame';
import { subjectOf } from './parameters';
import { textAt } from './paths';
import { literalPattern, literalRegex, matchesPattern, Regex } from './patterns';
import { replaceUnknowns, showUnknowns, Undecidable, unknownsIn, unknownValue } from './scope';

const COMPARISONS = new Map([
  ['-eq', '=='],
  ['-ne', '!='],
  ['-lt', '<'],
  ['-le', '<='],
  ['-gt', '>'],
  ['-ge', '>='],
]);

const ALWAYS_SET = /^\$(HOME|USER|LOGNAME|PATH|SHELL|HOSTNAME|RANDOM|BASH\w*|SLURM_\w+|\w*SCRATCH\w*|CONDA_PREFIX|0)$/;

/** Whether an expression is a variable or an argument that most likely has no value at all. */
export const isLikelyUnset = (expression: string): boolean =>
  /^\$(\w+|@)$/.test(expression) && !ALWAYS_SET.test(expression);

/** A text with each unknown part as it most likely is. */
export const likelyText = (text: string): string =>
  replaceUnknowns(text, (expression) => {
    if (/^\$([?#]|SECONDS)$/.test(expression)) return '0';
    return isLikelyUnset(expression) ? '' : '1';
  });

/** The result of a test on some values, or a guess at it where they are not all known. */
function tested(values: readonly string[], frame: Frame, holds: (...values: string[]) => boolean): Status {
  const [unknown] = values.flatMap(unknownsIn);
  try {
    if (unknown !== undefined) return guessed(holds(...values.map(likelyText)), unknown);
    frame.reading.tests++;
    return statusOf(holds(...values));
  } catch (error) {
    if (!(error instanceof Undecidable)) throw error;
    return guessed(false, unknown ?? error.expression);
  }
}

/** What an earlier run would have left. A job is taken to be on its first. */
const LEFT_BY_A_RUN =
  /restart|resume|ckpt|checkpoint|chk|cpt|done|lock|stop|finish|complete|success|^core|out|result|log/i;

function testFile(operator: string, path: string, frame: Frame): Status {
  const text = textAt(path, frame);
  if (path === '' || operator === '-t') return FAILURE;
  if (text !== undefined && /^-[efrwxs]$/.test(operator)) return statusOf(operator !== '-s' || text !== '');
  return guessed(!LEFT_BY_A_RUN.test(baseName(showUnknowns(path))));
}

function testUnary(operator: string, operand: string, frame: Frame): Status {
  if (operator === '-v') {
    const [, name = '', key] = /^([^[]*)(?:\[(.*)\])?/s.exec(operand) ?? [];
    const { isSet, values } = subjectOf(name, key, frame.scope);
    return isSet ? SUCCESS : tested(values, frame, () => false);
  }
  if (operator !== '-z' && operator !== '-n') return testFile(operator, operand, frame);
  const sure = replaceUnknowns(operand, () => '');
  return tested([sure || operand], frame, (text) => (text === '') === (operator === '-z'));
}

function testBinary(left: string, operator: string, right: string, frame: Frame): Status {
  const comparison = COMPARISONS.get(operator);
  const isNumber = (text: string): boolean => /^\s*[-+]?\d{1,19}\s*$/.test(text);
  if (comparison)
    return tested(
      [left, right],
      frame,
      (a, b) => isNumber(a) && isNumber(b) && applyOperator(comparison, BigInt(a), BigInt(b)) === 1n,
    );
  if (/^(==?|!=)$/.test(operator))
    return tested(left === right ? [] : [left, right], frame, (a, b) => (a === b) === (operator !== '!='));
  if (operator === '<' || operator === '>')
    return tested([left, right], frame, (a, b) => (operator === '<' ? a < b : a > b));
  return /^-(nt|ot|ef)$/.test(operator) ? guessed(false) : FAILURE;
}

/** `left && right` or `left || right`. A guess on the left may not matter, if the right is known. */
export function combined(left: Status, operator: string, right: () => Status): Status {
  const settles = ({ code }: Status): boolean => (code === 0) === (operator === '||');
  if (left.basis !== 'guess') return settles(left) ? left : right();
  const other = right();
  if (other.basis === 'known') return settles(other) ? other : left;
  return settles(left) ? left : { ...left, code: other.code };
}

/** The arguments of `test` or `[`. */
export function testWords(words: readonly string[], frame: Frame): Status {
  frame.scope.spend(0, words.length);
  const [first = '', second, third] = words;
  const isBracketed = first === '(' && words.indexOf(')') === words.length - 1;
  if (isBracketed) return testWords(words.slice(1, -1), frame);
  let depth = 0;
  const outer = words.map((word) => {
    depth += Number(word === '(') - Number(word === ')');
    return depth === 0 ? word : '';
  });
  const joint = words.length > 3 ? ['-o', '-a'].find((word) => outer.indexOf(word) > 0) : undefined;
  if (joint) {
    const place = outer.indexOf(joint);
    const left = testWords(words.slice(0, place), frame);
    return combined(left, joint === '-o' ? '||' : '&&', () => testWords(words.slice(place + 1), frame));
  }
  if (first === '!' && words.length > 1 && !/^(==?|!=)$/.test(second ?? ''))
    return negated(testWords(words.slice(1), frame));
  if (second === undefined) return testUnary('-n', first, frame);
  if (third === undefined) return /^-[a-zA-Z]$/.test(first) ? testUnary(first, second, frame) : FAILURE;
  return words.length === 3 ? testBinary(first, second, third, frame) : FAILURE;
}

function testMatch(subject: string, pattern: string, frame: Frame): Status {
  const { scope } = frame;
  const status = tested([subject, pattern], frame, (text, source) => {
    const match = new Regex(source, 'extended', '', scope).on(text).exec(text);
    setArray(
      'BASH_REMATCH',
      Array.from(match ?? [], (group: string | undefined) => group ?? ''),
      scope,
    );
    return match !== null;
  });
  if (status.basis === 'guess') setArray('BASH_REMATCH', [unknownValue(status.restsOn || '$BASH_REMATCH')], scope);
  return status;
}

function testInBrackets({ left, operator, right }: TestBinaryExpression, frame: Frame): Status {
  const { scope } = frame;
  const subject = expandText(left, frame);
  const comparison = COMPARISONS.get(operator);
  if (operator === '=~') return testMatch(subject, expandPattern(right, frame, literalRegex), frame);
  if (comparison) {
    const sums = new Sums(scope);
    const holds = (a: string, b: string): boolean => applyOperator(comparison, sums.ofText(a), sums.ofText(b)) === 1n;
    return tested([subject, expandText(right, frame)], frame, holds);
  }
  if (!/^(==?|!=)$/.test(operator)) return testBinary(subject, operator, expandText(right, frame), frame);
  const holds = (text: string, pattern: string): boolean =>
    matchesPattern(text, pattern, scope) === (operator !== '!=');
  const pattern = expandPattern(right, frame);
  return tested(pattern === literalPattern(subject) ? ['', ''] : [subject, pattern], frame, holds);
}

export function testExpression(expression: TestExpression, frame: Frame): Status {
  switch (expression.type) {
    case 'TestUnary':
      return testUnary(expression.operator, expandText(expression.operand, frame), frame);
    case 'TestBinary':
      return testInBrackets(expression, frame);
    case 'TestLogical':
      return expression.operands.reduce(
        (soFar, operand) => combined(soFar, expression.operator, () => testExpression(operand, frame)),
        statusOf(expression.operator === '&&'),
      );
    case 'TestNot': {
      const status = testExpression(expression.operand, frame);
      return expression.negations.length % 2 === 0 ? status : negated(status);
    }
    case 'TestGroup':
      return testExpression(expression.expression, frame);
  }
}
