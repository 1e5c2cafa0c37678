import type { ArithmeticExpression } from 'unbash';
import { unknownsIn, type Scope } from './scope';

/** Thrown past an expression whose value cannot be told; `expression` is what the user could give a value for. */
export class Undecidable extends Error {
  constructor(readonly expression: string) {
    super(expression);
  }
}

export function known(text: string): string {
  const [unknown] = unknownsIn(text);
  if (unknown !== undefined) throw new Undecidable(unknown);
  return text;
}

const BINARY = new Map<string, (a: number, b: number) => number | boolean>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => Math.trunc(a / b)],
  ['%', (a, b) => a % b],
  ['**', (a, b) => a ** b],
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
  ['==', (a, b) => a === b],
  ['!=', (a, b) => a !== b],
  ['<<', (a, b) => a * 2 ** b],
  ['>>', (a, b) => Math.floor(a / 2 ** b)],
  ['&', (a, b) => a & b],
  ['|', (a, b) => a | b],
  ['^', (a, b) => a ^ b],
  ['&&', (a, b) => a !== 0 && b !== 0],
  ['||', (a, b) => a !== 0 || b !== 0],
  [',', (_, b) => b],
]);

export function applyOperator(operator: string, left: number, right: number): number {
  const result = Number(BINARY.get(operator)?.(left, right));
  if (!Number.isSafeInteger(result)) throw new Undecidable(`${left} ${operator} ${right}`);
  return result;
}

type Expand = (
  word: Extract<ArithmeticExpression, { type: 'ArithmeticWord' | 'ArithmeticCommandExpansion' }>,
) => string;

export function numberOf(text: string, scope: Scope): number {
  const word = known(text).trim();
  const value = /^[a-z_]\w*$/i.test(word) ? known(scope.read(word)).trim() : word;
  const number = /^0\d+$/.test(value) ? parseInt(value, 8) : Number(value.replace(/^10#/, ''));
  if (!Number.isSafeInteger(number)) throw new Undecidable(word);
  return number;
}

export function evaluate(expression: ArithmeticExpression | undefined, scope: Scope, expand: Expand): number {
  const value = (inner: ArithmeticExpression): number => evaluate(inner, scope, expand);
  const store = (target: ArithmeticExpression, number: number): number => {
    if (target.type === 'ArithmeticWord') scope.set(target.value, [String(number)]);
    return number;
  };
  // A counter that was never set starts from zero.
  const counter = (target: ArithmeticExpression): number =>
    target.type === 'ArithmeticWord' && !scope.list(target.value) ? 0 : value(target);
  if (!expression) return 0;
  switch (expression.type) {
    case 'ArithmeticGroup':
      return value(expression.expression);
    case 'ArithmeticTernary':
      return value(value(expression.test) ? expression.consequent : expression.alternate);
    case 'ArithmeticUnary': {
      const { operator, operand, prefix } = expression;
      if (operator.length === 1)
        return operator === '-'
          ? -value(operand)
          : operator === '!'
            ? Number(!value(operand))
            : operator === '~'
              ? ~value(operand)
              : value(operand);
      const before = counter(operand);
      const after = store(operand, before + (operator === '++' ? 1 : -1));
      return prefix ? after : before;
    }
    case 'ArithmeticBinary': {
      const { operator, left, right } = expression;
      if (BINARY.has(operator)) return applyOperator(operator, value(left), value(right));
      return store(
        left,
        operator === '=' ? value(right) : applyOperator(operator.slice(0, -1), counter(left), value(right)),
      );
    }
    default:
      return numberOf(expand(expression), scope);
  }
}
