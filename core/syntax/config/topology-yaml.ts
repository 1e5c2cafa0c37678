import { quoted } from '../../base/spelling';
import type { ReleaseRules } from '../../releases/rules';
import {
  TOPOLOGY_YAML,
  type Dims,
  type TopologyPlugin,
  type WrittenSize,
  type WrittenTopology,
  type WrittenTorus,
  type WrittenUnit,
} from './topology-written';
import { YamlFields, type YamlProblem } from './yaml-fields';
import { entryOf, readYaml, repeatedList, type YamlMap, type YamlNode } from './yaml-tree';

export interface TopologyYaml {
  /** Null where the text is not YAML. */
  readonly root: YamlNode | null;
  /** In the order of the file. */
  readonly topologies: readonly WrittenTopology[];
  readonly problems: readonly YamlProblem[];
}

/** Under each plugin's key: the key of its list of units, then the keys of a unit, of which the first is its name. */
export const YAML_UNITS = {
  block: ['blocks', 'block', 'nodes'],
  ring: ['rings', 'ring', 'nodes'],
  torus3d: ['toruses', 'name', 'dims', 'nodes', 'regions', 'placements'],
  tree: ['switches', 'switch', 'children', 'nodes'],
} as const;

const PLUGINS: readonly TopologyPlugin[] = ['block', 'flat', 'ring', 'torus3d', 'tree'];
const AXES = ['x', 'y', 'z'];

const pluginsUnder = (rules: ReleaseRules): TopologyPlugin[] =>
  PLUGINS.filter((plugin) => rules.hasRingsAndToruses || (plugin !== 'ring' && plugin !== 'torus3d'));

const valueOf = (map: YamlMap | undefined, key: string): YamlNode | undefined => map && entryOf(map, key)?.value;

function readDims(owner: YamlMap, key: string, fields: YamlFields): Dims {
  const written = valueOf(owner, key);
  const dims = written && fields.map(written, key, AXES);
  return AXES.map((axis) => {
    const length = valueOf(dims, axis);
    return length ? fields.integer(length, axis) & 0xffff : 0;
  });
}

function readTorus(torus: YamlMap, fields: YamlFields): WrittenTorus {
  const listed = (key: string, keys: readonly string[]): YamlMap[] => fields.maps(valueOf(torus, key), key, keys);
  return {
    dims: readDims(torus, 'dims', fields),
    regions: listed('regions', ['anchor', 'dims', 'nodes']).map((place) => ({
      place,
      anchor: readDims(place, 'anchor', fields),
      dims: readDims(place, 'dims', fields),
      nodes: fields.text(place, 'nodes'),
    })),
    placements: listed('placements', ['dims', 'anchor_seed', 'anchor_spacing']).map((place) => ({
      place,
      dims: readDims(place, 'dims', fields),
      seed: readDims(place, 'anchor_seed', fields),
      spacing: readDims(place, 'anchor_spacing', fields),
    })),
  };
}

/** One number stands for a list of one, and an empty list for none given. */
function readSizes(node: YamlNode | undefined, fields: YamlFields): WrittenSize[] | null {
  const items = node?.kind === 'list' ? node.items : node ? [node] : [];
  const sizes = items.map((item) => {
    const { file, line, span } = item;
    const nodes = fields.integer(item, 'block_sizes');
    return { file, line, span, nodes, text: String(nodes) };
  });
  return sizes.length > 0 ? sizes : null;
}

type Body = Pick<WrittenTopology, 'units' | 'sizes' | 'ranksByName'>;

function readBody(plugin: TopologyPlugin, node: YamlNode, fields: YamlFields): Body {
  if (plugin === 'flat') {
    const options = node.kind === 'map' ? fields.map(node, plugin, ['alpha_step_rank']) : undefined;
    const ranksByName = fields.boolean(valueOf(options, 'alpha_step_rank'), 'alpha_step_rank');
    return { units: [], sizes: null, ranksByName };
  }
  const [listKey, ...keys] = YAML_UNITS[plugin];
  const body = fields.map(node, plugin, plugin === 'block' ? [listKey, 'block_sizes'] : [listKey]);
  const units = fields.maps(valueOf(body, listKey), listKey, keys).flatMap((source): WrittenUnit[] => {
    const name = fields.text(source, keys[0]);
    if (!entryOf(source, keys[0]) || fields.isNull(valueOf(source, keys[0])))
      fields.error('key-missing', source, `This entry of ${listKey} needs "${keys[0]}:".`);
    const nodes = fields.text(source, 'nodes');
    const children = plugin === 'tree' ? fields.text(source, 'children') : undefined;
    const torus = plugin === 'torus3d' && readTorus(source, fields);
    return name ? [{ name, nodes, children, source, ...(torus && { torus }) }] : [];
  });
  return { units, sizes: plugin === 'block' ? readSizes(valueOf(body, 'block_sizes'), fields) : null };
}

