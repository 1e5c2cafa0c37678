import type { Topology } from '../../model/topology';
import type { Pair, Place, Statement } from './statements';
import type { YamlMap, YamlNode } from './yaml-tree';

export const TOPOLOGY_CONF = 'topology.conf';
export const TOPOLOGY_YAML = 'topology.yaml';

/** In Slurm's order: where the first is there, the second is ignored. */
export const TOPOLOGY_FILES: readonly string[] = [TOPOLOGY_YAML, TOPOLOGY_CONF];

export type TopologyPlugin = Topology['plugin'];

/** What each plugin's topology is made of. */
export const UNIT_WORDS: Readonly<Record<TopologyPlugin, string>> = {
  tree: 'switch',
  block: 'block',
  ring: 'ring',
  torus3d: 'torus',
  flat: 'node',
};

/** A switch, a block, a ring or a torus, in either format. */
export interface WrittenUnit {
  readonly name: Pair;
  readonly nodes: Pair | undefined;
  /** `Switches=`, or `children:`. */
  readonly children?: Pair | undefined;
  readonly linkSpeed?: Pair | undefined;
  readonly torus?: WrittenTorus;
  /** Its line of topology.conf, or its mapping in topology.yaml. */
  readonly source: Statement | YamlMap;
}

/** x, y and z. One that is left out is 0. */
export type Dims = readonly number[];

export interface WrittenTorus {
  readonly dims: Dims;
  readonly regions: readonly { place: Place; anchor: Dims; dims: Dims; nodes: Pair | undefined }[];
  readonly placements: readonly { place: Place; dims: Dims; seed: Dims; spacing: Dims }[];
}

export interface WrittenSize extends Place {
  /** NaN where it is no number. */
  readonly nodes: number;
  readonly text: string;
}

/** An entry of topology.yaml, or all of topology.conf, as it is written. Nothing in it has been checked against nodes. */
export interface WrittenTopology {
  readonly name: string;
  readonly plugin: TopologyPlugin;
  /** Its `topology:` entry, or `TopologyPlugin`. */
  readonly place: Place;
  readonly clusterDefault: boolean;
  readonly units: readonly WrittenUnit[];
  /** `BlockSizes` or `block_sizes`. Null leaves them to Slurm. */
  readonly sizes: readonly WrittenSize[] | null;
  /** Only in topology.conf: `BlockSizes`, and `BlockLevels`, which came before it. */
  readonly sizesPair?: Pair | undefined;
  readonly levels?: Pair | undefined;
  readonly ranksByName?: boolean;
  /** Only in topology.yaml: its mapping, and the value of its `tree:`, `block:` or the like. */
  readonly yaml?: { readonly entry: YamlMap; readonly body: YamlNode };
}
