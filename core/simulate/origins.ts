import { lineIdOf } from '../plan/command-text';
import type { RunCommand } from '../plan/plan';
import type { Action, Call, Invocation } from '../syntax/shell/actions';
import { showUnknowns } from '../syntax/shell/scope';
import type { Origin } from './records';

/** The one Slurm command that is all a typed line does, in the background or not. */
export function soleInvocation(actions: readonly Action[]): Invocation | undefined {
  const [first] = actions;
  const [only, another] = first?.kind === 'fork' && actions.length === 1 ? first.actions : actions;
  return only?.kind === 'run' && !another ? only : undefined;
}

/** A word with blanks in it is quoted, so that the line reads as the words that it has. */
function shown(word: string): string {
  const text = showUnknowns(word).replace(/\s+/g, ' ');
  if (!/\s/.test(word)) return text;
  return text.includes("'") ? `"${text.replace(/["\\]/g, '\\$&')}"` : `'${text}'`;
}

/** `shellProcess` runs a script, or a typed line of several commands; it is null for a line's sole command. */
export function originOf(
  { words, line, turn, span, timeout }: Call,
  command: RunCommand,
  shellProcess: { readonly id: number | null; readonly path: string } | null,
): Origin {
  const text = words.map((word) => shown(word.text)).join(' ');
  const path = shellProcess ? `${shellProcess.path}/${lineIdOf(command, line)}#${turn}` : command.id;
  return {
    command,
    path,
    line: shellProcess ? line : null,
    shellProcess: shellProcess?.id ?? null,
    text,
    turn,
    span,
    timeout,
  };
}
