/** A `--constraint`: Slurm gives `&` and `|` no precedence, and reads them from left to right. */
export interface FeatureExpression {
  readonly terms: readonly FeatureTerm[];
  /** `[a|b]`: all of the job's nodes must satisfy the same one of these. */
  readonly alternatives: readonly FeatureExpression[];
  /** `a*2`: at least so many nodes must satisfy each of these. */
  readonly counts: readonly { readonly expression: FeatureExpression; readonly nodes: number }[];
}

interface FeatureTerm {
  readonly joinedBy: '&' | '|';
  readonly operand: string | FeatureExpression;
}

const DEEPEST = 8;

function readExpression(tokens: string[], closer: string | undefined, depth: number): FeatureExpression | null {
  const terms: FeatureTerm[] = [];
  const alternatives: FeatureExpression[] = [];
  const counts: FeatureExpression['counts'][number][] = [];
  for (let joinedBy: FeatureTerm['joinedBy'] = '&'; depth < DEEPEST;) {
    const token = tokens.shift() ?? '';
    const opens = token === '(' || token === '[';
    const operand = opens
      ? readExpression(tokens, token === '(' ? ')' : ']', depth + 1)
      : /^[^&|,*()[\]]/.test(token)
        ? token
        : null;
    if (operand === null) return null;
    const alone = (inner: FeatureTerm['operand']): FeatureExpression => ({
      terms: [{ joinedBy: '&', operand: inner }],
      alternatives: [],
      counts: [],
    });
    if (typeof operand !== 'string') counts.push(...operand.counts);
    if (
      token === '[' &&
      typeof operand !== 'string' &&
      operand.counts.length === 0 &&
      operand.terms.some((term) => term.joinedBy === '|')
    ) {
      alternatives.push(...operand.terms.map((term) => alone(term.operand)));
    }
    const count = /^\*(\d+)$/.exec(tokens[0] ?? '');
    if (count) counts.push({ expression: alone(operand), nodes: Number(tokens.shift()?.slice(1)) });
    else terms.push({ joinedBy, operand });
    const next = tokens.shift();
    if (next === closer) return { terms, alternatives, counts };
    if (next !== '&' && next !== ',' && next !== '|') return null;
    joinedBy = next === '|' ? '|' : '&';
  }
  return null;
}

export const parseFeatures = (text: string): FeatureExpression | null =>
  readExpression(text.match(/\*\d*|[&|,()[\]]|[^&|,*()[\]]+/g) ?? [], undefined, 0);

export function matchesFeatures({ terms }: FeatureExpression, features: readonly string[]): boolean {
  return terms.reduce((soFar, { joinedBy, operand }) => {
    const holds = typeof operand === 'string' ? features.includes(operand) : matchesFeatures(operand, features);
    return joinedBy === '&' ? soFar && holds : soFar || holds;
  }, true);
}

export const featureNames = ({ terms, counts }: FeatureExpression): string[] => [
  ...terms.flatMap(({ operand }) => (typeof operand === 'string' ? [operand] : featureNames(operand))),
  ...counts.flatMap(({ expression }) => featureNames(expression)),
];
