import {
  acceptCompletion,
  autocompletion,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
  type CompletionSource,
} from '@codemirror/autocomplete';
import { history, redo, undo } from '@codemirror/commands';
import { Prec, type Extension } from '@codemirror/state';
import { EditorView, keymap, type Command } from '@codemirror/view';
import { cleanText } from '../../../core';
import { addScript, enter } from '../../state/commands';
import { ASKS_FOR_JOB, currentShell } from '../../state/derived';
import { service } from '../../state/service';
import { getApp, setApp } from '../../state/store';

export const setText = (text: string): void => setApp(({ draft }) => ({ draft: { ...draft, text } }));

export const clearDraft = (): void =>
  setApp(({ draft }) => ({ draft: { text: '', editing: null, shell: draft.shell }, preview: null }));

function enterLine(text: string): boolean {
  const state = getApp();
  const { editing } = state.draft;
  const shell = currentShell({ ...state, draft: { ...state.draft, text } });
  const id = enter(editing === null ? { kind: 'add', text, in: shell } : { kind: 'edit', id: editing, text });
  if (id === null) return false;
  clearDraft();
  // As in a terminal, a new job's shell is the one that is typed in next.
  if (editing === null && ASKS_FOR_JOB.test(text)) setApp({ draft: { text: '', editing: null } });
  return true;
}

/** A line that cannot be read stays in the bar, underlined. One that Slurm would refuse is entered, to show the refusal. */
export function submit(): true {
  const { draft, preview } = getApp();
  const unreadable =
    preview?.text === draft.text &&
    preview.work.length === 0 &&
    preview.diagnostics.some(({ severity }) => severity === 'error');
  if (draft.text.trim() !== '' && !unreadable) enterLine(draft.text.trim());
  return true;
}

const completions: CompletionSource = async ({ state, pos, explicit }) => {
  const before = state.sliceDoc(0, pos);
  if (!explicit && !/[\w=-]$/.test(before)) return null;
  const { from, options } = await service.complete({ cluster: getApp().plan.cluster, before });
  const matching = options.filter(({ label }) => label.startsWith(before.slice(from)) && label !== before.slice(from));
  return { from, options: matching, filter: false };
};

let recalled = 0;

/** As a shell's history. */
const recall =
  (step: number): Command =>
  (view) => {
    const { plan, draft } = getApp();
    const lines = plan.commands.flatMap((command) => (command.kind === 'run' ? [command.text] : []));
    if (draft.text === '') recalled = 0;
    else if (lines.at(-recalled) !== draft.text || recalled === 0) return false;
    recalled = Math.max(0, Math.min(lines.length, recalled + step));
    const insert = recalled === 0 ? '' : (lines.at(-recalled) ?? '');
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, selection: { anchor: insert.length } });
    return true;
  };

const completeNow: Command = (view) => {
  if (completionStatus(view.state) !== 'active') return false;
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
};

/** Several pasted lines are a batch script, or else commands to enter in turn. */
function takeLines(pasted: string): boolean {
  const text = cleanText(pasted, 'keep-lines');
  const lines = text
    .replace(/\\\n\s*/g, ' ')
    .split('\n')
    .filter((line) => line.trim() !== '');
  if (lines.length < 2) return false;
  const isScript = /^\s*#(!|SBATCH)/m.test(text) || lines.some((line) => /^\s*(for|while|if|wait)\b/.test(line));
  if (isScript) addScript('job.sh', /^\s*#!/.test(text) ? text.trimStart() : `#!/bin/bash\n${text}`);
  else {
    let shell = currentShell(getApp());
    for (const line of lines.map((one) => one.trim()).filter((one) => !one.startsWith('#'))) {
      const opensShell = ASKS_FOR_JOB.test(line);
      const id = enter({ kind: 'add', text: line, in: opensShell ? undefined : shell });
      if (opensShell) shell = id ?? undefined;
    }
  }
  return true;
}

export const barExtensions: Extension = [
  history(),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ 'aria-multiline': 'false' }),
  EditorView.clipboardInputFilter.of((text) => text.replace(/\\\r?\n\s*/g, ' ').replace(/[\r\n]+$/, '')),
  EditorView.domEventHandlers({ paste: ({ clipboardData }) => takeLines(clipboardData?.getData('text/plain') ?? '') }),
  autocompletion({
    override: [completions],
    selectOnOpen: false,
    aboveCursor: true,
    icons: false,
    interactionDelay: 0,
    activateOnTypingDelay: 30,
  }),
  Prec.high(
    keymap.of([
      { key: 'Enter', run: submit, shift: submit },
      { key: 'Tab', run: completeNow },
      { key: 'ArrowUp', run: recall(1) },
      { key: 'ArrowDown', run: recall(-1) },
      {
        key: 'Escape',
        run: ({ state }) => (state.doc.length > 0 || getApp().draft.editing !== null) && (clearDraft(), true),
      },
      // With nothing typed, undo is the plan's.
      { key: 'Mod-z', run: (view) => view.state.doc.length > 0 && (undo(view), true) },
      { key: 'Mod-Shift-z', run: (view) => view.state.doc.length > 0 && (redo(view), true) },
    ]),
  ),
];
