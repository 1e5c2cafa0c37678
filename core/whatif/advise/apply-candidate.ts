import { succeed, type Result } from '../../base/result';
import type { ClusterSource } from '../../plan/plan';
import { editDevices } from '../../site/edit/device-edits';
import type { NodeDraft } from '../../site/edit/draft';
import { editCluster } from '../../site/edit/edit-cluster';
import { redrawAll } from '../../site/edit/redraw';
import { setSetting, setWords } from '../../site/edit/set-setting';
import { loadCluster } from '../../site/load/load-cluster';
import { nodeLineEdits } from '../../site/edit/write-nodes';
import { subjectOf } from '../../syntax/config/statements';
import { applyEdits, setPairs } from '../../syntax/config/text-edits';
import { gpusOf } from '../measure/occupancy';
import { MIG_SLICES, MPS_PER_GPU, SHARDS_PER_GPU } from '../workload/gpu-shares';
import type { Candidate, Sharing } from './choices';

type Edit = (source: ClusterSource) => Result<ClusterSource, string>;

const tie =
  (tied: boolean): Edit =>
  (source) =>
    redrawAll(source, ({ devices }) => ({
      devices: devices.map((device) =>
        device.name === 'gpu' ? { ...device, tied: tied && (device.tied || device.seat !== null) } : device,
      ),
    }));

const enforce =
  (on: boolean): Edit =>
  (source) =>
    succeed({
      ...source,
      files: setWords(
        source.files,
        'SelectTypeParameters',
        /^enforce_binding_gres$/i,
        on ? ['ENFORCE_BINDING_GRES'] : [],
        'CR_Core_Memory',
      ),
    });

const restrict =
  (count: number): Edit =>
  (source) => {
    const loaded = loadCluster(source);
    const names = loaded.types.flatMap((kind) => (gpusOf(kind.type).length > 0 ? kind.names : []));
    const edits = nodeLineEdits(
      { files: source.files, loaded, before: new Set(names), after: names },
      { RestrictedCoresPerGPU: count > 0 ? String(count) : null },
      {},
    );
    return succeed({ ...source, files: applyEdits(source.files, edits) });
  };

/** A partition's own default would win over the cluster's, so it goes. */
const setDefaults =
  (values: Readonly<Record<string, string | null>>): Edit =>
  (source) => {
    const cleared = Object.fromEntries(Object.keys(values).map((key) => [key, null]));
    const partitions = loadCluster(source).statements.filter((statement) => subjectOf(statement) === 'partitionname');
    const files = applyEdits(
      source.files,
      partitions.flatMap((statement) => setPairs(statement, cleared)),
    );
    return succeed({
      ...source,
      files: Object.entries(values).reduce((sofar, [key, value]) => setSetting(sofar, 'slurm.conf', key, value), files),
    });
  };

function shareGpus(draft: NodeDraft, way: Sharing, share: number): NodeDraft {
  const device = draft.devices.findLastIndex(({ name }) => name === 'gpu');
  if (device < 0) return draft;
  if (way === 'shard' || way === 'mps')
    return editDevices(draft, { kind: 'share', name: way, each: way === 'mps' ? MPS_PER_GPU : SHARDS_PER_GPU });
  const whole = editDevices(draft, { kind: 'share', name: null, each: 0 });
  const slices = Math.ceil(share * MIG_SLICES);
  return way === 'whole'
    ? whole
    : editDevices(whole, { kind: 'split', device, instances: Math.floor(MIG_SLICES / slices), profile: `${slices}g` });
}

/** `share` is the part of a GPU that a MIG instance has to hold. */
export function applyCandidate(
  source: ClusterSource,
  candidate: Candidate,
  share: number,
): Result<ClusterSource, string> {
  const { affinity, socketsAs, enforceBinding, restrictedCores, cpusPerGpu, defaultMemory, sharing } = candidate;
  const memory = String(defaultMemory?.mebibytes);
  const edits: (Edit | false)[] = [
    socketsAs !== undefined && ((given) => editCluster(given, { kind: 'sockets-as', socketsAs })),
    affinity !== undefined && tie(affinity),
    sharing !== undefined && ((given) => redrawAll(given, (draft) => shareGpus(draft, sharing, share))),
    enforceBinding !== undefined && enforce(enforceBinding),
    restrictedCores !== undefined && restrict(restrictedCores),
    cpusPerGpu !== undefined && setDefaults({ DefCpuPerGPU: cpusPerGpu > 0 ? String(cpusPerGpu) : null }),
    defaultMemory !== undefined &&
      setDefaults(
        defaultMemory.per === 'GPU' ? { DefMemPerGPU: memory } : { DefMemPerNode: null, DefMemPerCPU: memory },
      ),
  ];
  return edits.reduce<Result<ClusterSource, string>>(
    (sofar, edit) => (sofar.ok && edit ? edit(sofar.value) : sofar),
    succeed(source),
  );
}
