import { LIMITS } from '../../../base/limits';
import { baseName } from '../../../base/paths';
import { nearestWord, quoted } from '../../../base/spelling';
import { DIFFERENCES } from '../../../releases/rules';
import { TOPOLOGY_KEYS } from '../../../syntax/config/keys';
import { findPair, subjectOf, type Pair, type Statement } from '../../../syntax/config/statements';
import { pluginOfLine, readTopologyConf, TOPOLOGY_LINES } from '../../../syntax/config/topology-conf';
import {
  TOPOLOGY_CONF,
  TOPOLOGY_YAML,
  type TopologyPlugin,
  type WrittenTopology,
} from '../../../syntax/config/topology-written';
import { readTopologyYaml } from '../../../syntax/config/topology-yaml';
import type { YamlNode } from '../../../syntax/config/yaml-tree';
import { fileText, statementsOf } from '../config-files';
import { fixWith, startOf, type Findings } from '../findings';
import { checkTopologyLine } from '../line-checks';
import { renameKey } from '../line-fixes';
import type { Reading } from '../reading';
import { wholeNumber } from '../value-forms';

/** The one file that Slurm takes its topologies from. */
export interface TopologyFile {
  /** Null where it reads neither. */
  readonly name: typeof TOPOLOGY_CONF | typeof TOPOLOGY_YAML | null;
  /** The cluster's default comes first, and the rest keep their order. Empty where the cluster is simply flat. */
  readonly topologies: readonly WrittenTopology[];
  /** Those of topology.conf and the files that it includes. */
  readonly statements: readonly Statement[];
  readonly yaml: YamlNode | null;
  /** Neither file is there, and the files may be only a part of a site's. */
  readonly mayBeMissing?: boolean;
}

const NO_FILE: TopologyFile = { name: null, topologies: [], statements: [], yaml: null };

const pluginIn = (pair: Pair | undefined): TopologyPlugin =>
  (['tree', 'block', 'ring', 'torus3d'] as const).find((plugin) => plugin === baseName(pair?.value ?? '')) ?? 'flat';

function fromYaml(text: string, { slurm, findings }: Reading): TopologyFile {
  if (text.length > LIMITS.yamlBytes) {
    const message = `The file is over the limit of ${LIMITS.yamlBytes / 1e6} MB.`;
    findings.error('file-too-large', startOf(TOPOLOGY_YAML), message);
    return { ...NO_FILE, name: TOPOLOGY_YAML };
  }
  const { root, topologies, problems } = readTopologyYaml(text, slurm.rules);
  for (const { severity, code, place, message } of problems) findings.add(severity, code, place, message);
  const ordered = topologies.toSorted((a, b) => Number(b.clusterDefault) - Number(a.clusterDefault));
  return { name: TOPOLOGY_YAML, topologies: ordered, statements: [], yaml: root };
}

/** A plugin knows only its own lines. */
function refuseOpening(statement: Statement, head: Pair, plugin: TopologyPlugin, { slurm, findings }: Reading): void {
  const unused = slurm.rules.readsBlockLevels ? 'blocksizes' : 'blocklevels';
  const own = (TOPOLOGY_LINES.get(plugin) ?? [])
    .filter((key) => key !== unused)
    .flatMap((key) => TOPOLOGY_KEYS.get(key)?.get(key) ?? []);
  const other = pluginOfLine(statement);
  const meant = other ? null : nearestWord(head.key, own);
  const hint = other ? ` It belongs to topology/${other}.` : meant ? ` Did you mean ${meant}?` : '';
  const message = `Under topology/${plugin} a line starts with ${own.join(' or ')}, not ${quoted(head.key)}.${hint}`;
  findings.error(
    'unknown-key',
    head,
    message,
    meant ? fixWith(`Change to ${meant}`, renameKey(head, meant)) : undefined,
  );
}

/** Keys of `scontrol show topology`. */
const SHOWN_KEYS = ['level', 'blockindex', 'ringsize'];
const LINK_SPEED = wholeNumber(0xffff_ffff);

