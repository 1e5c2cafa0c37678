import { useRef, type ComponentProps, type ReactElement, type ReactNode } from 'react';
import { useVirtualRows } from './use-virtual-rows';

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
  reveal,
  children,
  style,
  ...rest
}: VirtualListProps<Item>): ReactElement {
  const scroller = useRef<HTMLDivElement>(null);
  const { shown, measure, before, after } = useVirtualRows(scroller, items.length, rowHeight, reveal);
  return (
    <div ref={scroller} role="list" tabIndex={0} style={{ overflowY: 'auto', ...style }} {...rest}>
      <div role="presentation" style={{ paddingTop: before, paddingBottom: after }}>
        {shown.map((index) => (
          <div key={index} role="listitem" data-index={index} ref={measure}>
            {children(items[index] as Item, index)}
          </div>
        ))}
      </div>
    </div>
  );
}
