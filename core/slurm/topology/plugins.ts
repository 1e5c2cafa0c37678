import { flat } from './flat/flat';
import type { Topology } from './topology';

/** The topology that chooses a job's nodes. `topology/flat` is the only one that is modelled. */
export const topology: Topology = flat;
