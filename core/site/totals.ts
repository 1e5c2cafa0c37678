import { counted } from '../base/units';

export interface Totals {
  readonly nodes: number;
  readonly cores: number;
  readonly gpus: number;
  readonly partitions: number;
}

export const describeTotals = ({ nodes, cores, gpus, partitions }: Totals): string =>
  [counted(nodes, 'node'), counted(cores, 'core'), counted(gpus, 'GPU'), counted(partitions, 'partition')].join(', ');
