import { asksForJob, baseName, LIMITS, readPasted, unique, type CommandId, type PastedLine } from '../../core/app';
import { addScript, enter } from './commands';
import { inOneStep } from './document';
import { notify } from './notices';
import { currentShell, shellFields } from './shells';
import { EMPTY_DRAFT, getApp, setApp } from './store';

/** A shell that was picked for new lines lasts; an edited line's does not. */
export const clearDraft = (): void =>
  setApp(({ draft }) => ({ draft: draft.editing === null ? { ...draft, text: '' } : EMPTY_DRAFT, preview: null }));

/** Adds the line in the command bar to the plan, or puts it in the place of the one that is being edited. */
export function enterDraft(): void {
  const state = getApp();
  const { editing } = state.draft;
  const line = { text: state.draft.text.trim(), ...shellFields(state) };
  // The bar has the job numbers of today, which are tied afresh.
  if (
    enter(editing === null ? { kind: 'add', ...line } : { kind: 'edit', id: editing, ...line, jobs: undefined }) ===
    null
  )
    return;
  clearDraft();
  // As in a terminal, a new job's shell is the one that is typed in next.
  if (editing === null && asksForJob(line.text)) setApp({ draft: EMPTY_DRAFT, selected: null });
}

/** In a real terminal sbatch gives no shell, and `exit` leaves that of the last salloc or `srun --pty`. */
function enterLines(lines: readonly PastedLine[], fromTerminal: boolean): void {
  const state = { ...getApp(), draft: { ...getApp().draft, editing: null, text: '' } };
  const outer = currentShell(state);
  const entered = outer === undefined ? [] : [{ id: outer, isJob: true }];
  const numbers = new Map<string, CommandId>();
  let shell = shellFields(state);
  for (const { text, script, files, job } of lines) {
    if (/^(exit|logout)\b/.test(text)) {
      const left = entered.pop();
      if (left) enter({ kind: 'end', target: left.id });
      if (left?.id === shell.in) shell = { in: entered.findLast(({ isJob }) => isJob)?.id };
      continue;
    }
    const isJob = asksForJob(text);
    const named = [...numbers].filter(([number]) => text.includes(number));
    const jobs = named.length > 0 ? Object.fromEntries(named) : undefined;
    const id = enter({ kind: 'add', text, script, files, jobs, ...(isJob ? { follows: true } : shell) });
    if (id === null) return;
    if (job !== undefined) numbers.set(job, id);
    const opensShell = isJob
      ? !/--no-shell/.test(text) && (!fromTerminal || /\bsalloc\b/.test(text))
      : /--pty\b/.test(text);
    if (opensShell) entered.push({ id, isJob });
    if (isJob) shell = opensShell ? { follows: true } : { in: entered.findLast((open) => open.isJob)?.id };
  }
}

/** Several pasted lines are a batch script, or else commands to enter in turn. False where they are neither. */
export function takePasted(text: string): boolean {
  const pasted = readPasted(text);
  if (pasted?.kind === 'script') addScript(baseName(pasted.name ?? 'job.sh'), pasted.script, pasted.files);
  else if (pasted && pasted.lines.length > LIMITS.pastedCommands)
    notify(`At most ${LIMITS.pastedCommands} commands can be pasted at once.`, 'error');
  else if (pasted) {
    inOneStep(() => enterLines(pasted.lines, pasted.prompted));
    if (pasted.others.length > 0)
      notify(`Left out, as not Slurm commands: ${unique(pasted.others).slice(0, 8).join(', ')}.`);
  }
  return pasted !== null;
}
