import type { MouseEvent } from 'react';

/** For a button that takes its own row away: the second click of a double click lands on the next row's. */
export const onFirstClick =
  (run: () => void) =>
  ({ detail }: MouseEvent): void => {
    if (detail < 2) run();
  };
