import type { KeyboardEvent } from 'react';

/** A zoom, and a pan in pixels. */
export type Nudge = readonly [factor: number, right?: number, down?: number];

const PAN = 120;

const KEYS: Readonly<Record<string, Nudge | 'fit'>> = {
  '+': [1.5],
  '=': [1.5],
  '-': [1 / 1.5],
  ArrowLeft: [1, -PAN],
  ArrowRight: [1, PAN],
  ArrowUp: [1, 0, -PAN],
  ArrowDown: [1, 0, PAN],
  0: 'fit',
};

/** What a key does to the map or the queue. */
export const moveFor = ({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): Nudge | 'fit' | undefined =>
  ctrlKey || metaKey || altKey ? undefined : KEYS[key];
