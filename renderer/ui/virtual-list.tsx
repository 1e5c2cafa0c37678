import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useRef, type ComponentProps, type ReactElement, type ReactNode } from 'react';

interface VirtualListProps<Item> extends Omit<ComponentProps<'div'>, 'children'> {
  readonly items: readonly Item[];
  /** A first guess in pixels; rows are measured. */
  readonly rowHeight: number;
  /** The index of a row to bring into view. */
  readonly reveal?: number;

  readonly children: (item: Item, index: number) => ReactNode;
}

/** Renders only the rows in view. It scrolls, so give it a height. */
export function VirtualList<Item>({
  items,
  rowHeight,
  reveal = -1,

  children,
  style,
  ...rest
}: VirtualListProps<Item>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoised on the virtualiser.
  const rows = useVirtualizer({
    count: items.length,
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
  const shown = rows.getVirtualItems();
  const padding = { paddingTop: shown[0]?.start ?? 0, paddingBottom: rows.getTotalSize() - (shown.at(-1)?.end ?? 0) };
  return (
    <div ref={scroller} role="list" tabIndex={0} style={{ overflowY: 'auto', ...style }} {...rest}>
      <div role="presentation" style={padding}>
        {shown.map(({ index, key }) => (
          <div key={key} role="listitem" data-index={index} ref={rows.measureElement}>
            {children(items[index] as Item, index)}
          </div>
        ))}
      </div>
    </div>
  );
}
