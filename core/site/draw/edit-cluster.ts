import { formatHostlist } from '../../base/hostlist';
import { LIMITS } from '../../base/limits';
import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { TextEdit } from '../../model/diagnostic';
import type { ClusterSource, HardwareFacts } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import type { ConfigFile } from '../load/config-files';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import { nodesOfFacts } from '../load/nodes';
import { checkDraft } from './check-draft';
import { editDevices, type DeviceEdit } from './device-edits';
import { draftOf, PLAIN_NODE, SOCKET_SWITCHES, type NodeDraft, type SocketsAs } from './draft';
import { factsOf, gresValues, inSlurmOrder, nodeValues, type Values } from './draft-lines';
import { modernise } from './modernise';
import { editPartition, type PartitionEdit } from './partition-edits';
import { setSetting, setWords } from './set-setting';
import { gresLineEdits, nodeLineEdits, partitionEdits } from './write-nodes';

/** `type` is a place among the cluster's node types. */
export type ClusterEdit =
  | { readonly kind: 'nodes'; readonly type: number; readonly change: Partial<NodeDraft> }
  | { readonly kind: 'devices'; readonly type: number; readonly edit: DeviceEdit }
  | { readonly kind: 'count'; readonly type: number; readonly count: number }
  | { readonly kind: 'partition'; readonly name: string; readonly edit: PartitionEdit }
  /** A plain new kind of node, or with `copyOf` a duplicate. */
  | { readonly kind: 'add-type'; readonly copyOf?: number; readonly change?: Partial<NodeDraft> }
  | { readonly kind: 'remove-type'; readonly type: number }
  | { readonly kind: 'sockets-as'; readonly socketsAs: SocketsAs }
  | { readonly kind: 'setting'; readonly file: ConfigFile; readonly key: string; readonly value: string | null }
  | { readonly kind: 'text'; readonly edits: readonly TextEdit[] }
  | { readonly kind: 'modernise' };

type Edited = Result<ClusterSource, string>;

function withoutNodes(facts: readonly HardwareFacts[], names: ReadonlySet<string>): HardwareFacts[] {
  return facts.flatMap((entry) => {
    const listed = nodesOfFacts(entry);
    const rest = listed?.filter((name) => !names.has(name));
    return !rest || rest.length === listed?.length
      ? [entry]
      : rest.length > 0
        ? [{ ...entry, nodes: formatHostlist(rest) }]
        : [];
  });
}

const switchOf = (socketsAs: SocketsAs): string | null => (socketsAs === 'sockets' ? null : SOCKET_SWITCHES[socketsAs]);

function changedValues(old: NodeDraft | null, draft: NodeDraft): Values {
  const [before, after] = [old && nodeValues(old), nodeValues(draft)];
  const shape = ['Sockets', 'CoresPerSocket', 'ThreadsPerCore'];
  const reshaped = shape.some((key) => before?.[key] !== after[key]);
  return Object.fromEntries(
    Object.entries(after).filter(([key, value]) => before?.[key] !== value || (reshaped && shape.includes(key))),
  );
}

/** Writes one kind of node into the files: a new one without `type`, and none without `given`. */
function redraw(source: ClusterSource, loaded: LoadedCluster, type: number | null, given: NodeDraft | null): Edited {
  const origin = type === null ? null : loaded.types[type];
  if (origin === undefined) return fail('That node type is no longer in the cluster.');
  const before = new Set(origin?.names);
  const checked = given
    ? checkDraft(given, (name) => !before.has(name) && loaded.cluster.nodesByName.has(name))
    : succeed([]);
  if (!checked.ok) return checked;
  const old = origin && draftOf(origin, loaded.cluster);
  const draft = inSlurmOrder(given ?? PLAIN_NODE);
  const redrawing = { files: source.files, loaded, before, after: checked.value };
  const siteWide = loaded.cluster.settings.slurmdParameters.includes(switchOf(draft.socketsAs) ?? '');
  const parameters: Values =
    draft.socketsAs === (old?.socketsAs ?? 'sockets')
      ? {}
      : { Parameters: siteWide ? null : switchOf(draft.socketsAs) };

  // Under AutoDetect, Slurm learns where GPUs sit from the hardware and gres.conf lists none.
  const detected =
    origin?.gresLines.some(({ autoDetect }) => autoDetect !== null && autoDetect !== 'off') &&
    !origin.gresLines.some(({ name }) => name === 'gpu');
  const linesOf = (some: NodeDraft): Values[] =>
    gresValues(some).filter(
      ({ Name, MultipleFiles, Links }, _, all) =>
        !detected ||
        Name !== 'gpu' ||
        all.some((line) => line.MultipleFiles ?? line.Links) ||
        Boolean(MultipleFiles ?? Links),
    );
  const sameGres =
    old &&
    given &&
    old.hostlist === formatHostlist(checked.value) &&
    JSON.stringify(linesOf(old)) === JSON.stringify(linesOf(draft));
  const edits = [
    ...nodeLineEdits(
      redrawing,
      { ...changedValues(old, draft), ...parameters },
      { ...nodeValues(draft), ...parameters },
    ),
    ...(sameGres ? [] : gresLineEdits(redrawing, linesOf(draft))),
    ...partitionEdits(redrawing, draft.partitions),
  ];
  const gresNames = unique([...draft.devices, ...draft.sharing, ...draft.counted].map(({ name }) => name)).filter(
    (name) => !loaded.cluster.settings.gresTypes.includes(name),
  );
  const files = applyEdits(source.files, edits);
  return succeed({
    ...source,
    files: gresNames.length > 0 ? setWords(files, 'GresTypes', null, gresNames) : files,
    hardware: [
      ...withoutNodes(source.hardware, before),
      ...(given ? [factsOf(draft, formatHostlist(checked.value))] : []),
    ],
  });
}