function checkPairs({ pairs }: Statement, findings: Findings): void {
  for (const [place, pair] of pairs.entries()) {
    const { key, name, value, valueSpan } = pair;
    if (valueSpan.start === valueSpan.end) findings.error('bad-value', pair, `${key} has no value.`);
    else if (name === 'linkspeed' && !LINK_SPEED.accepts(value)) findings.badValue(pair, LINK_SPEED.takes);
    else if (place > 0 && TOPOLOGY_KEYS.has(name))
      findings.error('two-settings', pair, `${key} needs a line of its own.`);
    else if (SHOWN_KEYS.includes(name))
      findings.error('unknown-key', pair, `scontrol show topology prints ${key}, and topology.conf does not take it.`);
  }
}

function fromConf(setting: Pair, reading: Reading): TopologyFile {
  const { files, findings } = reading;
  const plugin = pluginIn(setting);
  const statements = statementsOf(files, TOPOLOGY_CONF, findings);
  for (const statement of statements) {
    const [head] = statement.pairs;
    if (head && pluginOfLine(statement) !== plugin) refuseOpening(statement, head, plugin, reading);
    else {
      checkPairs(statement, findings);
      checkTopologyLine(statement, TOPOLOGY_KEYS.get(subjectOf(statement) ?? '') ?? new Map(), reading);
    }
  }
  return { name: TOPOLOGY_CONF, topologies: [readTopologyConf(statements, plugin, setting)], statements, yaml: null };
}

function noteIgnored(file: string, reason: string, findings: Findings): void {
  findings.warn('topology-ignored', startOf(file), `Slurm ignores ${file}, ${reason}.`);
}

/** A topology.yaml counts wherever it lies beside slurm.conf. Only without one do `TopologyPlugin` and topology.conf. */
export function readTopologyFile(settings: readonly Pair[], reading: Reading): TopologyFile {
  const { files, slurm, isFolder, findings } = reading;
  const { readsTopologyYaml } = slurm.rules;
  const setting = findPair(settings, 'topologyplugin');
  const plugin = pluginIn(setting);
  const [anyYaml, conf] = [fileText(files, TOPOLOGY_YAML), fileText(files, TOPOLOGY_CONF)];
  const yaml = readsTopologyYaml ? anyYaml : undefined;
  if (yaml !== anyYaml) {
    const message = `Slurm ${slurm.release} ignores ${TOPOLOGY_YAML}. It came with ${DIFFERENCES.readsTopologyYaml.since}.`;
    findings.warn('topology-ignored', startOf(TOPOLOGY_YAML), message);
  }
  const unread = yaml !== undefined || plugin === 'flat' ? statementsOf(files, TOPOLOGY_CONF) : [];
  if (yaml !== undefined) {
    if (unread.length > 0) noteIgnored(TOPOLOGY_CONF, `because there is a ${TOPOLOGY_YAML}`, findings);
    const file = fromYaml(yaml, reading);
    const [first] = file.topologies;
    if (setting && first && first.plugin !== plugin) {
      const message = `Slurm ignores TopologyPlugin, because there is a ${TOPOLOGY_YAML}. Its default is topology/${first.plugin}.`;
      findings.warn('topology-ignored', setting, message);
    }
    return file;
  }
  const none = { ...NO_FILE, mayBeMissing: !isFolder && conf === undefined };
  if (!setting || plugin === 'flat') {
    const wanted = unread.map(pluginOfLine).find(Boolean);
    if (wanted) noteIgnored(TOPOLOGY_CONF, `because slurm.conf lacks TopologyPlugin=topology/${wanted}`, findings);
    return none;
  }
  if (plugin !== 'torus3d' && conf !== undefined) return fromConf(setting, reading);
  const either = readsTopologyYaml ? `${TOPOLOGY_CONF} or ${TOPOLOGY_YAML}` : TOPOLOGY_CONF;
  const needed = plugin === 'torus3d' ? TOPOLOGY_YAML : either;
  if (none.mayBeMissing) {
    const message = `No ${needed} is among the files, so nodes are chosen as on a flat network. Import it too.`;
    findings.add('not-modelled', 'topology-missing', setting, message);
  } else findings.error('file-missing', setting, `topology/${plugin} needs ${needed} beside slurm.conf.`);
  return none;
}
