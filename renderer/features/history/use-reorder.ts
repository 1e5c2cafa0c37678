import { useState, type ComponentProps, type DragEvent } from 'react';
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
  function sideOf({ currentTarget, clientY }: DragEvent): Side {
    const { top, height } = currentTarget.getBoundingClientRect();
    return clientY < top + height / 2 && !isPart ? 'above' : 'below';
  }
  return {
    dropSide,
    dragProps: {
      draggable: !isPart,
      onDragStart: ({ dataTransfer }) => dataTransfer.setData(DRAGGED, id),
      onDragOver(drag) {
        if (!drag.dataTransfer.types.includes(DRAGGED)) return;
        drag.preventDefault();
        setDropSide(sideOf(drag));
      },
      onDragLeave: () => setDropSide(null),
      onDrop(drag) {
        const dragged = drag.dataTransfer.getData(DRAGGED);
        const from = getApp().plan.commands.findIndex((other) => other.id === dragged);
        // A quick drop can come before the last move has been drawn.
        const to = index + (sideOf(drag) === 'below' ? 1 : 0);
        setDropSide(null);
        if (from >= 0 && dragged !== id)
          changeCommands({ kind: 'move', id: dragged, position: to > from ? to - 1 : to });
      },
    },
  };
}
