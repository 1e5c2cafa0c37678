import { compareNames, formatHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { fail, succeed } from '../../base/result';
import type { Files } from '../../plan/plan';
import { slurmOf } from '../../releases/rules';
import { writeLine } from '../../syntax/config/text-edits';
import { pluginOfLine } from '../../syntax/config/topology-conf';
import { isTopologyReport, readTopologyReport, REPORT_HEADING } from '../../syntax/config/topology-report';
import { TOPOLOGY_CONF, TOPOLOGY_YAML } from '../../syntax/config/topology-written';
import { setSetting, settingText } from '../edit/set-setting';
import { fileText, settingsOf, statementsOf } from '../load/config-files';
import { Findings } from '../load/findings';
import { loadCluster } from '../load/load-cluster';
import { nameNodes } from '../load/nodes';
import { readHostlist } from '../load/records';
import { NodeFinder } from '../load/topology/members';
import { readTopologyFile, type TopologyFile } from '../load/topology/topology-file';
import type { SortedFile } from './sort-files';
import { takeConfigFile } from './take-config';
import { NO_FILES, USUAL_SETTINGS, type Change, type Site, type Taken } from './taken';

const HEADING = '# A stand-in, drawn from a topology\n';

/** A file is taken in as the current release reads it, since the site's release may not be known yet. */
const topologyIn = (files: Files, findings = new Findings()): TopologyFile =>
  readTopologyFile(settingsOf(statementsOf(files, 'slurm.conf')), {
    files,
    slurm: slurmOf(),
    isFolder: false,
    findings,
  });

/** The file that Slurm reads, with those that it includes. */
function filesOf({ name, statements }: TopologyFile, files: Files): Files {
  const names = new Set([name, ...statements.map(({ file }) => file)]);
  return Object.fromEntries(Object.entries(files).filter(([own]) => names.has(own)));
}

function nodesNamedIn({ topologies }: TopologyFile): string[] {
  const unheard = new Findings();
  const lists = topologies.flatMap(({ units }) => units.flatMap((unit) => [unit, ...(unit.torus?.regions ?? [])]));
  return [...new Set(lists.flatMap(({ nodes }) => (nodes ? readHostlist(nodes, unheard) : [])))];
}

function definesAny(files: Files, names: readonly string[]): boolean {
  const finder = new NodeFinder(nameNodes(statementsOf(files, 'slurm.conf'), new Findings()));
  return names.some((name) => finder.nameOf(name) !== undefined);
}

/** A topology.conf counts only under the plugin that its lines are for. */
function withPlugin(change: Change): Change {
  const { cluster } = change.site;
  const plugin = statementsOf(cluster.files, TOPOLOGY_CONF).map(pluginOfLine).find(Boolean);
  const isSet = plugin && settingText(cluster.files, 'slurm.conf', 'TopologyPlugin')?.endsWith(plugin);
  if (!plugin || isSet || fileText(cluster.files, TOPOLOGY_YAML) !== undefined) return change;
  const files = setSetting(cluster.files, 'slurm.conf', 'TopologyPlugin', `topology/${plugin}`);
  return {
    site: { ...change.site, cluster: { ...cluster, files } },
    notes: [`slurm.conf gets TopologyPlugin=topology/${plugin}, without which Slurm ignores it.`, ...change.notes],
  };
}

/** Its nodes were made up for a topology, and nobody has changed them since. */
export const isDrawnFromTopology = ({ cluster, siteFiles }: Site): boolean =>
  siteFiles?.['slurm.conf']?.startsWith(HEADING) === true && siteFiles['slurm.conf'] === cluster.files['slurm.conf'];

function draw(nodes: readonly string[], own: Files, notes: readonly string[]): Change {
  const shape = { Sockets: '2', CoresPerSocket: '8', ThreadsPerCore: '1', RealMemory: '131072' };
  const slurmConf = [
    HEADING + USUAL_SETTINGS,
    writeLine({ DefMemPerCPU: '1024' }),
    writeLine({ NodeName: formatHostlist(nodes.toSorted(compareNames)), ...shape }),
    writeLine({ PartitionName: 'main', Nodes: 'ALL', Default: 'YES' }),
  ].join('');
  const cluster = { files: { ...NO_FILES, 'slurm.conf': slurmConf, ...own }, hardware: [] };
  const { site } = withPlugin({ site: { cluster, siteFiles: null }, notes: [] });
  const drawn = 'It came without its slurm.conf, so its nodes are drawn with stand-ins for their cores and memory.';
  return { site: { ...site, siteFiles: site.cluster.files }, replaced: true, notes: [drawn, ...notes] };
}

/** A topology that is not about the cluster's nodes is another site's: its nodes are drawn from it. */
function placeAlone(before: Site, name: string, change: Change): Taken {
  const others = Object.entries(change.site.cluster.files).filter(([own]) => own === name || own !== TOPOLOGY_YAML);
  const alone = { site: { cluster: { files: Object.fromEntries(others), hardware: [] }, siteFiles: null }, notes: [] };
  const { files } = withPlugin(alone).site.cluster;
  const findings = new Findings();
  const topology = topologyIn(files, findings);
  if (!topology.topologies.some(({ units, yaml }) => yaml ?? units.length > 0)) {
    const fault = findings.list().find(({ severity }) => severity === 'error');
    const cause = fault ? `. Line ${fault.line}: ${fault.message.replace(/\.$/, '')}` : '';
    return fail(`it defines no topology${cause}`);
  }
  const nodes = nodesNamedIn(topology);
  if (nodes.length === 0 || definesAny(files, nodes)) return succeed(withPlugin(change));
  if (before.siteFiles && !isDrawnFromTopology(before))
    return fail('it names none of this cluster’s nodes. Import it together with its slurm.conf');
  if (nodes.length > LIMITS.nodes) return fail(`it names more than the limit of ${LIMITS.nodes} nodes`);
  return succeed(draw(nodes, filesOf(topology, files), change.notes));
}

/** What scontrol prints has no comments and no layout, so it never takes the place of a site's own file. */
function takeReport(site: Site, file: SortedFile, cameWith: boolean): Taken {
  const read = readTopologyReport(file.text);
  if (!read.ok) return read;
  const { file: name, text } = read.value;
  const own = fileText(site.siteFiles ?? {}, name);
  if (own !== undefined && !own.startsWith(REPORT_HEADING) && !isDrawnFromTopology(site))
    return fail(`the site’s own ${name} is here already`);
  const taken = takeConfigFile(site, { ...file, saved: text, pasted: true }, { name, path: name });
  const change = { ...taken, notes: [`It is written out as a ${name}.`] };
  return cameWith ? succeed(withPlugin(change)) : placeAlone(site, name, change);
}

/** Takes a topology.conf, a topology.yaml or scontrol's account of one. `cameWith` its slurm.conf, a file stays as it is. */
export function takeTopology(site: Site, file: SortedFile, cameWith: boolean): Taken {
  if (!file.home || (!cameWith && isTopologyReport(file.text))) return takeReport(site, file, cameWith);
  const change = takeConfigFile(site, file, file.home);
  return cameWith ? succeed(change) : placeAlone(site, file.home.name, change);
}

/** A topology that came first stays when its nodes follow, by `scontrol show node` or in a slurm.conf that asks for it. */
export function withTopologyOf(earlier: Site, site: Site): Site {
  const { cluster, siteFiles } = site;
  const topology = topologyIn(earlier.cluster.files);
  if (topology.name === null || !definesAny(cluster.files, nodesNamedIn(topology))) return site;
  const files = { ...cluster.files, ...filesOf(topology, earlier.cluster.files) };
  if (!siteFiles) return withPlugin({ site: { ...site, cluster: { ...cluster, files } }, notes: [] }).site;
  if (!loadCluster(cluster).findings.some(({ code }) => code === 'topology-missing')) return site;
  return { cluster: { ...cluster, files }, siteFiles: { ...siteFiles, ...filesOf(topology, earlier.siteFiles ?? {}) } };
}
