import type { ReactNode } from 'react';

/** Text with `backticks` round what is typed. A line would otherwise break at the hyphens of a flag. */
export const Backticks = ({ text }: { text: string }): ReactNode[] =>
  text.split('`').map((part, place) =>
    place % 2 === 0 ? (
      part
    ) : (
      <code key={place} className="unbroken">
        {part}
      </code>
    ),
  );
