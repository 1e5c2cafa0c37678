import { LIMITS } from '../base/limits';
import { fail, succeed, type Result } from '../base/result';
import { quoted } from '../base/spelling';
import { cleanText } from '../syntax/saved-text';

/** One line that a check's script printed. */
export interface Entry {
  readonly line: number;
  readonly kind: string;
  /** By their names in lower case. */
  readonly fields: ReadonlyMap<string, string>;
  /** The lines after it that are not ours. */
  readonly after: string[];
}

export const field = (entry: Entry | undefined, name: string): string => entry?.fields.get(name) ?? '';

/** `srun --label` puts a rank first. */
const OURS = /^\s*(?:\d+:\s+)?stepscope\s+(check|nodes|job|step|task|done)\b(.*)/i;

/** The fields without which a line was cut or garbled, and would pass for a difference from the prediction. */
const NEEDED = new Map<string, Readonly<Record<string, RegExp>>>([
  ['step', { step: /^\d+$/, state: /^(running|waiting|refused)$/i }],
  ['task', { step: /^\d+$/, rank: /^\d{1,9}$/, node: /./, cpus: /^/, gpus: /^/, visible: /^/ }],
]);

function problemOf({ line, kind, fields }: Entry): string | null {
  for (const [name, form] of Object.entries(NEEDED.get(kind) ?? {})) {
    const value = fields.get(name);
    if (value === undefined) return `Line ${line} has no ${name}=, so it was cut or wrapped. Use the file itself.`;
    if (!form.test(value)) return `Line ${line}: a check never prints ${quoted(`${name}=${value}`)}.`;
  }
  return null;
}

/**
 * A job that is killed, or a copy that fell short, can leave half a line at the end, and half a value still reads as one.
 * So a last line counts only with a line break after it, or where nothing more could follow in it.
 */
function isCut(last: Entry): boolean {
  const isOpenEnded = last.after.length === 0 && last.kind !== 'done' && last.kind !== 'step';
  return isOpenEnded || problemOf(last) !== null;
}

/** The entries of the last run in an output, of which the first is of the kind `check`. */
export function readEntries(output: string): Result<Entry[], string> {
  if (output.length > LIMITS.fileBytes) return fail(`The output can be at most ${LIMITS.fileBytes / 1e6} MB.`);
  let entries: Entry[] = [];
  for (const [place, line] of cleanText(output, 'keep-lines').split('\n').entries()) {
    const [, word, rest = ''] = OURS.exec(line) ?? [];
    const kind = word?.toLowerCase();
    const pairs = rest.split(/\s+/).flatMap((pair): [string, string][] => {
      const [, name, value = ''] = /^(\w+)=(.*)$/.exec(pair) ?? [];
      return name === undefined ? [] : [[name.toLowerCase(), value]];
    });
    // A file that was appended to holds several runs.
    if (kind === 'check') entries = [];
    if (kind) entries.push({ line: place + 1, kind, fields: new Map(pairs), after: [] });
    else entries.at(-1)?.after.push(line);
  }
  if (entries[0]?.kind !== 'check')
    return fail(
      'This is not the output of a check: it has no line that starts with "stepscope check". Look for stepscope-check-JOBID.out.',
    );
  const last = entries.at(-1);
  if (last && isCut(last)) entries.pop();
  if (entries.length === 0) return fail('The output is cut off in its first line, so nothing could be compared.');
  const problem = entries.map(problemOf).find((found) => found !== null);
  return problem === undefined ? succeed(entries) : fail(problem);
}
