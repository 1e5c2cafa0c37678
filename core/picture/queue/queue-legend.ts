import { widthOf } from './labels';
import { isBent, type TimeFit } from './time-scale';

/** Each look is named only while the picture has it. */
const LOOKS = [
  { look: 'running', text: 'running, up to its limit', shownWith: ['running', 'grace'] },
  { look: 'reserved', text: 'planned', shownWith: ['reserved', 'starting'] },
  { look: 'expected', text: 'expected, nothing reserved', shownWith: ['expected'] },
  { look: 'grace', text: 'grace time', shownWith: ['grace'] },
  { look: 'suspended', text: 'suspended', shownWith: ['suspended'] },
  { look: 'reservation', text: 'reservation', shownWith: ['reservation'] },
] as const;

export interface LegendEntry {
  /** Null for words alone. */
  readonly look: (typeof LOOKS)[number]['look'] | null;
  readonly text: string;
  readonly x: number;
  readonly row: number;
}

export const [LEGEND_ROW, LEGEND_SAMPLE] = [19, 22];

const GAP = 12;

export function legendOf(shown: ReadonlySet<string>, fit: TimeFit, width: number): LegendEntry[] {
  const entries = [
    ...LOOKS.filter(({ shownWith }) => shownWith.some((kind) => shown.has(kind))),
    ...(isBent(fit) ? [{ look: null, text: '(later hours are drawn shorter)' }] : []),
  ];
  let [x, row] = [0, 0];
  return entries.map(({ look, text }) => {
    const length = (look ? LEGEND_SAMPLE + 5 : 0) + widthOf(text, 11);
    if (x > 0 && x + length > width) [x, row] = [0, row + 1];
    const entry = { look, text, x, row };
    x += length + GAP;
    return entry;
  });
}
