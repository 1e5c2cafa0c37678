import type { TestExpression } from 'unbash';
import { applyOperator, known, numberOf, Undecidable } from './arithmetic';
import { expandText } from './expand';
import type { Scope } from './scope';

const COMPARISONS = new Map([
  ['-eq', '=='],
  ['-ne', '!='],
  ['-lt', '<'],
  ['-le', '<='],
  ['-gt', '>'],
  ['-ge', '>='],
]);

function fits(symbol: string, character: string): boolean {
  if (symbol.length < 3) return symbol === '?' || symbol === character;
  const negated = /^\[[!^]/.test(symbol);
  const ranges = [...symbol.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/g)];
  return negated !== ranges.some(([, first = '', last = first]) => first <= character && character <= last);
}

/** Shell patterns, matched without backtracking. */
export function matchesPattern(text: string, pattern: string, scope: Scope): boolean {
  let reached = new Set([0]);
  for (const symbol of pattern.match(/\[[^\]]{1,99}\]|./gs) ?? []) {
    const next = new Set<number>();
    const [first = Infinity] = reached;
    if (symbol === '*') for (let place = first; place <= text.length; place++) next.add(place);
    else for (const place of reached) if (place < text.length && fits(symbol, text.charAt(place))) next.add(place + 1);
    scope.spend(0, reached.size + next.size);
    reached = next;
  }
  return reached.has(text.length);
}

/** The arguments of `test` or `[`. */
export function testWords(words: readonly string[], scope: Scope, compare: typeof matchesPattern = Object.is): boolean {
  scope.spend(0, words.length);
  const [first = '', second, third] = words;
  const joint = words.length > 3 ? ['-o', '-a'].find((word) => words.indexOf(word) > 0) : undefined;
  if (joint) {
    const place = words.indexOf(joint);
    const left = testWords(words.slice(0, place), scope);
    return left === (joint === '-o') ? left : testWords(words.slice(place + 1), scope);
  }
  if (first === '!' && words.length > 1) return !testWords(words.slice(1), scope);
  if (second === undefined) return known(first) !== '';
  if (third === undefined && (first === '-z' || first === '-n')) return (known(second) === '') === (first === '-z');
  const comparison = COMPARISONS.get(second);
  if (words.length === 3 && comparison)
    return applyOperator(comparison, numberOf(first, scope), numberOf(third ?? '', scope)) === 1;
  if (words.length === 3 && /^(==?|!=)$/.test(second))
    return compare(known(first), known(third ?? ''), scope) === (second !== '!=');
  throw new Undecidable(`[ ${words.join(' ')} ]`);
}

export function testExpression(expression: TestExpression, scope: Scope): boolean {
  const holds = (inner: TestExpression): boolean => testExpression(inner, scope);
  switch (expression.type) {
    case 'TestUnary':
      return testWords([expression.operator, expandText(expression.operand, scope)], scope);
    case 'TestBinary':
      return testWords(
        [expandText(expression.left, scope), expression.operator, expandText(expression.right, scope)],
        scope,
        matchesPattern,
      );
    case 'TestLogical':
      return expression.operator === '&&' ? expression.operands.every(holds) : expression.operands.some(holds);
    case 'TestNot':
      return holds(expression.operand) === (expression.negations.length % 2 === 0);
    case 'TestGroup':
      return holds(expression.expression);
  }
}
