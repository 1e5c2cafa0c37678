import { at } from '../../base/lists';
import { findPair, subjectOf, type Pair, type Place, type Statement } from './statements';
import type { TopologyPlugin, WrittenSize, WrittenTopology } from './topology-written';

/** The keys that may open a line under each plugin that reads topology.conf. The first names a unit. */
export const TOPOLOGY_LINES: ReadonlyMap<TopologyPlugin, readonly string[]> = new Map([
  ['tree', ['switchname']],
  ['block', ['blockname', 'blocksizes', 'blocklevels']],
  ['ring', ['ringname']],
]);

/** The plugin that would read a line. */
export const pluginOfLine = (statement: Statement): TopologyPlugin | undefined =>
  [...TOPOLOGY_LINES].find(([, keys]) => keys.includes(subjectOf(statement) ?? ''))?.[0];

/** Each is read as far as its digits go. */
const sizesIn = ({ file, line, span, value }: Pair): WrittenSize[] =>
  value
    .split(',')
    .filter(Boolean)
    .map((text) => ({ file, line, span, text, nodes: parseInt(text, 10) }));

/** What a plugin finds in the lines of topology.conf. `DEFAULT` is a name like any other here. */
export function readTopologyConf(
  statements: readonly Statement[],
  plugin: TopologyPlugin,
  place: Place,
): WrittenTopology {
  const [unitKey] = TOPOLOGY_LINES.get(plugin) ?? [];
  const units = statements
    .filter((statement) => statement.pairs.length > 0 && subjectOf(statement) === unitKey)
    .map((source) => ({
      name: at(source.pairs, 0),
      nodes: findPair(source.pairs, 'nodes'),
      children: findPair(source.pairs, 'switches'),
      linkSpeed: findPair(source.pairs, 'linkspeed'),
      source,
    }));
  const [sizes, levels] = ['blocksizes', 'blocklevels'].map(
    (key) => statements.findLast((statement) => subjectOf(statement) === key)?.pairs[0],
  );
  return {
    name: 'default',
    plugin,
    place,
    clusterDefault: false,
    units,
    sizes: sizes ? sizesIn(sizes) : null,
    sizesPair: sizes,
    levels,
  };
}
