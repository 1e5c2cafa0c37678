import { formatHostlist } from '../base/hostlist';
import type { Files } from '../plan/plan';
import type { Slurm } from '../releases/rules';
import { settingsOf, statementsOf } from '../site/load/config-files';
import { Findings } from '../site/load/findings';
import { nameNodes } from '../site/load/nodes';
import { readHostlist } from '../site/load/records';
import { NodeFinder } from '../site/load/topology/members';
import { readTopologyFile, type TopologyFile } from '../site/load/topology/topology-file';
import type { Pair } from '../syntax/config/statements';
import { writeLine } from '../syntax/config/text-edits';
import {
  TOPOLOGY_CONF,
  TOPOLOGY_YAML,
  type Dims,
  type TopologyPlugin,
  type WrittenTopology,
  type WrittenTorus,
  type WrittenUnit,
} from '../syntax/config/topology-written';
import { YAML_UNITS } from '../syntax/config/topology-yaml';
import { WITHHELD } from './options';
import type { NameKind, Pseudonyms } from './pseudonyms';

const UNIT_KINDS = { tree: 'switch', block: 'block', ring: 'ring', torus3d: 'torus' } as const;
const LINE_KEYS: Partial<Record<TopologyPlugin, string>> = { tree: 'SwitchName', block: 'BlockName', ring: 'RingName' };

const scalar = (text: string): string => (/^\w[\w.,[\]-]*$/.test(text) ? text : JSON.stringify(text));
const axes = ([x, y, z]: Dims): string => `{x: ${x}, y: ${y}, z: ${z}}`;
const entry = (key: string, value: string | null): string[] => (value === null ? [] : [`${key}: ${scalar(value)}`]);
const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const item = ([first, ...rest]: readonly string[]): string[] => [`- ${first}`, ...indented(rest)];
const listed = (key: string, items: readonly (readonly string[])[]): string[] =>
  items.length > 0 ? [`${key}:`, ...indented(items.flatMap(item))] : [`${key}: []`];

class TopologySharer {
  private readonly finder: NodeFinder;
  private readonly written: TopologyFile;
  private readonly unheard = new Findings();

  constructor(
    files: Files,
    slurm: Slurm,
    private readonly names: Pseudonyms,
  ) {
    const statements = statementsOf(files, 'slurm.conf');
    this.finder = new NodeFinder(nameNodes(statements, this.unheard));
    this.written = readTopologyFile(settingsOf(statements), { files, slurm, isFolder: false, findings: this.unheard });
  }

  /** A node goes by its NodeName, since host names stay behind. Other names mean nothing, but hold a place in a torus. */
  private nodes(pair: Pair | undefined, keepsPlaces = false): string | null {
    if (!pair) return null;
    const nodes = this.finder
      .namesIn(pair, this.unheard)
      .flatMap((name) => this.finder.nameOf(name) ?? (keepsPlaces ? this.names.of('absent', name) : []));
    return formatHostlist(nodes);
  }

  private children({ children }: WrittenUnit): string | null {
    if (!children) return null;
    return formatHostlist(readHostlist(children, this.unheard).map((name) => this.names.of('switch', name)));
  }

  private conf({ plugin, units, sizes, levels }: WrittenTopology, kind: NameKind): string {
    const lines = units.map((unit) =>
      writeLine({
        [LINE_KEYS[plugin] ?? '']: this.names.of(kind, unit.name.value),
        Nodes: this.nodes(unit.nodes),
        Switches: this.children(unit),
        LinkSpeed: /^\d+$/.exec(unit.linkSpeed?.value ?? '')?.[0] ?? null,
      }),
    );
    if (levels) lines.push(writeLine({ BlockLevels: levels.value.replace(/[^\d,-]/g, '') }));
    return lines.join('') + (sizes ? writeLine({ BlockSizes: sizes.map(({ nodes }) => nodes).join(',') }) : '');
  }

  private torus({ dims, regions, placements }: WrittenTorus): string[] {
    const parts = regions.map((own) => [
      `anchor: ${axes(own.anchor)}`,
      `dims: ${axes(own.dims)}`,
      ...entry('nodes', this.nodes(own.nodes, true)),
    ]);
    const shapes = placements.map((own) => [
      `dims: ${axes(own.dims)}`,
      `anchor_seed: ${axes(own.seed)}`,
      `anchor_spacing: ${axes(own.spacing)}`,
    ]);
    return [`dims: ${axes(dims)}`, ...listed('regions', parts), ...listed('placements', shapes)];
  }

  private body({ plugin, units, sizes, ranksByName }: WrittenTopology): string[] {
    if (plugin === 'flat') return [`flat: ${ranksByName ? '{alpha_step_rank: true}' : 'true'}`];
    const [listKey, nameKey] = YAML_UNITS[plugin];
    const items = units.map((unit) => [
      ...entry(nameKey, this.names.of(UNIT_KINDS[plugin], unit.name.value)),
      ...entry('children', this.children(unit)),
      ...entry('nodes', this.nodes(unit.nodes, plugin === 'torus3d')),
      ...(unit.torus ? this.torus(unit.torus) : []),
    ]);
    const sizesLine = sizes ? [`block_sizes: [${sizes.map(({ nodes }) => nodes).join(', ')}]`] : [];
    return [`${plugin}:`, ...indented([...sizesLine, ...listed(listKey, items)])];
  }

  /** Only the file that Slurm reads. */
  files(): Files {
    const { name, topologies } = this.written;
    const [first] = topologies;
    const missing = this.unheard.partial ? `Include ${WITHHELD}.conf\n` : '';
    if (name === TOPOLOGY_CONF && first && first.plugin !== 'flat')
      return { [name]: this.conf(first, UNIT_KINDS[first.plugin]) + missing };
    const lines = topologies.flatMap((topology) =>
      item([
        ...entry('topology', this.names.of('topology', topology.name)),
        `cluster_default: ${topology.clusterDefault}`,
        ...this.body(topology),
      ]),
    );
    return name === TOPOLOGY_YAML ? { [name]: lines.map((line) => `${line}\n`).join('') } : {};
  }
}

/** Writes a site's topologies anew, in the format that they have, with a stand-in for each name. */
export const shareTopologies = (files: Files, slurm: Slurm, names: Pseudonyms): Files =>
  new TopologySharer(files, slurm, names).files();