/** Redraws every kind of node in turn, as `change` says. */
export function redrawAll(source: ClusterSource, change: (draft: NodeDraft) => Partial<NodeDraft>): Edited {
  let edited = source;
  for (const { names } of loadCluster(source).types) {
    const loaded = loadCluster(edited);
    const type = loaded.cluster.nodesByName.get(names[0] ?? '')?.type.index ?? 0;
    const origin = loaded.types[type];
    const draft = origin && draftOf(origin, loaded.cluster);
    const result = draft ? redraw(edited, loaded, type, { ...draft, ...change(draft) }) : succeed(edited);
    if (!result.ok) return result;
    edited = result.value;
  }
  return succeed(edited);
}

const ANY_SWITCH = /^(numa_node|l3cache)_as_socket$/i;

/** One kind of node can differ from the rest only once the site-wide switch has moved onto each kind's own line. */
function withoutSiteSwitch(source: ClusterSource, loaded: LoadedCluster): ClusterSource {
  const word = loaded.cluster.settings.slurmdParameters.find((parameter) => ANY_SWITCH.test(parameter));
  if (word === undefined) return source;
  const edits = loaded.types.flatMap(({ names }) =>
    nodeLineEdits({ files: source.files, loaded, before: new Set(names), after: names }, { Parameters: word }, {}),
  );
  return { ...source, files: setWords(applyEdits(source.files, edits), 'SlurmdParameters', ANY_SWITCH, []) };
}

function changeNodes(
  source: ClusterSource,
  loaded: LoadedCluster,
  type: number,
  change: (draft: NodeDraft) => NodeDraft,
): Edited {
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
  const original = copyOf === undefined ? undefined : types[copyOf];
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
function resized({ types, cluster }: LoadedCluster, type: number, count: number): string {
  const names = types[type]?.names.slice(0, count) ?? [];
  const [, stem = '', digits = ''] = /^(.*?)(\d{0,9})$/.exec(names.at(-1) ?? '') ?? [];
  for (let number = Number(digits || 1) + 1; names.length < count; number++) {
    const name = stem + String(number).padStart(digits.length, '0');
    if (!cluster.nodesByName.has(name)) names.push(name);
  }
  return formatHostlist(names);
}

/** Where the kind that an edit made or changed stands afterwards. */
export function kindAfter(before: ClusterSource, after: ClusterSource, edit: ClusterEdit): number | null {
  if (!('type' in edit) && edit.kind !== 'add-type') return null;
  const [old, { cluster }] = [loadCluster(before), loadCluster(after)];
  const fresh = cluster.nodes.find(({ name }) => !old.cluster.nodesByName.has(name));
  const own = 'type' in edit ? old.types[edit.type]?.names.find((name) => cluster.nodesByName.has(name)) : undefined;
  return (fresh ?? cluster.nodesByName.get(own ?? ''))?.type.index ?? null;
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
        ? redraw(source, loaded, edit.type, null)
        : fail('A cluster needs at least one node type.');
    case 'sockets-as': {
      const redrawn = redrawAll(withoutSiteSwitch(source, loaded), () => ({ socketsAs: edit.socketsAs }));
      if (!redrawn.ok) return redrawn;
      const after = loadCluster(redrawn.value);
      const edits = after.types.flatMap(({ names }) =>
        nodeLineEdits(
          { files: redrawn.value.files, loaded: after, before: new Set(names), after: names },
          { Parameters: null },
          {},
        ),
      );
      const word = switchOf(edit.socketsAs);
      return succeed({
        ...redrawn.value,
        files: setWords(
          applyEdits(redrawn.value.files, edits),
          'SlurmdParameters',
          ANY_SWITCH,
          word === null ? [] : [word],
        ),
      });
    }
    case 'setting':
      return succeed({ ...source, files: setSetting(source.files, edit.file, edit.key, edit.value) });
    case 'text':
      return succeed({ ...source, files: applyEdits(source.files, edit.edits) });
    case 'modernise':
      return succeed(modernise(source));
  }
}
