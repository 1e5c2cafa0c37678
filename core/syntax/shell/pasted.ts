import { defined } from '../../base/data';
import { plainText } from '../saved-text';
import { SLURM_COMMANDS, type ScriptFiles } from './actions';
import { unwrapScript } from './pasted-script';
import { hasDirectives } from './script-file';
import { withoutPrompt } from './typed-line';

/** A line that was typed in a terminal. */
export interface PastedLine {
  readonly text: string;
  /** The file that it submits, where `cat` showed that. */
  readonly script?: string;
  /** The other files that `cat` showed. */
  readonly files?: ScriptFiles;
  /** The number that Slurm gave its job there. */
  readonly job?: string;
}

export type Pasted =
  | { readonly kind: 'script'; readonly script: string; readonly name?: string; readonly files?: ScriptFiles }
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
  `(?:^|[;&|({]|\\b(?:do|then|else|time|sudo(?:\\s+-u\\s*\\S+)?)\\s)\\s*(?:\\w+=\\S*\\s+)*(?:${SLURM_COMMANDS.join('|')})(?:\\s|$)`,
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

const SHOWS_FILE = /^(?:cat|more|less)\s+(?:\.\/)?([^\s<>|-][^\s<>|]*)\s*$/;

const filesShown = (typed: readonly Typed[]): Map<string, string> =>
  new Map(
    typed.flatMap(({ text, output }) => {
      const [, name] = SHOWS_FILE.exec(text) ?? [];
      return name === undefined ? [] : [[name, `${output.join('\n').trim()}\n`] as const];
    }),
  );

function filesBeside(name: string, files: ReadonlyMap<string, string>): ScriptFiles | undefined {
  return files.size > 1 ? Object.fromEntries([...files].filter(([other]) => other !== name)) : undefined;
}

function pastedLine({ text, output }: Typed, files: ReadonlyMap<string, string>): PastedLine {
  const words = /^sbatch\b/.test(text) ? text.split(/\s+/).map((word) => word.replace(/^\.\//, '')) : [];
  const name = words.find((word) => files.has(word));
  const job = JOB_NUMBER.exec(output.join('\n'))?.[1];
  return name === undefined ? { text, job } : { text, job, script: files.get(name), files: filesBeside(name, files) };
}

/** A few lines out of a script get a `#!`. A whole one stays as it is, so that what sbatch would refuse is said. */
function asScript(unwrapped: string, name: string | undefined): Pasted {
  const text = unwrapped.replace(/\u00A0/g, ' ').replace(/\r(?!\n)/g, '\n');
  const isWhole = /^\s*#!/.test(text) || hasDirectives(text);
  return defined({ kind: 'script', name, script: isWhole ? text.trimStart() : `#!/bin/bash\n${plainText(text)}` });
}

/** Text in which no Slurm command was typed at a prompt; null where it is no script. */
function readScript(pasted: string, lines: readonly string[]): Pasted | null {
  const shown = /^\s*#!/.test(pasted) ? new Map<string, string>() : filesShown(typedIn(lines, true));
  const [name, script] = [...shown].find(([, text]) => hasDirectives(text)) ?? [];
  if (name !== undefined && script !== undefined && shown.size > 1)
    return { kind: 'script', name, script, files: filesBeside(name, shown) };
  const text = unwrapScript(pasted);
  const submits = /^\s*(sudo\s+(-u\s*\S+\s+)?)?(salloc|sbatch)(\s|$)/m.test(text);
  const isScript = /^\s*#(!|SBATCH|PBS)/m.test(text) || (!submits && /^\s*(for|while|if|wait)\b/m.test(text));
  return isScript ? asScript(text, name) : null;
}

/** Several lines from the clipboard: a batch script, or what was typed in a terminal. Null for one line, or neither. */
export function readPasted(pasted: string): Pasted | null {
  const text = plainText(pasted);
  const lines = text.split('\n');
  if (text.replace(/\\\n/g, '').trim().split('\n').length < 2) return null;
  // The marks of a quoted mail look like prompts.
  const opensAsScript = /^[\s>]*#(!|SBATCH|PBS)/.test(text) || /^> ?#SBATCH/m.test(text);
  const prompted = !opensAsScript && lines.some((line) => hasPrompt(line) && RUNS_SLURM.test(withoutPrompt(line)));
  const typed = typedIn(lines, prompted);
  const files = filesShown(typed);
  // A guide shows a script, and then how to submit it.
  const isGuide = prompted && files.size === 0 && hasDirectives(unwrapScript(text)) && /^\s*(```|~~~)/m.test(text);
  const script = prompted && !isGuide ? null : readScript(pasted, lines);
  if (script) return script;
  if (!typed.some((line) => RUNS_SLURM.test(line.text))) return null;
  const isPlayed = (line: Typed): boolean => RUNS_SLURM.test(line.text) || SHELL_WORK.test(line.text);
  const others = typed.filter((line) => !isPlayed(line) && !SHOWS_FILE.test(line.text));
  return {
    kind: 'lines',
    lines: typed.filter(isPlayed).map((line) => pastedLine(line, files)),
    others: others.map((line) => line.text.replace(/\s.*/, '')),
    prompted,
  };
}
