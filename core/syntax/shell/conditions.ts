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

/** Shell patterns with stars and question marks, matched without backtracking. */
export function matchesPattern(text: string, pattern: string): boolean {
  let reached = new Set([0]);
  for (const symbol of pattern) {
    const next = new Set<number>();
    const first = Math.min(...reached);
    if (symbol === '*') for (let place = first; place <= text.length; place++) next.add(place);
    else
      for (const place of reached)
        if (place < text.length && (symbol === '?' || symbol === text[place])) next.add(place + 1);
    reached = next;
  }
  return reached.has(text.length);
}

/** The arguments of `test` or `[`. */
export function testWords(words: readonly string[], scope: Scope): boolean {
  const [first = '', second, third] = words;
  if (first === '!' && words.length > 1) return !testWords(words.slice(1), scope);
  if (second === undefined) return known(first) !== '';
  if (third === undefined && (first === '-z' || first === '-n')) return (known(second) === '') === (first === '-z');
  const comparison = COMPARISONS.get(second);
  if (words.length === 3 && comparison)
    return applyOperator(comparison, numberOf(first, scope), numberOf(third ?? '', scope)) === 1;
  if (words.length === 3 && /^(==?|!=)$/.test(second))
    return matchesPattern(known(first), known(third ?? '')) === (second !== '!=');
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
      );
    case 'TestLogical':
      return expression.operator === '&&' ? expression.operands.every(holds) : expression.operands.some(holds);
    case 'TestNot':
      return holds(expression.operand) === (expression.negations.length % 2 === 0);
    case 'TestGroup':
      return holds(expression.expression);
  }
}
