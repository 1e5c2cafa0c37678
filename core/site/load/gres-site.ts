import type { NodeHardware } from '../../model/hardware';
import type { Settings } from '../../model/settings';
import type { Pair } from '../../syntax/config/statements';
import type { Findings } from './findings';
import type { GresLine } from './gres-lines';
import type { NodeShape } from './node-shape';

/** One kind of node, as slurmd meets it at start-up. */
export interface GresSite {
  readonly hostlist: string;
  readonly shape: NodeShape;
  readonly hardware: NodeHardware;
  /** The node's `Gres=` in slurm.conf. */
  readonly declaration: Pair | undefined;
  readonly lines: readonly GresLine[];
  readonly settings: Settings;
  readonly findings: Findings;
}

export function autoDetectOf({ lines }: Pick<GresSite, 'lines'>): string | null {
  const setting = lines.filter((line) => line.autoDetect !== null);
  const mode = (setting.findLast((line) => line.nodes !== null) ?? setting.at(-1))?.autoDetect ?? null;
  return mode === 'off' ? null : mode;
}
