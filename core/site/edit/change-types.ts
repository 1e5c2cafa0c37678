import { sameData } from '../../base/data';
import { LIMITS } from '../../base/limits';
import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { HardwareFacts } from '../../plan/plan';
import type { Values } from '../../syntax/config/text-edits';
import type { LoadedType } from '../load/nodes';
import { draftProblem } from './check-draft';
import { editDevices, type DeviceEdit } from './device-edits';
import { devicesOf, inSlurmOrder, reshaped, wiringOf, type Device, type Layout } from './devices';
import { draftOf, type NodeChange, type NodeDraft } from './draft';
import { gpusAfter, knownGpus } from './gpu-facts';
import { gresChanges } from './gres-changes';
import { gresConfEdits, type GresChange } from './gres-conf';
import { keepApart, setFacts } from './hardware-facts';
import { nodeValues, slurmShapeOf, switchOf, withSwitch } from './node-keys';
import { setWords } from './set-setting';
import { setNodeKeys, withEdits, type Edited, type Site } from './site';

/** What is to change of one node type. All else stays as it is written. */
export interface TypeChange {
  readonly type: LoadedType;
  readonly facts?: Omit<NodeChange, 'hostlist'>;
  readonly devices?: readonly DeviceEdit[];
  /** Keys of its NodeName lines, which have the last word. */
  readonly keys?: Values;
}

interface Planned extends GresChange {
  readonly type: LoadedType;
  readonly values: Values;
  /** Null where they stay. */
  readonly facts: HardwareFacts | null;
  readonly gresNames: readonly string[];
}

/** Reserved cores keep their places in their sockets, and parts that no longer divide a socket are merged. */
function changedDraft(before: NodeDraft, change: Omit<NodeChange, 'hostlist'>): NodeDraft {
  const { sockets = before.sockets, coresPerSocket = before.coresPerSocket } = change;
  const fits = (parts: number): boolean => coresPerSocket === before.coresPerSocket || coresPerSocket % parts === 0;
  const numaPerSocket = change.numaPerSocket ?? (fits(before.numaPerSocket) ? before.numaPerSocket : 1);
  const reservedCores =
    change.reservedCores ??
    before.reservedCores.flatMap((core) => {
      const [socket, offset] = [Math.floor(core / before.coresPerSocket), core % before.coresPerSocket];
      return offset < coresPerSocket ? [socket * coresPerSocket + offset] : [];
    });
  return {
    ...before,
    l3PerSocket: fits(before.l3PerSocket) ? before.l3PerSocket : numaPerSocket,
    ...change,
    numaPerSocket,
    reservedCores: unique(reservedCores.filter((core) => core < sockets * coresPerSocket)).sort((a, b) => a - b),
  };
}

function factsAfter(
  type: LoadedType,
  from: Layout,
  to: Layout,
  gpus: readonly Device[],
  had: readonly Device[],
): HardwareFacts {
  const [before, after, facts, wiring] = [from.draft, to.draft, type.facts, wiringOf(type)];
  const threads = (draft: NodeDraft): number => draft.sockets * draft.coresPerSocket * draft.threadsPerCore;
  const isStale = threads(after) !== threads(before) && after.osCpus?.length !== threads(after);
  // The hardware can have more GPUs than the configuration counts.
  const gpuCores = [...gpus.map(({ near }) => near), ...wiring.slice(Math.max(had.length, gpus.length))];
  const known = (list: readonly (string | null)[]): unknown => list.slice(0, list.findLastIndex(Boolean) + 1);
  const onBus = facts.gpus && gpusAfter(type, had, gpus);
  const divided = after.sockets !== to.shape.sockets;
  const reshapes = after.sockets !== before.sockets || to.shape.sockets !== from.shape.sockets;
  return {
    ...facts,
    ...(reshapes && (divided || facts.sockets !== undefined) && { sockets: after.sockets }),
    ...(after.numaPerSocket !== before.numaPerSocket && { numaPerSocket: after.numaPerSocket }),
    ...(after.l3PerSocket !== (facts.l3PerSocket ?? after.numaPerSocket) && { l3PerSocket: after.l3PerSocket }),
    ...(after.cpuNumbering !== before.cpuNumbering && { cpuNumbering: after.cpuNumbering }),
    ...((isStale || after.osCpus !== before.osCpus) && { osCpus: isStale ? undefined : (after.osCpus ?? undefined) }),
    ...(!facts.gpus && !sameData(known(gpuCores), known(wiring)) && { gpuCores }),
    ...(onBus && !sameData(onBus, knownGpus(type)) && { gpus: onBus, gpuCores: undefined }),
  };
}

