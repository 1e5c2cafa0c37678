import { at } from '../../base/lists';
import { fail, succeed } from '../../base/result';
import type { TextEdit } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import type { ConfigFile } from '../load/config-files';
import { loadCluster, typeOfNode } from '../load/load-cluster';
import type { LoadedType } from '../load/nodes';
import { modernise } from '../modernise';
import { addPlainType, duplicateType, freeNames } from './add-type';
import { changeTypes } from './change-types';
import { checkNames, nameProblem } from './check-draft';
import type { DeviceEdit } from './device-edits';
import { draftOf, type NodeChange, type SocketsAs } from './draft';
import { editGpus, type GpuEdit } from './gpu-facts';
import { keepApart, setFacts } from './hardware-facts';
import { inNameOrder, resizeType, setNames } from './node-names';
import { editPartition, type PartitionEdit } from './partition-edits';
import { setSetting, setWords } from './set-setting';
import { andThen, siteOf, withEdits, type Edited, type Site } from './site';
import { setSiteSwitch, withoutSiteSwitch } from './socket-switch';
import { editTopology, type TopologyEdit } from './topology/edit-topology';
import { placeNewNodes } from './topology/follow-nodes';
import { keepingCalls } from './topology/partition-calls';
import { withinRelease } from './within-release';

/** An edit names facts, and changes them where they stand in the text. `type` is a node type's id. */
export type ClusterEdit =
  | { readonly kind: 'nodes'; readonly type: string; readonly change: NodeChange }
  | { readonly kind: 'devices'; readonly type: string; readonly edit: DeviceEdit }
  | { readonly kind: 'gpus'; readonly type: string; readonly edit: GpuEdit }
  | { readonly kind: 'count'; readonly type: string; readonly count: number }
  | { readonly kind: 'partition'; readonly name: string; readonly edit: PartitionEdit }
  /** Without a name, the topology is the cluster's default. */
  | { readonly kind: 'topology'; readonly topology?: string; readonly edit: TopologyEdit }
  /** A plain new node type, or with `copyOf` a duplicate. */
  | { readonly kind: 'add-type'; readonly copyOf?: string; readonly change?: NodeChange }
  | { readonly kind: 'remove-type'; readonly type: string }
  | { readonly kind: 'sockets-as'; readonly socketsAs: SocketsAs }
  | { readonly kind: 'setting'; readonly file: ConfigFile; readonly key: string; readonly value: string | null }
  | { readonly kind: 'text'; readonly edits: readonly TextEdit[] }
  | { readonly kind: 'modernise' };

const GONE = 'That node type is no longer in the cluster.';

/** Goes on with the type that a node is of, once the text has changed. */
function withTypeOf(site: Site, node: string | undefined, edit: (type: LoadedType) => Edited): Edited {
  const type = typeOfNode(site, node);
  return type ? edit(type) : fail(GONE);
}

/** Changes the other facts of nodes that have just been named or added. */
function thenChange(named: Edited, names: readonly string[], facts: NodeChange): Edited {
  if (Object.keys(facts).length === 0) return named;
  return andThen(named, (site) => withTypeOf(site, names[0], (own) => changeNodes(site, own, facts)));
}

function changeNodes(given: Site, type: LoadedType, { hostlist, ...facts }: NodeChange): Edited {
  if (hostlist !== undefined) {
    const names = checkNames(given, hostlist, type.names);
    if (!names.ok) return names;
    return thenChange(setNames(given, type, names.value), names.value, facts);
  }
  const switches = facts.socketsAs !== undefined && facts.socketsAs !== draftOf(type, given.cluster).socketsAs;
  const site = switches ? withoutSiteSwitch(given) : given;
  return withTypeOf(site, type.names[0], (own) => changeTypes(site, [{ type: own, facts }]));
}

/** Slurm passes over what `GresTypes` does not name, so what the files say of that GRES counts only once it does. */
function changeDevices(given: Site, type: LoadedType, edit: DeviceEdit): Edited {
  const { source, cluster } = given;
  const isNew = edit.kind === 'add' && !cluster.settings.gresTypes.includes(edit.name) && !nameProblem(edit.name);
  const site = isNew ? siteOf({ ...source, files: setWords(source.files, 'GresTypes', null, [edit.name]) }) : given;
  return withTypeOf(site, type.names[0], (own) => changeTypes(site, [{ type: own, devices: [edit] }]));
}

function changeGpus({ source, cluster }: Site, type: LoadedType, edit: GpuEdit): Edited {
  const facts = editGpus(type, edit);
  if (!facts.ok) return facts;
  if (facts.value === type.facts) return succeed(source);
  const hardware = setFacts(source.hardware, cluster.nodes, type.names, facts.value);
  return succeed(keepApart({ ...source, hardware }, [type.names]));
}

function addType(site: Site, { copyOf, change = {} }: Extract<ClusterEdit, { kind: 'add-type' }>): Edited {
  const original = site.types.find(({ id }) => id === copyOf);
  if (copyOf !== undefined && !original) return fail(GONE);
  const { hostlist = freeNames(site, original?.names.length ?? 2), ...facts } = change;
  const names = checkNames(site, hostlist, []);
  if (!names.ok) return names;
  const source = original ? duplicateType(site, original, names.value) : addPlainType(site, names.value);
  // Plain nodes join the default partition, so they go beside its nodes.
  const { nodes, partitions } = site.cluster;
  const home = partitions.find(({ isDefault }) => isDefault)?.nodes ?? [];
  const beside = home.length > 0 ? home.map((node) => at(nodes, node)) : nodes;
  const model = original ? inNameOrder(original) : beside.map(({ name }) => name);
  const placed = placeNewNodes(site, source, { model, fresh: names.value, arrival: original ? 'copied' : 'plain' });
  return thenChange(placed, names.value, facts);
}

function editType(site: Site, edit: Extract<ClusterEdit, { type: string }>): Edited {
  const type = site.types.find(({ id }) => id === edit.type);
  if (!type) return fail(GONE);
  switch (edit.kind) {
    case 'nodes':
      return changeNodes(site, type, edit.change);
    case 'devices':
      return changeDevices(site, type, edit.edit);
    case 'gpus':
      return changeGpus(site, type, edit.edit);
    case 'count':
      return resizeType(site, type, edit.count);
    case 'remove-type':
      return site.types.length > 1 ? setNames(site, type, []) : fail('A cluster needs at least one node type.');
  }
}

function editSite(site: Site, edit: ClusterEdit): Edited {
  const { source } = site;
  switch (edit.kind) {
    case 'partition': {
      const edits = editPartition(site, edit.name, edit.edit);
      return edits.ok ? succeed(withEdits(source, edits.value)) : edits;
    }
    case 'topology':
      return keepingCalls(site, editTopology(site, edit.topology, edit.edit));
    case 'add-type':
      return addType(site, edit);
    case 'sockets-as':
      return setSiteSwitch(site, edit.socketsAs);
    case 'setting':
      return succeed({ ...source, files: setSetting(source.files, edit.file, edit.key, edit.value) });
    case 'text':
      return succeed(withEdits(source, edit.edits));
    case 'modernise':
      return succeed(modernise(source));
    default:
      return editType(site, edit);
  }
}

export function editCluster(source: ClusterSource, edit: ClusterEdit, loaded = loadCluster(source)): Edited {
  const edited = editSite({ ...loaded, source }, edit);
  // Text is the user's own, and a cluster that names no release has every key.
  const isFree = edit.kind === 'text' || source.release === undefined;
  return !edited.ok || isFree ? edited : withinRelease(loaded, edited.value);
}
