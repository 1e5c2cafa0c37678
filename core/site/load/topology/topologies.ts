import { at, cached } from '../../../base/lists';
import { quoted } from '../../../base/spelling';
import type { Cluster } from '../../../model/cluster';
import { findPair, type Pair } from '../../../syntax/config/statements';
import {
  TOPOLOGY_CONF,
  TOPOLOGY_YAML,
  UNIT_WORDS,
  type WrittenTopology,
} from '../../../syntax/config/topology-written';
import type { Findings } from '../findings';
import { checkSizeKeys } from './block-counts';
import { BlockDraft } from './blocks';
import type { TopologyDraft } from './draft';
import type { TopologySite } from './members';
import { namedTopology } from './named-topology';
import { RingDraft } from './rings';
import type { TopologyFile } from './topology-file';
import { TorusDraft } from './toruses';
import { TreeDraft } from './tree';

const flatDraft = ({ name, ranksByName }: Pick<WrittenTopology, 'name' | 'ranksByName'>): TopologyDraft => ({
  name,
  move: () => null,
  finish: () => ({ plugin: 'flat', name, ...(ranksByName && { ranksByName }) }),
});

const DRAFTS = { tree: TreeDraft, block: BlockDraft, ring: RingDraft, torus3d: TorusDraft };

function checkNames({ plugin, units }: WrittenTopology, findings: Findings): void {
  const lines = new Map<string, number>();
  for (const { name } of units) {
    const line = lines.get(name.value);
    if (line === undefined) lines.set(name.value, name.line);
    else
      findings.error(
        'duplicate-name',
        name,
        `The ${UNIT_WORDS[plugin]} ${quoted(name.value)} is also on line ${line}.`,
      );
  }
}

function checkMembers({ plugin, units }: WrittenTopology, { slurm, findings }: TopologySite): void {
  if (slurm.rules.switchesAndBlocksMayBeEmpty) return;
  const keys = plugin === 'tree' ? 'Nodes or Switches' : 'Nodes';
  for (const { name } of units.filter(({ nodes, children }) => !nodes && !children))
    findings.error('key-missing', name, `In Slurm ${slurm.release}, every ${UNIT_WORDS[plugin]} needs ${keys}.`);
}

function draftOf(written: WrittenTopology, site: TopologySite, isDefault: boolean): TopologyDraft {
  const { name, plugin, units, place } = written;
  if (plugin === 'flat') return flatDraft(written);
  if (units.length === 0) {
    const subject = written.yaml ? `Topology ${quoted(name)}` : 'topology.conf';
    checkSizeKeys(written, site);
    const fault = `${subject} defines no ${UNIT_WORDS[plugin]}`;
    const { refusesEmptyTopology, refusesEmptySpareTopology } = site.slurm.rules;
    if (!(isDefault ? refusesEmptyTopology : refusesEmptySpareTopology))
      site.findings.warn('no-topology', place, `${fault}.`);
    // An error in the file may be all that hides them.
    else if (!site.findings.hasErrorIn(written.yaml ? TOPOLOGY_YAML : TOPOLOGY_CONF))
      site.findings.lacking('no-topology', place, `${fault}, so Slurm does not start.`);
    return flatDraft(written);
  }
  checkNames(written, site.findings);
  checkMembers(written, site);
  return new DRAFTS[plugin](written, site, isDefault);
}

/** A topology, by its place, and the unit of it that a node is to be in. */
type Move = readonly [topology: number, unit: string | null];

/** What a node's `Topology=tree:top:leaf,racks:b1` asks of each topology. It may leave those that it does not name. */
function movesOf(pair: Pair, file: TopologyFile, { slurm, findings }: TopologySite): Move[] {
  const moves = pair.value.split(',').flatMap((item): Move[] => {
    const [name = '', ...unit] = item.split(':');
    const place = item === '' ? undefined : namedTopology(file, name, pair, findings);
    return place === undefined ? [] : [[place, unit.join(':')]];
  });
  if (!slurm.rules.nodesLeaveUnnamedTopologies && pair.value !== '') return moves;
  const named = new Set(moves.map(([place]) => place));
  return [...moves, ...file.topologies.flatMap((_, place): Move[] => (named.has(place) ? [] : [[place, null]]))];
}

/** A node's own `Topology=` overrides the file. Slurm goes through the nodes in the order of its table. */
function moveNodes(drafts: readonly TopologyDraft[], file: TopologyFile, site: TopologySite): void {
  const { nodes, records, findings } = site;
  const known = new Map<Pair, Move[]>();
  for (const { name, index, topologyText } of nodes) {
    const pair = topologyText === undefined ? undefined : findPair(records.get(name)?.pairs ?? [], 'topology');
    if (!pair) continue;
    const moves = cached(known, pair, () => movesOf(pair, file, site));
    if (!findings.countNames(pair, moves.length + pair.value.split(':').length)) return;
    for (const [place, unit] of moves) {
      const draft = at(drafts, place);
      const fault = draft.move(index, unit);
      if (fault) findings.error('node-topology', pair, `${name} cannot join topology ${quoted(draft.name)}: ${fault}.`);
    }
  }
}

/** The first is the cluster's default. */
export function readTopologies(file: TopologyFile, site: TopologySite): Pick<Cluster, 'topologies' | 'filedTopology'> {
  const drafts = file.topologies.map((written, place) => draftOf(written, site, place === 0));
  if (drafts.length === 0) drafts.push(flatDraft({ name: 'default' }));
  const filed = site.nodes.some(({ topologyText }) => topologyText !== undefined) && at(drafts, 0).finish();
  if (filed && site.slurm.rules.readsTopologyYaml) moveNodes(drafts, file, site);
  return { topologies: drafts.map((draft) => draft.finish()), ...(filed && { filedTopology: filed }) };
}
