import type { ReactElement } from 'react';
import { colourOf } from '../../../core/app';

/** The plan itself is neutral, and its variants take the palette. */
export const variantColour = (column: number): string => (column === 0 ? 'var(--muted)' : colourOf(column - 1).fill);

export function VariantName({ column, name }: { column: number; name: string }): ReactElement {
  return (
    <span className="variant-name" title={name}>
      <i style={{ background: variantColour(column) }} aria-hidden />
      <span className="clip">{name}</span>
    </span>
  );
}

/** A table's column for each variant. */
export function VariantHeadings({ names }: { names: readonly string[] }): ReactElement[] {
  return names.map((name, column) => (
    <th key={column} scope="col">
      <VariantName column={column} name={name} />
    </th>
  ));
}
