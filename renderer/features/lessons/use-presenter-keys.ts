import { useEffect } from 'react';
import { getApp, setApp } from '../../state/store';

interface Moves {
  readonly next: () => void;
  readonly previous: () => void;
  readonly answer: (choice: number) => void;
}

const isWithin = (target: EventTarget | null, selector: string): boolean =>
  target instanceof Element && target.closest(selector) !== null;

/** Whether a key is the slides', and not that of whatever has the focus. */
function turnsSlides({ key, target }: KeyboardEvent, presenting: boolean): boolean {
  const isPageKey = key === 'PageDown' || key === 'PageUp';
  // The focus stays in the command bar after a command is entered. One line has no pages, and an empty one no cursor.
  if (isWithin(target, '.command-line')) {
    const { text, editing } = getApp().draft;
    return isPageKey || (presenting && text === '' && editing === null);
  }
  if (!presenting) return isPageKey && (target === document.body || isWithin(target, '.lesson-bar'));
  return !isWithin(target, 'input, textarea, [contenteditable="true"], [role="menu"]');
}

/** The page keys that a clicker sends and, while presenting, the arrow keys. They come before the map's and the timeline's own. */
export function usePresenterKeys(presenting: boolean, { next, previous, answer }: Moves): void {
  useEffect(() => {
    if (presenting && document.activeElement instanceof HTMLElement) document.activeElement.blur();
  }, [presenting]);

  useEffect(() => {
    const leave = (): void => setApp({ presenting: false });
    const moves = new Map(
      Object.entries({ ArrowRight: next, PageDown: next, ArrowLeft: previous, PageUp: previous, Escape: leave }),
    );
    function onKey(event: KeyboardEvent): void {
      const { key, ctrlKey, metaKey, altKey } = event;
      const move = /^[1-9]$/.test(key) ? () => answer(Number(key) - 1) : moves.get(key);
      if (!move || ctrlKey || metaKey || altKey || document.querySelector('[role="dialog"]')) return;
      if (!turnsSlides(event, presenting)) return;
      event.preventDefault();
      event.stopPropagation();
      move();
    }
    window.addEventListener('keydown', onKey, true);
    return () => window.removeEventListener('keydown', onKey, true);
  }, [presenting, next, previous, answer]);
}
