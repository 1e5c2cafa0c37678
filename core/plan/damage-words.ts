import type * as z from 'zod';

type Issue = z.core.$ZodIssue;

const MOST_NAMED = 3;

/** What one of each list is called. */
const ITEMS: Readonly<Record<string, string>> = {
  commands: 'command',
  variants: 'variant',
  edits: 'edit',
  files: 'file',
  siteFiles: 'site file',
  lines: 'line',
  hardware: 'hardware entry',
  kinds: 'kind of job',
  choices: 'choice',
};

const TYPES: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  array: 'a list',
  object: 'a set of fields in braces',
  record: 'a set of fields in braces',
};

/** `["commands", 0, "text"]` is `"text" of command 1`. */
function placeOf(path: Issue['path']): string {
  const parts = path.flatMap((key, depth) => {
    if (typeof key !== 'number') return typeof path[depth + 1] === 'number' ? [] : [`"${String(key)}"`];
    const list = String(path[depth - 1]);
    return [Object.hasOwn(ITEMS, list) ? `${ITEMS[list]} ${key + 1}` : `item ${key + 1} of "${list}"`];
  });
  return parts.reverse().join(' of ');
}

function faultOf(issue: Issue): string {
  if (issue.code === 'custom') return `is ${issue.message}`;
  if (issue.input === undefined) return 'is missing';
  if (issue.code === 'invalid_type') return `should be ${TYPES[issue.expected] ?? issue.expected}`;
  if (issue.code === 'invalid_value')
    return `should be ${issue.values.map((value) => JSON.stringify(value)).join(' or ')}`;
  if (issue.code === 'too_big') return `is over the limit of ${issue.maximum.toLocaleString('en')}`;
  if (issue.code === 'too_small') return issue.origin === 'string' ? 'is empty' : `should be at least ${issue.minimum}`;
  if (issue.code === 'unrecognized_keys') return `has no use for "${issue.keys[0]}"`;
  return 'is not one that Stepscope knows';
}

/** What is wrong with a plan's fields, for someone who has the file open. */
export function describeDamage({ issues }: z.ZodError): string {
  const named = issues.slice(0, MOST_NAMED).map((issue) => `${placeOf(issue.path)} ${faultOf(issue)}`);
  return named.join('; ') + (issues.length > MOST_NAMED ? `; and ${issues.length - MOST_NAMED} more` : '');
}
