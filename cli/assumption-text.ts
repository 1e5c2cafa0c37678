import { maxBy, type ListedAssumption } from '../core/app';
import { paint, wrap } from './output';

const MOST_FLAG_WIDTH = 30;

/** Each assumption beside the flag that changes it; nothing where there are none. */
export function assumptionLines(assumptions: readonly ListedAssumption[]): string[] {
  if (assumptions.length === 0) return [];
  const leads = assumptions.map(({ flag, label }) => (flag ?? label).length);
  const width = maxBy(leads, (length) => (length > MOST_FLAG_WIDTH ? 0 : length));
  const rows = assumptions.flatMap(({ flag, label, text }) => {
    const [lead, tone] = flag === null ? ([label, 'dim'] as const) : ([flag, 'cyan'] as const);
    const [first = '', ...rest] = wrap(text, width + 4);
    const hanging = (line: string): string => ' '.repeat(width + 4) + line;
    if (lead.length > width) return [`  ${paint(tone, lead)}`, ...[first, ...rest].map(hanging)];
    return [`  ${paint(tone, lead.padEnd(width))}  ${first}`, ...rest.map(hanging)];
  });
  return [
    `${paint('bold', 'Assumed')}  ${paint('dim', '--cluster FOLDER plays it on your own slurm.conf')}`,
    ...rows,
    '',
  ];
}
