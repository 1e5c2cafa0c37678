import { at, maxBy, sumBy, unique } from '../../base/lists';
import { cpusPerCore, gpusOf, type Cluster, type NodeType } from '../../model/cluster';
import { isMigInstance } from '../../model/gres';
import type { Workload } from '../../plan/plan';
import { draftOf, partsPerSocket, type NodeDraft, type SocketsAs } from '../../site/edit/draft';
import type { Site as EditedSite } from '../../site/edit/site';
import { findCommand } from '../../syntax/command/edit-flags';
import { cardCount, usableCores } from '../measure/occupancy';
import { gpuShareOf, MIG_SLICES } from '../workload/gpu-shares';
import { queueAlternatives, type QueueChoices } from './queue-choices';
import { topologyAlternatives, type TopologyChoices } from './topology-choices';

export type Sharing = 'whole' | 'shard' | 'mps' | 'mig';

/** Changes to the configuration. What is absent stays as the site has it, so the empty candidate is the site today. */
export interface Candidate extends QueueChoices, TopologyChoices {
  readonly affinity?: boolean;
  readonly socketsAs?: SocketsAs;
  readonly enforceBinding?: boolean;
  /** Zero takes the setting away, in this and the next. */
  readonly restrictedCores?: number;
  readonly cpusPerGpu?: number;
  readonly defaultMemory?: { readonly per: 'CPU' | 'GPU'; readonly mebibytes: number };
  readonly sharing?: Sharing;
}

export interface Sweep {
  readonly candidates: readonly Candidate[];
  /** Choices that were not swept, and why. */
  readonly skipped: readonly string[];
}

interface Site {
  readonly cluster: Cluster;
  readonly drafts: readonly NodeDraft[];
  readonly gpuTypes: readonly NodeType[];
  readonly workload: Workload;
}

/** The other values that a choice could take, or why there are none. */
type Alternatives = readonly Candidate[] | string;

const least = (types: readonly NodeType[], value: (type: NodeType) => number): number =>
  Math.floor(types.reduce((low, type) => Math.min(low, value(type)), Infinity));
const usableCpus = (type: NodeType): number => usableCores(type) * cpusPerCore(type);
const isTied = ({ gpuTypes }: Site): boolean =>
  gpuTypes.some((type) => gpusOf(type).some(({ cores }) => cores !== null));

const someKindLacks = ({ workload }: Site, names: RegExp, among = /(?:)/): boolean =>
  workload.kinds.some(
    ({ flags }) =>
      among.test(flags) && !findCommand(`sbatch ${flags}`)?.flags.some(({ spec }) => names.test(spec.name)),
  );

function affinity(site: Site): Alternatives {
  const known = site.gpuTypes.some(({ hardware }) => hardware.gpuCores.some((cores) => cores !== null));
  if (!known && !isTied(site))
    return 'Affinity: nothing says where the GPUs sit. Place them in the drawing, or import nvidia-smi topo -m.';
  return isTied(site) ? [{ affinity: true }, { affinity: false }] : [{ affinity: true }];
}

function sockets({ drafts }: Site): Alternatives {
  const parts = (level: SocketsAs): number => sumBy(drafts, (draft) => partsPerSocket(draft, level));
  const levels = ['sockets', 'numa', 'l3'] as const;
  const distinct = levels.filter((level, place) => place === 0 || parts(level) > parts(at(levels, place - 1)));
  const others = distinct.filter((level) =>
    drafts.some((draft) => partsPerSocket(draft, level) !== partsPerSocket(draft, draft.socketsAs)),
  );
  return others.length > 0
    ? others.map((socketsAs) => ({ socketsAs }))
    : 'NUMA or L3 as socket: each socket is one NUMA domain and one L3 group.';
}

function restrictedCores({ gpuTypes, cluster: { settings } }: Site): Alternatives {
  if (!settings.rules.hasHashAndStepManagerSettings)
    return `RestrictedCoresPerGPU: Slurm ${settings.release} has no such key.`;
  const half = least(gpuTypes, (type) => usableCores(type) / gpusOf(type).length / 2);
  const now = maxBy(gpuTypes, (type) => type.restrictedCoresPerGpu);
  return [...new Set([0, half])].filter((count) => count !== now).map((count) => ({ restrictedCores: count }));
}

function cpusPerGpu(site: Site): Alternatives {
  if (!someKindLacks(site, /^cpus-per-(task|gpu)$/, /gpu|-G|mps|shard/))
    return 'DefCpuPerGPU: every GPU job of the workload names its CPUs.';
  const fair = least(site.gpuTypes, (type) => usableCpus(type) / cardCount(type));
  return unique([0, Math.floor(fair / 2), fair]).map((count) => ({ cpusPerGpu: count }));
}

