import { cleanText, plainText } from '../saved-text';
import { SLURM_COMMANDS } from './actions';
import { withoutPrompt } from './typed-line';

/** A line that was typed in a terminal. */
export interface PastedLine {
  readonly text: string;
  /** The file that it submits, where `cat` showed that. */
  readonly script?: string;
  /** The number that Slurm gave its job there. */
  readonly job?: string;
}

export type Pasted =
  | { readonly kind: 'script'; readonly script: string }
  /** `others` are programs that ask nothing of Slurm. */
  | {
      readonly kind: 'lines';
      readonly lines: readonly PastedLine[];
      readonly others: readonly string[];
      readonly prompted: boolean;
    };

interface Typed {
  readonly text: string;
  readonly output: string[];
}

const RUNS_SLURM = new RegExp(
  `(?:^|[;&|({]|\\b(?:do|then|else|time)\\s)\\s*(?:\\w+=\\S*\\s+)*(?:${SLURM_COMMANDS.join('|')})(?:\\s|$)`,
);
const SHELL_WORK = /^(?:(?:export|unset|wait|sleep|exit|logout)(?:\s|$)|\w+=\S*$)/;
const JOB_NUMBER = /(?:job allocation|Submitted batch job|srun: job(?:id)?) (\d+)/;

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** How many more loops and branches a line opens than it closes. */
const opened = (text: string): number =>
  count(text, /(?:^|[;&]|\b(?:do|then|else)\s)\s*(?:for|while|until|if)\s/g) -
  count(text, /(?:^|[;&])\s*(?:done|fi)\b/g);

/** What a line needs at its end for the next one to follow it on the same line. */
function continued(text: string): string {
  if (text.endsWith('\\')) return `${text.slice(0, -1).trimEnd()} `;
  return /(?:[;&]|\b(?:do|then|else))$/.test(text) ? `${text} ` : `${text}; `;
}

const hasPrompt = (line: string): boolean => withoutPrompt(`${line} `) !== `${line} `;

/** Each command on one line, with what it printed. Where there are prompts, a line without one was printed. */
function typedIn(lines: readonly string[], prompted: boolean): Typed[] {
  const typed: Typed[] = [];
  let [start, depth] = ['', 0];
  for (const line of lines) {
    const text = withoutPrompt(`${line} `).trim();
    const isTyped = start !== '' || (prompted ? hasPrompt(line) : !/^(s\w+: |Submitted batch job)/.test(text));
    if (!isTyped || /^(#|```|$)/.test(text)) {
      if (!hasPrompt(line)) typed.at(-1)?.output.push(line);
      continue;
    }
    depth = Math.max(0, depth + opened(text));
    if (depth > 0 || text.endsWith('\\')) start += continued(text);
    else {
      typed.push({ text: start + text, output: [] });
      start = '';
    }
  }
  return start === '' ? typed : [...typed, { text: start.trim(), output: [] }];
}

function pastedLine({ text, output }: Typed, files: ReadonlyMap<string, string>): PastedLine {
  const name = /^sbatch\b/.test(text)
    ? text.split(/\s+/).find((word) => files.has(word.replace(/^\.\//, '')))
    : undefined;
  return { text, script: files.get(name?.replace(/^\.\//, '') ?? ''), job: JOB_NUMBER.exec(output.join('\n'))?.[1] };
}

function asScript(pasted: string): Pasted {
  const text = cleanText(pasted, 'keep-lines');
  return { kind: 'script', script: /^\s*#!/.test(text) ? text.trimStart() : `#!/bin/bash\n${text}` };
}

/** Several lines from the clipboard: a batch script, or what was typed in a terminal. Null for one line, or neither. */
export function readPasted(pasted: string): Pasted | null {
  const text = plainText(pasted);
  const lines = text.split('\n');
  if (text.replace(/\\\n/g, '').trim().split('\n').length < 2) return null;
  const prompted =
    !/^\s*#!/.test(text) && lines.some((line) => hasPrompt(line) && RUNS_SLURM.test(withoutPrompt(line)));
  if (!prompted) {
    const submits = /^\s*(salloc|sbatch)(\s|$)/m.test(text);
    if (/^\s*#(!|SBATCH)/m.test(text) || (!submits && /^\s*(for|while|if|wait)\b/m.test(text))) return asScript(pasted);
  }
  const typed = typedIn(lines, prompted);
  const files = new Map(
    typed.flatMap(({ text: line, output }) => {
      const [, name] = /^cat\s+(?:\.\/)?(\S+)$/.exec(line) ?? [];
      return name === undefined ? [] : [[name, `${output.join('\n').trim()}\n`] as const];
    }),
  );
  if (!typed.some((line) => RUNS_SLURM.test(line.text))) return null;
  const isPlayed = (line: Typed): boolean => RUNS_SLURM.test(line.text) || SHELL_WORK.test(line.text);
  const others = typed.filter((line) => !isPlayed(line)).map((line) => line.text.replace(/\s.*/, ''));
  return {
    kind: 'lines',
    lines: typed.filter(isPlayed).map((line) => pastedLine(line, files)),
    others: others.filter((program) => program !== 'cat'),
    prompted,
  };
}
