import { formatHostlist } from '../../base/hostlist';
import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { ClusterSource, HardwareFacts } from '../../plan/plan';
import { applyEdits } from '../../syntax/config/text-edits';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import { nodesOfFacts } from '../load/node-types';
import { checkDraft } from './check-draft';
import { draftOf, PLAIN_NODE, SOCKET_SWITCHES, type NodeDraft, type SocketsAs } from './draft';
import { factsOf, gresValues, inSlurmOrder, nodeValues, type Values } from './draft-lines';
import { setWords } from './set-setting';
import { gresLineEdits, nodeLineEdits, partitionEdits } from './write-nodes';

export type Edited = Result<ClusterSource, string>;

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

export const switchOf = (socketsAs: SocketsAs): string | null =>
  socketsAs === 'sockets' ? null : SOCKET_SWITCHES[socketsAs];

function changedValues(old: NodeDraft | null, draft: NodeDraft): Values {
  const [before, after] = [old && nodeValues(old), nodeValues(draft)];
  const shape = ['Sockets', 'CoresPerSocket', 'ThreadsPerCore'];
  const reshaped = shape.some((key) => before?.[key] !== after[key]);
  return Object.fromEntries(
    Object.entries(after).filter(([key, value]) => before?.[key] !== value || (reshaped && shape.includes(key))),
  );
}

/** Writes one kind of node into the files: a new one without `type`, and none without `given`. */
export function redraw(
  source: ClusterSource,
  loaded: LoadedCluster,
  type: number | null,
  given: NodeDraft | null,
): Edited {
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
