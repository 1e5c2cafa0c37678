import type { NodeState } from '../../model/cluster';

export interface ClusterView {
  readonly nodeTypes: readonly NodeTypeView[];
  /** Everything else refers to a node by its place in this list. */
  readonly nodes: readonly NodeView[];
  readonly partitions: readonly { readonly name: string; readonly hostlist: string; readonly isDefault: boolean }[];
  readonly tracksMemory: boolean;
}

export interface NodeView {
  readonly name: string;
  /** Into `nodeTypes`. */
  readonly type: number;
  readonly state: NodeState;
}

export interface NodeTypeView {
  /** As Slurm sees them. */
  readonly sockets: number;
  readonly physicalSockets: number;
  readonly coresPerSocket: number;
  readonly threadsPerCore: number;
  readonly memory: number;
  readonly reservedMemory: number;
  readonly reservedCores: readonly number[];
  /** By core × threads per core + thread. */
  readonly osCpus: readonly number[];
  readonly numaOfCore: readonly number[];
  readonly l3OfCore: readonly number[];
  readonly gres: readonly NodeGresView[];
}

export interface NodeGresView {
  readonly name: string;
  readonly count: number;
  /** MPS or shards: `devices` are then the node's GPUs, and their `count` the shares on each. */
  readonly shared: boolean;
  /** Empty for a count-only GRES. */
  readonly devices: readonly DeviceView[];
}

export interface DeviceView {
  readonly index: number;
  readonly type: string | null;
  readonly file: string;
  readonly count: number;
  /** The socket that gres.conf ties it to; null where it names none or several. */
  readonly socket: number | null;
  /** The socket that it really sits on; null where unknown. */
  readonly hardwareSocket: number | null;
}
