import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, type RefObject } from 'react';

export interface VirtualRows {
  /** The indexes of the rows to render. Each needs `data-index`, and `measure` as its ref. */
  readonly shown: readonly number[];
  readonly measure: (row: Element | null) => void;
  /** The room that stands for the other rows, in pixels. */
  readonly before: number;
  readonly after: number;
}

/** `rowHeight` is a first guess in pixels, and `reveal` the index of a row to bring into view. */
export function useVirtualRows(
  scroller: RefObject<HTMLElement | null>,
  count: number,
  rowHeight: number,
  reveal = -1,
): VirtualRows {
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoised on the virtualiser.
  const rows = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 12,
    useFlushSync: false,
  });
  useEffect(() => {
    const { startIndex = 0, endIndex = 0 } = rows.range ?? {};
    // What follows a row, such as a job's steps, is wanted too; a row already in view stays under the pointer.
    if (reveal >= 0) rows.scrollToIndex(reveal, { align: reveal < startIndex || reveal > endIndex ? 'start' : 'auto' });
  }, [reveal, rows]);
  const items = rows.getVirtualItems();
  return {
    shown: items.map(({ index }) => index),
    measure: rows.measureElement,
    before: items[0]?.start ?? 0,
    after: rows.getTotalSize() - (items.at(-1)?.end ?? 0),
  };
}
