import type { MouseEventHandler, ReactElement, ReactNode } from 'react';
import { useSize } from '../../../ui/use-size';

/** Below the least scale the labels could not be read, so the paper scrolls instead. */
const [LEAST_SCALE, MOST_SCALE] = [0.7, 1.8];

/** Scales a drawing to the room that there is. */
export function Paper({ onClick, children }: { onClick: MouseEventHandler; children: ReactNode }): ReactElement {
  const [room, measureRoom] = useSize();
  const [drawing, measureDrawing] = useSize();
  const fit = drawing.width > 0 ? Math.min(room.width / drawing.width, room.height / drawing.height) : 1;
  // In steps, so that most small edits leave the drawing as it is.
  const scale = Math.max(LEAST_SCALE, Math.min(MOST_SCALE, Math.floor(fit * 20) / 20));
  return (
    <div ref={measureRoom} className="cluster-paper" data-sheet onClick={onClick}>
      <div style={{ width: drawing.width * scale, height: drawing.height * scale }} data-measured={drawing.width > 0}>
        <div ref={measureDrawing} style={{ transform: `scale(${scale})` }}>
          {children}
        </div>
      </div>
    </div>
  );
}
