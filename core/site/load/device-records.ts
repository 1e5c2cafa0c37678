import type { GresDevice } from '../../model/gres';
import type { GresLine } from './gres-lines';

/** One device as slurm.conf and gres.conf describe it together. */
export interface ConfiguredDevice extends Pick<GresDevice, 'type' | 'cores' | 'links'> {
  /** Empty where gres.conf gives it no file. */
  readonly files: readonly string[];
  readonly line: GresLine | null;
}

/** A device as slurmd registers it. */
export interface RegisteredDevice extends ConfiguredDevice {
  readonly isDetected: boolean;
  readonly hasUuid: boolean;
}

export const asConfigured = ({ type, cores, links, files, line }: ConfiguredDevice): RegisteredDevice => ({
  type,
  cores,
  links,
  files,
  line,
  isDetected: false,
  hasUuid: false,
});
