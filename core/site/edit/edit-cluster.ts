import { formatHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { fail, succeed } from '../../base/result';
import type { TextEdit } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import type { ConfigFile } from '../load/config-files';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import { editDevices, type DeviceEdit } from './device-edits';
import { draftOf, PLAIN_NODE, type NodeDraft, type SocketsAs } from './draft';
import { modernise } from '../modernise';
import { editPartition, type PartitionEdit } from './partition-edits';
import { redraw, type Edited } from './redraw';
import { setSetting } from './set-setting';
import { setSiteSwitch, withoutSiteSwitch } from './socket-switch';

/** `type` is a node type's id. */
export type ClusterEdit =
  | { readonly kind: 'nodes'; readonly type: string; readonly change: Partial<NodeDraft> }
  | { readonly kind: 'devices'; readonly type: string; readonly edit: DeviceEdit }
  | { readonly kind: 'count'; readonly type: string; readonly count: number }
  | { readonly kind: 'partition'; readonly name: string; readonly edit: PartitionEdit }
  /** A plain new kind of node, or with `copyOf` a duplicate. */
  | { readonly kind: 'add-type'; readonly copyOf?: string; readonly change?: Partial<NodeDraft> }
  | { readonly kind: 'remove-type'; readonly type: string }
  | { readonly kind: 'sockets-as'; readonly socketsAs: SocketsAs }
  | { readonly kind: 'setting'; readonly file: ConfigFile; readonly key: string; readonly value: string | null }
  | { readonly kind: 'text'; readonly edits: readonly TextEdit[] }
  | { readonly kind: 'modernise' };

function changeNodes(
  source: ClusterSource,
  loaded: LoadedCluster,
  id: string,
  change: (draft: NodeDraft) => NodeDraft,
): Edited {
  const type = loaded.types.findIndex((some) => some.id === id);
  const origin = loaded.types[type];
  if (!origin) return fail('That node type is no longer in the cluster.');
  const old = draftOf(origin, loaded.cluster);
  const draft = change(old);
  const base = draft.socketsAs === old.socketsAs ? source : withoutSiteSwitch(source, loaded);
  return redraw(base, base === source ? loaded : loadCluster(base), type, draft);
}

function addType(
  source: ClusterSource,
  loaded: LoadedCluster,
  { copyOf, change }: Extract<ClusterEdit, { kind: 'add-type' }>,
): Edited {
  const { cluster, types } = loaded;
  const original = types.find(({ id }) => id === copyOf);
  const partitions = cluster.partitions.filter(({ isDefault }) => isDefault).map(({ name }) => name);
  const draft = original
    ? draftOf(original, cluster)
    : { ...PLAIN_NODE, partitions: cluster.partitions.length > 0 ? partitions : ['main'] };
  let suffix = 0;
  const stem = (): string => `node${suffix < 26 ? String.fromCharCode(97 + suffix) : `${suffix}-`}`;
  while (cluster.nodes.some(({ name }) => name.startsWith(stem()))) suffix++;
  const count = original?.names.length ?? 2;
  return redraw(source, loaded, null, {
    ...draft,
    hostlist: count > 1 ? `${stem()}[1-${count}]` : `${stem()}1`,
    ...change,
  });
}

/** Keeps the first names, or goes on counting from the last, past the names that other nodes have. */
function resized({ types, cluster }: LoadedCluster, type: string, count: number): string {
  const names = types.find(({ id }) => id === type)?.names.slice(0, count) ?? [];
  const [, stem = '', digits = ''] = /^(.*?)(\d{0,9})$/.exec(names.at(-1) ?? '') ?? [];
  for (let number = Number(digits || 1) + 1; names.length < count; number++) {
    const name = stem + String(number).padStart(digits.length, '0');
    if (!cluster.nodesByName.has(name)) names.push(name);
  }
  return formatHostlist(names);
}

/** Where the kind that an edit made or changed stands afterwards. */
export function kindAfter(before: ClusterSource, after: ClusterSource, edit: ClusterEdit): string | null {
  if (!('type' in edit) && edit.kind !== 'add-type') return null;
  const [old, { cluster, types }] = [loadCluster(before), loadCluster(after)];
  const fresh = cluster.nodes.find(({ name }) => !old.cluster.nodesByName.has(name));
  const own =
    'type' in edit
      ? old.types.find(({ id }) => id === edit.type)?.names.find((name) => cluster.nodesByName.has(name))
      : undefined;
  return types[(fresh ?? cluster.nodesByName.get(own ?? ''))?.type.index ?? -1]?.id ?? null;
}

export function editCluster(source: ClusterSource, edit: ClusterEdit, loaded = loadCluster(source)): Edited {
  switch (edit.kind) {
    case 'nodes':
      return changeNodes(source, loaded, edit.type, (draft) => ({ ...draft, ...edit.change }));
    case 'devices':
      return changeNodes(source, loaded, edit.type, (draft) => editDevices(draft, edit.edit));
    case 'count':
      if (!Number.isInteger(edit.count) || edit.count < 1 || edit.count > LIMITS.nodes)
        return fail(`A node type has from 1 to ${LIMITS.nodes} nodes.`);
      return changeNodes(source, loaded, edit.type, (draft) => ({
        ...draft,
        hostlist: resized(loaded, edit.type, edit.count),
      }));
    case 'partition': {
      const edits = editPartition(loaded.statements, edit.name, edit.edit);
      return edits.ok ? succeed({ ...source, files: applyEdits(source.files, edits.value) }) : edits;
    }
    case 'add-type':
      return addType(source, loaded, edit);
    case 'remove-type':
      return loaded.types.length > 1
        ? redraw(
            source,
            loaded,
            loaded.types.findIndex(({ id }) => id === edit.type),
            null,
          )
        : fail('A cluster needs at least one node type.');
    case 'sockets-as':
      return setSiteSwitch(source, loaded, edit.socketsAs);
    case 'setting':
      return succeed({ ...source, files: setSetting(source.files, edit.file, edit.key, edit.value) });
    case 'text':
      return succeed({ ...source, files: applyEdits(source.files, edit.edits) });
    case 'modernise':
      return succeed(modernise(source));
  }
}
