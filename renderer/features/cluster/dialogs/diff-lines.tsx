import type { ReactElement } from 'react';

/** A unified diff, for a `pre` of the class `cluster-export`. */
export function DiffLines({ text }: { text: string }): ReactElement[] {
  return text.split(/(?<=\n)/).map((line, place) => (
    <span key={place} data-change={/^(---|\+\+\+|@@) /.test(line) ? 'head' : line[0]}>
      {line}
    </span>
  ));
}
