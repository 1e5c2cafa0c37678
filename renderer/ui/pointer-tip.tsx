import type { ReactElement } from 'react';

export interface Pointed {
  /** The first is its title. */
  readonly lines: readonly string[];
  readonly left: number;
  readonly top: number;
}

export const besidePointer = (
  { clientX, clientY }: Pick<MouseEvent, 'clientX' | 'clientY'>,
  lines: string[],
): Pointed => ({
  lines,
  left: clientX + 14,
  top: clientY + 16,
});

/** Says what is under the pointer on a canvas. */
export function PointerTip({ lines, left, top }: Pointed): ReactElement {
  return (
    <div className="tip" style={{ left, top }}>
      {lines.map((line, place) => (place === 0 ? <strong key={place}>{line}</strong> : <div key={place}>{line}</div>))}
    </div>
  );
}
