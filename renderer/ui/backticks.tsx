import type { ReactNode } from 'react';

/** Text with `backticks` round what is typed. */
export const Backticks = ({ text }: { text: string }): ReactNode[] =>
  text.split('`').map((part, place) => (place % 2 === 0 ? part : <code key={place}>{part}</code>));
