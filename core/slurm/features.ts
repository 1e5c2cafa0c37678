/** A `--constraint`: Slurm gives `&` and `|` no precedence, and reads them from left to right. */
export interface FeatureExpression {
  /** What every node of the job must satisfy. */
  readonly terms: readonly FeatureTerm[];
  /** `[a|b]`: all of the job's nodes must also satisfy the same one of these. */
  readonly alternatives: readonly FeatureExpression[];
  /** `a*2`: at least so many nodes must satisfy each of these. */
  readonly counts: readonly { readonly expression: FeatureExpression; readonly nodes: number }[];
  /** Every feature that is written. */
  readonly names: readonly string[];
}

interface FeatureTerm {
  readonly joinedBy: '&' | '|';
  readonly operand: string | FeatureExpression;
}

/** A feature, or a list in parentheses or brackets, as it stands in a list. */
interface Item {
  readonly joinedBy: FeatureTerm['joinedBy'];
  readonly text: string;
  readonly count: number | null;
}

// Nothing nests but parentheses in brackets, and a count stands on a feature or on parentheses. An operator may trail.
const NAME = String.raw`[^&|*()[\]]+`;
const COUNT = String.raw`\*\s*\+?0*([1-9]\d*)(?!\d)[^&|*()[\]]*`;
const listOf = (item: string): string => `(?:${item})(?:[&|](?:${item}))*`;
const MEMBER = String.raw`(?:${NAME}|\(${listOf(NAME)}\))(?:${COUNT})*`;
const CONSTRAINT = new RegExp(String.raw`^${listOf(String.raw`${MEMBER}|\[${listOf(MEMBER)}\]`)}[&|]?$`);
const ITEM = new RegExp(String.raw`([&|]?)(${NAME}|\([^)]*\)|\[.*?\])(?:${COUNT})*`, 'g');

const itemsOf = (list: string): Item[] =>
  [...list.matchAll(ITEM)].map(([, operator, text = '', count]) => ({
    joinedBy: operator === '|' ? '|' : '&',
    text,
    count: count === undefined ? null : Number(count),
  }));

const inside = ({ text }: Item): Item[] => itemsOf(text.slice(1, -1));
const inBrackets = ({ text }: Item): boolean => text.startsWith('[');
const isList = (item: Item): boolean => inBrackets(item) || item.text.startsWith('(');
const isCounted = ({ count }: Item): boolean => count !== null;
const namesIn = (items: readonly Item[]): string[] =>
  items.flatMap((item) => (isList(item) ? namesIn(inside(item)) : [item.text]));

function expressionOf(items: readonly Item[]): FeatureExpression {
  const terms = items.map((item) => ({
    joinedBy: item.joinedBy,
    operand: isList(item) ? expressionOf(inside(item)) : item.text,
  }));
  return { terms, alternatives: [], counts: [], names: namesIn(items) };
}

const alone = (item: Item): FeatureExpression => expressionOf([{ ...item, joinedBy: '&' }]);

/** Brackets hold either counts joined by `&`, or choices without counts joined by `|`. */
const isUniform = (members: readonly Item[]): boolean =>
  members.slice(1).every(({ joinedBy }) => members.every((member) => isCounted(member) === (joinedBy === '&')));

/**
 * Null where Slurm would refuse the text. It takes one pair of brackets at most, and outside them a count only on a
 * feature that stands alone. A comma is an `&`. See constraint-syntax/brackets, parentheses and counts.
 */
export function parseFeatures(written: string): FeatureExpression | null {
  const text = written.replaceAll(',', '&');
  if (!CONSTRAINT.test(text)) return null;
  const items = itemsOf(text);
  const names = namesIn(items);
  const brackets = items.filter(inBrackets);
  const members = brackets.flatMap(inside);
  if (brackets.length > 1 || !isUniform(members) || (items.some(isCounted) && names.length > 1)) return null;

  // Brackets round a single feature mean nothing.
  const hasChoice = namesIn(members).length > 1;
  const counts = [...items, ...members].flatMap((item) =>
    item.count === null ? [] : [{ expression: alone(item), nodes: item.count }],
  );
  if (counts.length > 0) {
    // What stands beside the counts is not heeded. In brackets, each node must serve one of them.
    const anyMember = members.map((member, place): Item => ({ ...member, joinedBy: place > 0 ? '|' : '&' }));
    return { ...expressionOf(hasChoice ? anyMember : []), counts, names };
  }
  if (!hasChoice) return expressionOf(items);
  // The choice in brackets always has to be met, even behind a `|`.
  return { ...expressionOf(items.filter((item) => !inBrackets(item))), alternatives: members.map(alone), names };
}

export function matchesFeatures({ terms }: FeatureExpression, features: readonly string[]): boolean {
  return terms.reduce((soFar, { joinedBy, operand }) => {
    const holds = typeof operand === 'string' ? features.includes(operand) : matchesFeatures(operand, features);
    return joinedBy === '&' ? soFar && holds : soFar || holds;
  }, true);
}