function defaultMemory(site: Site): Alternatives {
  const { settings, nodeTypes } = site.cluster;
  if (!settings.select.tracksMemory) return 'Default memory: this cluster does not schedule memory.';
  if (!someKindLacks(site, /^mem(-per-(cpu|gpu))?$/))
    return 'Default memory: every job of the workload names its memory.';
  const usable = ({ memory, reservedMemory }: NodeType): number => memory - reservedMemory;
  const perCpu = least(nodeTypes, (type) => usable(type) / type.cpus);
  const perGpu = least(site.gpuTypes, (type) => usable(type) / cardCount(type) / 2);
  return [
    ...(perCpu > 0 ? [{ defaultMemory: { per: 'CPU', mebibytes: perCpu } } as const] : []),
    ...(perGpu > 0 && perGpu < Infinity ? [{ defaultMemory: { per: 'GPU', mebibytes: perGpu } } as const] : []),
  ];
}

/** The largest part of a GPU that a job of the workload needs; zero where all need whole ones. */
export const largestShare = ({ kinds }: Workload, cluster: Cluster): number =>
  maxBy(kinds, ({ flags }) => gpuShareOf(flags, cluster) ?? 0);

function sharing({ cluster, drafts, gpuTypes, workload }: Site): Alternatives {
  const share = largestShare(workload, cluster);
  if (share === 0)
    return 'Shards, MPS and MIG: no job of the workload needs only part of a GPU. Write a quarter as --gres=mps:25.';
  if (gpuTypes.some((type) => gpusOf(type).some(isMigInstance)))
    return 'Shards, MPS and MIG: the GPUs are already split into MIG instances.';
  const now = drafts.flatMap((draft) => draft.sharing)[0]?.name ?? 'whole';
  const nvidia = gpuTypes.every((type) => gpusOf(type).every(({ files }) => files[0]?.includes('nvidia')));
  const splits = nvidia && share * MIG_SLICES <= 3 && gpuTypes.every((type) => gpusOf(type).length > 1);
  const ways: Sharing[] = [
    'whole',
    'shard',
    ...(nvidia ? (['mps'] as const) : []),
    ...(splits ? (['mig'] as const) : []),
  ];
  return ways.filter((way) => way !== now).map((way) => ({ sharing: way }));
}

/** The site as it is comes first. */
const combinations = (choices: readonly Alternatives[]): Candidate[] =>
  choices.reduce<Candidate[]>(
    (sofar, choice) =>
      [{}, ...(typeof choice === 'string' ? [] : choice)].flatMap((one) =>
        sofar.map((candidate) => ({ ...candidate, ...one })),
      ),
    [{}],
  );

/**
 * Every combination of the choices of placement that can matter to this workload, and then those of the topology and
 * of the queue, each by themselves. `changes` says whether one alters the files.
 */
export function listCandidates(loaded: EditedSite, workload: Workload, changes: (one: Candidate) => boolean): Sweep {
  const { cluster, types } = loaded;
  const site = {
    cluster,
    workload,
    drafts: types.map((type) => draftOf(type, cluster)),
    gpuTypes: cluster.nodeTypes.filter((type) => gpusOf(type).length > 0),
  };
  const enforce = [{ enforceBinding: !cluster.settings.select.enforceBinding }];
  const forGpus =
    site.gpuTypes.length > 0
      ? [affinity(site), enforce, restrictedCores(site), cpusPerGpu(site), sharing(site)]
      : ['GPU settings: the cluster has no GPUs.'];
  const choices = [sockets(site), ...forGpus, defaultMemory(site)];
  // Other choices can make a tie matter that alters nothing by itself, but they then write it themselves.
  const combined = combinations(
    choices.map((choice) => (typeof choice === 'string' ? choice : choice.filter(changes))),
  );
  const ofQueue = queueAlternatives(loaded, workload);
  const ofTopology = topologyAlternatives(cluster, workload);
  const makesSense = (candidate: Candidate): boolean =>
    (candidate.affinity ?? isTied(site)) || !(candidate.enforceBinding || candidate.restrictedCores);
  return {
    candidates: [
      ...combined.filter(makesSense),
      ...combinations([ofTopology.blockSizes, ofTopology.jobFlags]).slice(1),
      ...ofTopology.smallJobFlags,
      ...combinations(ofQueue).slice(1),
    ],
    skipped: [...choices, ...ofTopology.skipped, ...ofQueue].filter((choice) => typeof choice === 'string'),
  };
}
