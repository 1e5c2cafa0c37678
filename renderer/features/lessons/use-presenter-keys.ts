import { useEffect } from 'react';
import { getApp, setApp } from '../../state/store';

interface Moves {
  readonly next: () => void;
  readonly previous: () => void;
  readonly answer: (choice: number) => void;
}

/** The arrow keys, and the page keys that a clicker sends. They come before the map's and the timeline's own. */
export function usePresenterKeys(presenting: boolean, { next, previous, answer }: Moves): void {
  useEffect(() => {
    if (presenting && document.activeElement instanceof HTMLElement) document.activeElement.blur();
  }, [presenting]);

  useEffect(() => {
    if (!presenting) return undefined;
    const leave = (): void => setApp({ presenting: false });
    const moves = new Map(
      Object.entries({ ArrowRight: next, PageDown: next, ArrowLeft: previous, PageUp: previous, Escape: leave }),
    );
    function onKey(event: KeyboardEvent): void {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      const busy =
        target instanceof Element && target.closest('input, textarea, [contenteditable="true"], [role="menu"]');
      const move = /^[1-9]$/.test(key) ? () => answer(Number(key) - 1) : moves.get(key);
      if (!move || busy || ctrlKey || metaKey || altKey || getApp().dialog || getApp().choice) return;
      event.preventDefault();
      event.stopPropagation();
      move();
    }
    window.addEventListener('keydown', onKey, true);
    return () => window.removeEventListener('keydown', onKey, true);
  }, [presenting, next, previous, answer]);
}