function plan(site: Site, { type, facts = {}, devices: edits = [], keys }: TypeChange): Result<Planned, string> {
  const before = draftOf(type, site.cluster);
  const after = changedDraft(before, facts);
  const problem = draftProblem(before, after);
  if (problem !== null) return fail(problem);
  const keepsShape = sameData(slurmShapeOf(before), slurmShapeOf(after));
  const from = { draft: before, shape: type.type };
  const to = { draft: after, shape: keepsShape ? from.shape : slurmShapeOf(after) };
  const old = devicesOf(site, type, before);
  const keepsLocalities = keepsShape && before.sockets === after.sockets;
  let devices: readonly Device[] = keepsLocalities ? old : old.map((device) => reshaped(device, from, to));
  for (const edit of edits) {
    const edited = editDevices(devices, to, edit);
    if (!edited.ok) return edited;
    devices = edited.value;
  }
  if (devices.length > Math.max(old.length, LIMITS.devicesPerNode))
    return fail(`Stepscope’s limit is ${LIMITS.devicesPerNode} devices on a node.`);
  const gres = gresChanges({
    site,
    loaded: type,
    before: { devices: old, counted: before.counted },
    after: { devices, counted: after.counted },
  });
  if (!gres.ok) return gres;
  const namesReserved = facts.reservedCores !== undefined && !sameData(after.reservedCores, before.reservedCores);
  const newFacts = factsAfter(type, from, to, inSlurmOrder(type, devices, 'gpu'), inSlurmOrder(type, old, 'gpu'));
  return succeed({
    ...gres.value,
    type,
    values: {
      ...nodeValues(type, { before, after, shape: to.shape, namesReserved }),
      ...gres.value.values,
      ...(after.socketsAs !== before.socketsAs && withSwitch(type, switchOf(after.socketsAs))),
      ...keys,
    },
    facts: sameData(newFacts, type.facts) ? null : newFacts,
    gresNames: [
      ...devices.flatMap(({ name, spare, shares }) => (spare ? [] : [name, ...shares.keys()])),
      ...after.counted.map(({ name }) => name),
    ],
  });
}

/** Changes node types all at once, so that a line which they share and still agree on stays one line. */
export function rewriteTypes(site: Site, changes: readonly TypeChange[]): Edited {
  const plans: Planned[] = [];
  for (const change of changes) {
    const planned = plan(site, change);
    if (!planned.ok) return planned;
    plans.push(planned.value);
  }
  const { source, cluster } = site;
  let { files, hardware } = withEdits(source, [
    ...setNodeKeys(site, plans),
    ...gresConfEdits(site, new Map(plans.map((planned) => [planned.type, planned]))),
  ]);
  const unknown = unique(plans.flatMap(({ gresNames }) => gresNames)).filter(
    (name) => !cluster.settings.gresTypes.includes(name),
  );
  if (unknown.length > 0) files = setWords(files, 'GresTypes', null, unknown);
  for (const { type, facts } of plans) if (facts) hardware = setFacts(hardware, cluster.nodes, type.names, facts);
  return succeed({ ...source, files, hardware });
}

/** As `rewriteTypes`, and each stays a type of its own, which takes loading the result. */
export function changeTypes(site: Site, changes: readonly TypeChange[]): Edited {
  const rewritten = rewriteTypes(site, changes);
  const sets = changes.map(({ type }) => type.names);
  return rewritten.ok ? succeed(keepApart(rewritten.value, sets)) : rewritten;
}
