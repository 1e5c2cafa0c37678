import { autocompletion, type CompletionSource } from '@codemirror/autocomplete';
import type { Extension } from '@codemirror/state';
import { hoverTooltip } from '@codemirror/view';
import { keyHistoryAt, keysAfter } from '../../../../core/app';
import { getApp } from '../../../state/store';

const keysOf =
  (file: string): CompletionSource =>
  ({ state, pos }) => {
    const before = state.sliceDoc(state.doc.lineAt(pos).from, pos);
    const typed = /(?<=^|\s)\w*$/.exec(before)?.[0];
    if (typed === undefined) return null;
    const text = before.slice(0, before.length - typed.length);
    const keys = keysAfter({ file, text, release: getApp().plan.cluster.release });
    return {
      from: pos - typed.length,
      options: keys.map((label) => ({ label, apply: `${label}=` })),
      validFor: /^\w*$/,
    };
  };

const historyTip = (file: string): Extension =>
  hoverTooltip(({ state }, pos) => {
    const { from, text } = state.doc.lineAt(pos);
    const textContent = keyHistoryAt({ file, text }, pos - from);
    if (textContent === null) return null;
    const dom = Object.assign(document.createElement('div'), { className: 'cm-diagnostic', textContent });
    return { pos, above: true, create: () => ({ dom }) };
  });

/** Ctrl+Space lists the keys of the plan's release. The list never opens by itself, so that Enter always ends a line. */
export const keyHelp = (file: string): Extension => [
  autocompletion({ override: [keysOf(file)], activateOnTyping: false, icons: false }),
  historyTip(file),
];
