import { asksForJob, readPasted, unique, type CommandId, type PastedLine } from '../../core';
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

const MOST_PASTED = 1000;

/** In a real terminal sbatch gives no shell, and `exit` leaves salloc's. */
function enterLines(lines: readonly PastedLine[], fromTerminal: boolean): void {
  const state = { ...getApp(), draft: { ...getApp().draft, editing: null, text: '' } };
  const outer = currentShell(state);
  const sallocs: CommandId[] = outer === undefined ? [] : [outer];
  const jobs = new Map<string, CommandId>();
  let shell = shellFields(state);
  for (const { text, script, job } of lines) {
    if (/^(exit|logout)\b/.test(text)) {
      const target = sallocs.pop();
      if (target !== undefined) enter({ kind: 'end', target });
      continue;
    }
    const named = [...jobs].filter(([number]) => text.includes(number));
    const where = asksForJob(text) ? { follows: true as const } : shell;
    const id = enter({
      kind: 'add',
      text,
      script,
      ...where,
      jobs: named.length > 0 ? Object.fromEntries(named) : undefined,
    });
    if (id === null) return;
    if (job !== undefined) jobs.set(job, id);
    if (!asksForJob(text)) continue;
    const givesShell = !fromTerminal || /\bsalloc\b/.test(text);
    if (givesShell) sallocs.push(id);
    shell = givesShell ? { follows: true } : { in: sallocs.at(-1) };
  }
}

/** Several pasted lines are a batch script, or else commands to enter in turn. False where they are neither. */
export function takePasted(text: string): boolean {
  const pasted = readPasted(text);
  if (pasted?.kind === 'script') addScript('job.sh', pasted.script);
  else if (pasted && pasted.lines.length > MOST_PASTED)
    notify(`At most ${MOST_PASTED} commands can be pasted at once.`, 'error');
  else if (pasted) {
    inOneStep(() => enterLines(pasted.lines, pasted.prompted));
    if (pasted.others.length > 0)
      notify(`Left out, as not Slurm commands: ${unique(pasted.others).slice(0, 8).join(', ')}.`);
  }
  return pasted !== null;
}
