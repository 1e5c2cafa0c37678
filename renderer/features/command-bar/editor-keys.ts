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
import { service } from '../../state/service';
import { typedLine } from '../../state/shells';
import { getApp, setApp } from '../../state/store';
import { clearDraft, enterDraft, takePasted } from '../../state/typing';

export const setText = (text: string): void => setApp(({ draft }) => ({ draft: { ...draft, text } }));

/** A line that cannot be read stays in the bar, underlined. One that Slurm would refuse is entered, to show the refusal. */
export function submit(): true {
  const { draft, preview } = getApp();
  const unreadable =
    preview?.text === draft.text &&
    preview.work.length === 0 &&
    preview.diagnostics.some(({ severity }) => severity === 'error');
  if (draft.text.trim() !== '' && !unreadable) enterDraft();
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
    const lines = plan.commands.flatMap((command) =>
      command.kind === 'run' ? [typedLine(getApp(), command).text] : [],
    );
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

/** With nothing typed, the key is left to the plan. */
const whileTyping =
  (run: Command): Command =>
  (view) => {
    if (view.state.doc.length === 0) return false;
    run(view);
    return true;
  };

export const barExtensions: Extension = [
  history(),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ 'aria-multiline': 'false' }),
  EditorView.clipboardInputFilter.of((text) => text.replace(/\\\r?\n\s*/g, ' ').replace(/[\r\n]+$/, '')),
  EditorView.domEventHandlers({ paste: ({ clipboardData }) => takePasted(clipboardData?.getData('text/plain') ?? '') }),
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
        run: ({ state }) => {
          if (state.doc.length === 0 && getApp().draft.editing === null) return false;
          clearDraft();
          return true;
        },
      },
      { key: 'Mod-z', run: whileTyping(undo) },
      { key: 'Mod-Shift-z', run: whileTyping(redo) },
    ]),
  ),
];
