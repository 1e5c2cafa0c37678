import { useState, type ComponentProps } from 'react';
import { changeCommands } from '../../state/document';
import { getApp } from '../../state/store';
import type { Row } from './rows';

const DRAGGED = 'application/x-stepscope-command';

type Side = 'above' | 'below';

/** Lets a row be dragged, and other rows be dropped beside it. */
export function useReorder({ command: { id }, index, isPart }: Row): {
  dropSide: Side | null;
  dragProps: ComponentProps<'div'>;
} {
  const [dropSide, setDropSide] = useState<Side | null>(null);
  return {
    dropSide,
    dragProps: {
      draggable: !isPart,
      onDragStart: ({ dataTransfer }) => dataTransfer.setData(DRAGGED, id),
      onDragOver(drag) {
        if (!drag.dataTransfer.types.includes(DRAGGED)) return;
        drag.preventDefault();
        const { top, height } = drag.currentTarget.getBoundingClientRect();
        setDropSide(drag.clientY < top + height / 2 && !isPart ? 'above' : 'below');
      },
      onDragLeave: () => setDropSide(null),
      onDrop({ dataTransfer }) {
        const dragged = dataTransfer.getData(DRAGGED);
        const from = getApp().plan.commands.findIndex((other) => other.id === dragged);
        const to = index + (dropSide === 'below' ? 1 : 0);
        setDropSide(null);
        if (from >= 0 && dragged !== id)
          changeCommands({ kind: 'move', id: dragged, position: to > from ? to - 1 : to });
      },
    },
  };
}