/** `flat: false` and an empty mapping choose nothing, which is how `scontrol show topoconf` writes the other types. */
function chooses(plugin: TopologyPlugin, node: YamlNode, rules: ReleaseRules, fields: YamlFields): boolean {
  if (plugin === 'flat') return (node.kind === 'map' && rules.flatTopologyHasOptions) || fields.boolean(node, plugin);
  return node.kind !== 'map' || node.entries.length > 0;
}

function readTopology(entry: YamlMap, rules: ReleaseRules, fields: YamlFields): WrittenTopology {
  const plugins = pluginsUnder(rules);
  const named = fields.text(entry, 'topology');
  const [name, place] = [named?.value ?? '', named ?? entry];
  const [chosen, rival] = plugins.flatMap((plugin) => {
    const written = entryOf(entry, plugin);
    return written && chooses(plugin, written.value, rules, fields) ? [{ plugin, ...written }] : [];
  });
  const clusterDefault = fields.boolean(valueOf(entry, 'cluster_default'), 'cluster_default');
  if (!chosen) {
    fields.error('key-missing', place, `Topology ${quoted(name)} needs one of ${plugins.join(', ')}.`);
    return { name, place, clusterDefault, plugin: 'flat', units: [], sizes: null };
  }
  const { plugin, value: body } = chosen;
  if (rival)
    fields.error('settings-clash', rival.key, `Topology ${quoted(name)} cannot be both ${plugin} and ${rival.plugin}.`);
  return { name, place, clusterDefault, plugin, ...readBody(plugin, body, fields), yaml: { entry, body } };
}

/** A list that is given twice puts Slurm out of step, and it reads the next topology over this one. */
function isLost(entry: YamlMap, fields: YamlFields): boolean {
  const [key] = entry.entries.flatMap(({ value }) => (value.kind === 'map' ? (repeatedList(value) ?? []) : []));
  if (key)
    fields.warn('repeated-key', key, `With a second ${key.value}, Slurm drops this whole topology without a word.`);
  return key !== undefined;
}

function noteUnread(text: string, { file, span }: YamlNode, fields: YamlFields): void {
  const skipped = text.slice(span.end).search(/(?<=\n)(?!---|\.\.\.) *[^\s#]/);
  if (skipped < 0 || span.start === span.end) return;
  const start = span.end + skipped;
  const place = { file, line: text.slice(0, start).split('\n').length, span: { start, end: text.length } };
  fields.warn('topology-ignored', place, 'Slurm reads one YAML document, and ignores all from here on.');
}

export function readTopologyYaml(text: string, rules: ReleaseRules): TopologyYaml {
  const fields = new YamlFields(!rules.readsYamlValuesAsText);
  const read = readYaml(TOPOLOGY_YAML, text);
  if (!read.ok) {
    fields.error('not-yaml', read.problem, read.problem.message);
    return { root: null, topologies: [], problems: fields.problems };
  }
  const root = read.value;
  noteUnread(text, root, fields);
  const isEmpty = root.kind === 'scalar' ? root.value === '' : root.kind === 'list' && root.items.length === 0;
  if (isEmpty)
    fields.error('no-topology', root, 'The file holds no topology. Slurm starts only with one, or without the file.');
  const entries = isEmpty
    ? []
    : fields.maps(root, TOPOLOGY_YAML, ['topology', 'cluster_default', ...pluginsUnder(rules)]);
  const kept = entries.filter((entry) => entry === entries.at(-1) || !isLost(entry, fields));
  return { root, topologies: kept.map((entry) => readTopology(entry, rules, fields)), problems: fields.problems };
}
