import { at } from '../../../base/lists';
import { fail, succeed } from '../../../base/result';
import { findPair, subjectOf, type Pair } from '../../../syntax/config/statements';
import { replaceValue } from '../../../syntax/config/text-edits';
import { pluginOfLine } from '../../../syntax/config/topology-conf';
import { TOPOLOGY_CONF, TOPOLOGY_YAML, type WrittenTopology } from '../../../syntax/config/topology-written';
import { fileText, statementsOf } from '../../load/config-files';
import { nameProblem } from '../check-draft';
import { setSetting } from '../set-setting';
import { withEdits, type Edited, type Site } from '../site';
import { bodyValue, notAList } from './change-yaml';
import type { DrawnPlugin } from './layout';
import { unitText } from './text-change';
import { YamlEdits } from './yaml-edits';
import { writeYaml } from './yaml-text';

const yamlEditsOf = ({ files }: Site): YamlEdits => new YamlEdits(fileText(files, TOPOLOGY_YAML) ?? '');

/** Has Slurm read topology.conf. What that says already counts from now on, and decides where no plugin is named. */
export function startTopology({ source }: Site, wanted: DrawnPlugin | undefined): Edited {
  const found = statementsOf(source.files, TOPOLOGY_CONF).map(pluginOfLine).find(Boolean);
  const plugin = wanted ?? found ?? 'block';
  if (found && found !== plugin)
    return fail(`${TOPOLOGY_CONF} is written for topology/${found}. Use that, or empty the file first.`);
  const files = { ...source.files, [TOPOLOGY_CONF]: fileText(source.files, TOPOLOGY_CONF) ?? '' };
  return succeed({ ...source, files: setSetting(files, 'slurm.conf', 'TopologyPlugin', `topology/${plugin}`) });
}

/** Says in a new topology.yaml what topology.conf says, under the name that Slurm gives that. The old file stays. */
export function toYaml({ source, topologyFile, cluster }: Site): Edited {
  const { release, rules } = cluster.settings;
  if (!rules.readsTopologyYaml)
    return fail(`Slurm ${release} does not read ${TOPOLOGY_YAML}, and has only one topology.`);
  if (topologyFile.name === TOPOLOGY_YAML) return succeed(source);
  const { plugin = 'flat', units = [], sizes } = topologyFile.topologies[0] ?? {};
  const body = bodyValue({ plugin, units: units.map(unitText), sizes: sizes?.map(({ nodes }) => nodes) });
  const entry = { topology: 'default', cluster_default: true, [plugin]: body };
  const text = writeYaml([entry], { flow: false, quote: '', keyQuote: '', column: 0 });
  return succeed({ ...source, files: { ...source.files, [TOPOLOGY_YAML]: `---\n${text}\n` } });
}

/** Adds a flat topology at the end of topology.yaml. */
export function addFlat(site: Site, name: string): Edited {
  const root = site.topologyFile.yaml;
  if (root?.kind !== 'list') return fail(root ? notAList(root) : `There is no ${TOPOLOGY_YAML}.`);
  const entry = { topology: name, cluster_default: false, flat: true };
  return succeed(withEdits(site.source, yamlEditsOf(site).addItems(root, root.items.length - 1, [entry])));
}

/** The `Topology=` of partitions and nodes that names a topology, with what it would say under another name. */
function mentionsOf({ statements }: Site, name: string, to = ''): { pair: Pair; value: string }[] {
  return statements.flatMap((statement) => {
    const pair = findPair(statement.pairs, 'topology');
    if (!pair || !['nodename', 'partitionname'].includes(subjectOf(statement) ?? '')) return [];
    const items = pair.value.split(',').map((item) => item.split(':'));
    const value = items.map(([own, ...path]) => [own === name ? to : own, ...path].join(':')).join(',');
    return value === pair.value ? [] : [{ pair, value }];
  });
}

export function renameTopology(site: Site, { name, yaml }: WrittenTopology, to: string): Edited {
  if (to === name) return succeed(site.source);
  if (!yaml) return fail(`Only ${TOPOLOGY_YAML} gives topologies names.`);
  if (site.cluster.topologies.some((other) => other.name === to)) return fail(`There is a topology ${to} already.`);
  const problem = to === 'default' ? null : nameProblem(to);
  if (problem !== null) return fail(problem);
  const mentions = mentionsOf(site, name, to).map(({ pair, value }) => replaceValue(pair, value));
  return succeed(withEdits(site.source, [...yamlEditsOf(site).setKey(yaml.entry, 'topology', to), ...mentions]));
}

export function makeDefault(site: Site, own: WrittenTopology): Edited {
  const { topologies } = site.topologyFile;
  const wrong = own === topologies[0] ? [] : topologies.filter((some) => some.clusterDefault !== (some === own));
  const edits = wrong.flatMap((some) =>
    some.yaml ? yamlEditsOf(site).setKey(some.yaml.entry, 'cluster_default', some === own) : [],
  );
  return succeed(withEdits(site.source, edits));
}

/** topology.conf stays as it is, and Slurm no longer reads it. */
export function removeTopology(site: Site, { name, yaml }: WrittenTopology): Edited {
  const { source, topologyFile } = site;
  if (!yaml) return succeed({ ...source, files: setSetting(source.files, 'slurm.conf', 'TopologyPlugin', null) });
  const root = topologyFile.yaml;
  if (root?.kind !== 'list' || root.items.length < 2)
    return fail(`${TOPOLOGY_YAML} needs at least one topology. Add a flat one first.`);
  const pair = mentionsOf(site, name)[0]?.pair;
  if (pair) return fail(`${pair.key}= on line ${pair.line} of ${pair.file} names ${name}. Change that first.`);
  const edits = yamlEditsOf(site).dropItems(root, (place) => at(root.items, place) === yaml.entry);
  return succeed(withEdits(source, edits));
}
