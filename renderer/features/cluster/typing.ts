/** Whether a key or a paste belongs to a field, a menu or a dialog, and not to the drawing. */
export const isTyping = ({ target }: Event): boolean =>
  target instanceof Element &&
  target.closest('input:not([type=checkbox]), textarea, select, .cm-editor, [role=dialog], [role=menu]') !== null;
