import { useEffect } from 'react';
import type { CommandId } from '../../../core/app';
import { getApp } from '../../state/store';
import type { Row } from './rows';

/** Null stands for the command bar, once the list is empty. */
let wanted: CommandId | null | undefined;

/** Rows are made anew when their places change, and the keyboard's focus would be left nowhere. */
export function keepFocusOn(command: CommandId | null): void {
  wanted = command;
}

export function useRowFocus(rows: readonly Row[]): void {
  useEffect(() => {
    if (wanted === undefined || document.activeElement?.matches('input, [contenteditable]')) {
      wanted = undefined;
      return;
    }
    const target =
      wanted === null ? '.command-line [contenteditable]' : `.history-main[data-command="${CSS.escape(wanted)}"]`;
    document.querySelector<HTMLElement>(target)?.focus();
    if (getApp().played?.plan === getApp().plan) wanted = undefined;
  }, [rows]);
}
