import { expandHostlist } from '../../base/hostlist';
import { fail, succeed } from '../../base/result';
import { quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import type { ClusterSource } from '../../plan/plan';
import { readNodeReport } from '../../syntax/hardware/node-report';
import { draftOf, type DeviceDraft, type NodeDraft } from '../edit/draft';
import { editCluster, type ClusterEdit } from '../edit/edit-cluster';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import { draftsFromReport } from './from-report';
import { BARE_CLUSTER, type Taken } from './taken';

const MOST_KINDS = 200;
const LONGEST_GRES = 2000;

/** The configuration's devices stay, and learn their sockets from the report. */
function seated(devices: readonly DeviceDraft[], reported: readonly DeviceDraft[]): readonly DeviceDraft[] {
  if (devices.length === 0) return reported;
  const same = devices.length === reported.length && devices.every(({ name }, place) => name === reported[place]?.name);
  return same
    ? devices.map((device, place) => ({ ...device, seat: device.seat ?? reported[place]?.seat ?? null }))
    : devices;
}

function editFor(draft: NodeDraft, { cluster, types }: LoadedCluster): ClusterEdit {
  const { sockets, coresPerSocket, threadsPerCore, memory, partitions, ...rest } = draft;
  const measured = { sockets, coresPerSocket, threadsPerCore, memory };
  const names = expandHostlist(draft.hostlist);
  const known = (names.ok ? names.value : []).find((name) => cluster.nodesByName.has(name));
  const origin = types[cluster.nodesByName.get(known ?? '')?.type.index ?? -1];
  if (!origin)
    return { kind: 'add-type', change: { ...rest, ...measured, ...(partitions.length > 0 && { partitions }) } };
  const old = draftOf(origin, cluster);
  // Slurm reports the sockets that it sees, which may be NUMA domains or L3 groups.
  const agrees = origin.type.sockets === sockets && origin.type.coresPerSocket === coresPerSocket;
  const devices = old.socketsAs === 'sockets' ? seated(old.devices, draft.devices) : old.devices;
  return {
    kind: 'nodes',
    type: origin.id,
    change: { ...(agrees ? { threadsPerCore, memory } : measured), devices },
  };
}

/** scontrol's report is a whole cluster, unless it names nodes that are there. `slurmd -C` describes or adds one kind. */
export function takeReport(given: ClusterSource, text: string, keepsConfiguration: boolean): Taken {
  const nodes = readNodeReport(text);
  if (!nodes.ok) return nodes;
  const overfull = nodes.value.find(({ gres }) => gres.length > LONGEST_GRES);
  if (overfull) return fail(`the Gres of ${quoted(overfull.name)} is over the limit of ${LONGEST_GRES} characters`);
  const drafts = draftsFromReport(nodes.value);
  if (drafts.length === 0) return fail('it lists no node');
  if (drafts.length > MOST_KINDS) return fail(`it has more than ${MOST_KINDS} node types`);
  const { nodesByName } = loadCluster(given).cluster;
  const fresh =
    !keepsConfiguration &&
    nodes.value.some(({ partitions }) => partitions.length > 0) &&
    !nodes.value.every(({ name }) => nodesByName.has(name));
  let cluster = fresh ? BARE_CLUSTER : given;
  for (const draft of drafts) {
    const loaded = loadCluster(cluster);
    const edited = editCluster(cluster, editFor(draft, loaded), loaded);
    if (!edited.ok) return fail(`for ${draft.hostlist}: ${edited.problem}`);
    cluster = edited.value;
  }
  const unseated = drafts.some(({ devices }) => devices.some(({ seat }) => seat === null));
  const notes = [
    `${counted(nodes.value.length, 'node')} of ${counted(drafts.length, 'type')}.`,
    ...(fresh ? ['It does not show the site’s settings, so usual ones stand in.'] : []),
    ...(unseated ? ['It does not say which GPU sits on which socket.'] : []),
  ];
  return succeed({ cluster, notes });
}
