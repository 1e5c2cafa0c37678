import type { CSSProperties, ReactElement } from 'react';
import { colourOf, holdsResources, isWaiting, type WorkPhase, type WorkView } from '../../core/app';

/** Sets `--work` and `--ink` to a job's or a step's colours. */
export const workStyle = ({ order }: Pick<WorkView, 'order'>): CSSProperties =>
  ({ '--work': colourOf(order).fill, '--ink': colourOf(order).ink }) as CSSProperties;

/** As on the map: a job is outlined, a running step filled, and what waits or is suspended is dashed. */
export function Swatch({ work, phase }: { work: WorkView; phase: WorkPhase | undefined }): ReactElement {
  const look =
    phase && (isWaiting(phase) || phase.state === 'suspended')
      ? 'waiting'
      : `${work.kind === 'step' ? 'filled' : ''} ${phase && holdsResources(phase) ? '' : 'over'}`;
  return <span className={`swatch ${look}`} style={workStyle(work)} aria-hidden />;
}
