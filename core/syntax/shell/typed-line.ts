import { nearestWord, quoted } from '../../base/spelling';
import type { Diagnostic } from '../../model/diagnostic';
import type { Environment } from '../../model/request';
import { errorAt } from '../command/flags';
import { isSlurmCommand, SLURM_COMMANDS, withoutPrograms, type Action } from './actions';
import { interpret } from './interpret';
import { Scope, type GivenValues } from './scope';
import { splitWords } from './words';

export { splitWords };

export interface Shell {
  readonly environment: Environment;
  /** Set, but not exported. */
  readonly locals: Environment;
}

export const LOGIN_SHELL: Shell = { environment: {}, locals: {} };

export interface TypedLine {
  readonly actions: readonly Action[];
  readonly shell: Shell;
  readonly diagnostics: readonly Diagnostic[];
}

const ANY_COMMAND = SLURM_COMMANDS.join('|');

const PROMPTS = [
  // me@login:~$ and [me@login ~]#
  /\[?[\w.-]+@[\w.-][^$#%>=\n]{0,200}[$#%>]/,
  // [login ~]$ and login [~]$
  /(?:[\w.-]+ )?\[[^\]\n]{0,200}\] ?[$#%>]/,
  // bash-5.1#, login1(12)$, login:~> and the bare signs
  /\w*sh-[\d.]+#|[\w.:~/()-]{0,200}[$%>]>?|❯/,
  // adev0: as in Slurm's own guides, where only what follows tells it from a program's message
  new RegExp(`(?!(?:${ANY_COMMAND}):)[a-z][\\w.-]*:(?=\\s+(?:${ANY_COMMAND}|exit)(?:\\s|$))`),
];

/** The name of a conda or Python environment can come first. */
const PROMPT = new RegExp(`^\\s*(?:\\([\\w.-]+\\) *)?(?:${PROMPTS.map(({ source }) => source).join('|')})\\s+`);

/** Blanks out a prompt that was pasted with the command, keeping every offset. */
export const withoutPrompt = (text: string): string => text.replace(PROMPT, (prompt) => ' '.repeat(prompt.length));

const SUDO = /^\s*sudo\s+(?:-[EHin]\s+)*(?:(?:-[EHin]*u\s*|--user[= ])\S+\s+)?(?:-[EHin-]\s+)*/;

const bareLine = (text: string): string => withoutPrompt(text).replace(SUDO, '');

export const asksForJob = (text: string): boolean => /^\s*(\w+=\S*\s+)*(salloc|sbatch)\b/.test(bareLine(text));

/** A question or an order to the controller, with no variables, does the same in any shell. */
export const isSameInAnyShell = (text: string): boolean =>
  /^\s*(squeue|sinfo|sprio|sshare|scancel|scontrol)\b[^$;&|]*$/.test(bareLine(text));

/** Unless a shell is picked on purpose, a new job is asked for at the login prompt. */
export const usesJobShell = (text: string): boolean => !asksForJob(text) && !isSameInAnyShell(text);

/** What a line of the command bar does in a shell. */
export function readTypedLine(typed: string, shell: Shell, given: GivenValues): TypedLine {
  const text = withoutPrompt(typed);
  // Most lines have nothing for a shell to do, and a large plan has many of them.
  const all = /^[\w =:,./+@%*[\]-]*$/.test(text) ? splitWords(text) : [];
  const user = all[0]?.text === 'sudo' && all[1]?.text === '-u' ? all[2]?.text : undefined;
  const plain = user === undefined ? all : all.slice(3);
  if (isSlurmCommand(plain[0]?.text ?? '')) {
    return {
      shell,
      diagnostics: [],
      actions: [
        {
          kind: 'run',
          line: 1,
          turn: 0,
          span: { start: 0, end: text.length },
          words: plain,
          environment: shell.environment,
          files: {},
          via: [],
          ...(user !== undefined && { user }),
        },
      ],
    };
  }
  const scope = Scope.of(shell.environment, given, shell.locals);
  const { actions: every, gaps, error, others } = interpret(text, scope);
  const actions = withoutPrograms(every);
  const faults = [...(error ? [error] : []), ...gaps.filter(({ placesNothing }) => !placesNothing)];
  const diagnostics = faults.map(({ span, message, expression }) =>
    errorAt(span, 'shell', expression === null ? message : `${expression} has no value here.`),
  );
  for (const { name, span } of actions.length === 0 ? others : []) {
    const meant = nearestWord(name, SLURM_COMMANDS);
    diagnostics.push(
      errorAt(
        span,
        'unknown-command',
        `${quoted(name)} is not a Slurm command. ${meant ? `Did you mean ${meant}?` : 'Try salloc, sbatch or srun.'}`,
      ),
    );
  }
  return {
    actions,
    diagnostics,
    shell: { environment: scope.variables('exported'), locals: scope.variables('local') },
  };
}
