import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { ClusterSource, Files } from '../../plan/plan';
import { PLACEMENT_KEYS, SLURM_KEYS } from '../../syntax/config/keys';
import { readHwloc } from '../../syntax/hardware/hwloc';
import type { Listing } from '../../syntax/hardware/listing';
import { readLscpu } from '../../syntax/hardware/lscpu';
import { readNvidiaTopo } from '../../syntax/hardware/nvidia-topo';
import { withoutSurroundings } from '../../syntax/saved-text';
import { totalsOf, type Totals } from '../describe';
import { draftOf, type NodeDraft } from '../edit/draft';
import { editCluster } from '../edit/edit-cluster';
import { settingsOf } from '../load/config-files';
import { loadCluster } from '../load/load-cluster';
import { baseName, type FileKind } from './file-kind';
import { impliedShape } from './implied-shape';
import { describeListing, mergeListing } from './merge-listing';
import { CONFIGURATION, sortFiles, type GivenFile, type SortedFile } from './sort-files';
import { takeGresConfAlone } from './take-gres-conf';
import { takeReport } from './take-report';
import { BARE_CLUSTER, withFile, type Taken } from './taken';

export type { GivenFile };

export interface FileOutcome {
  readonly name: string;
  readonly kind: FileKind;
  readonly used: boolean;
  readonly notes: readonly string[];
}

export interface Imported {
  readonly cluster: ClusterSource;
  readonly files: readonly FileOutcome[];
  /** The site's own configuration as it was read, for the plan's `siteFiles`; null where no slurm.conf came. */
  readonly siteFiles: Files | null;
  readonly totals: Totals;
  /** Keys of slurm.conf that have no bearing on placement. */
  readonly irrelevant: readonly string[];
  readonly notModelled: readonly string[];
}

interface Batch {
  readonly target: string | undefined;
  readonly kinds: ReadonlySet<FileKind>;
}

const LISTING_READERS = new Map<FileKind, (text: string) => Result<Listing, string>>([
  ['hwloc', readHwloc],
  ['lscpu', readLscpu],
  ['nvidia-smi topo', readNvidiaTopo],
]);

/** nvidia-smi lists no cores. Where its CPU ids cannot be this node's, and nothing better came, they give the shape. */
function withShape(
  listing: Listing,
  { sockets, coresPerSocket, threadsPerCore }: NodeDraft,
  { kinds }: Batch,
): Listing {
  const described = (['slurm.conf', 'node report', 'lscpu', 'hwloc'] as const).some((kind) => kinds.has(kind));
  const fits = (listing.gpus ?? []).every(({ cpus }) =>
    (cpus ?? []).every((cpu) => cpu < sockets * coresPerSocket * threadsPerCore),
  );
  const shape = described || fits ? null : impliedShape(listing);
  const caution =
    'The sockets and cores are inferred from the CPUs beside its GPUs, where a NUMA domain can pass for a socket and a thread for a core. Import lscpu -p to be sure.';
  return shape ? { ...listing, ...shape, notes: [...listing.notes, caution] } : listing;
}

function takeListing(cluster: ClusterSource, given: Listing, batch: Batch): Taken {
  const loaded = loadCluster(cluster);
  const named = loaded.cluster.nodesByName.get(given.name ?? '')?.type.index;
  const type =
    named ??
    Math.max(
      0,
      loaded.types.findIndex(({ id }) => id === batch.target),
    );
  const origin = loaded.types[type];
  if (!origin) return fail('there is no node to describe yet');
  const old = draftOf(origin, loaded.cluster);
  const listing = withShape(given, old, batch);
  const { draft, notes } = mergeListing(old, listing);
  const edited = editCluster(cluster, { kind: 'nodes', type: origin.id, change: draft }, loaded);
  return edited.ok
    ? succeed({ cluster: edited.value, notes: [`For ${draft.hostlist}: ${describeListing(listing)}.`, ...notes] })
    : edited;
}

function takeFile(cluster: ClusterSource, { name, text, kind, passedOver }: SortedFile, batch: Batch): Taken {
  if (passedOver !== null) return fail(passedOver);
  const listing = LISTING_READERS.get(kind)?.(text);
  if (listing) return listing.ok ? takeListing(cluster, listing.value, batch) : listing;
  if (kind === 'node report') return takeReport(cluster, text, batch.kinds.has('slurm.conf'));
  if (kind === 'gres.conf' && !batch.kinds.has('slurm.conf')) return takeGresConfAlone(cluster, text);
  const ownName = kind === 'included' || kind === 'host file' ? baseName(name) : kind;
  return succeed({ cluster: withFile(kind === 'slurm.conf' ? BARE_CLUSTER : cluster, ownName, text), notes: [] });
}

/** The files as they are on the site's disk, for a diff to apply there. Pasted text has the clipboard's line breaks. */
function asSaved(files: Files, given: readonly SortedFile[]): Files {
  const read = given.filter(({ passedOver }) => passedOver === null);
  const saved = new Map(read.map(({ name, saved: text }) => [baseName(name), text]));
  return Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, withoutSurroundings(saved.get(name) ?? text)]),
  );
}

/** Brings files of any kind into a cluster. A listing of one node's hardware describes the node type at `target`. */
export function importFiles(start: ClusterSource, given: readonly GivenFile[], target?: string): Imported {
  const sorted = sortFiles(given, start.files);
  const batch = {
    target,
    kinds: new Set(sorted.flatMap(({ kind, passedOver }) => (passedOver === null ? [kind] : []))),
  };
  const hasSlurmConf = batch.kinds.has('slurm.conf');
  let cluster = start;
  let siteFiles = null as Files | null;
  const files = sorted.map((file): FileOutcome => {
    const taken = takeFile(cluster, file, batch);
    if (taken.ok) cluster = taken.value.cluster;
    if (hasSlurmConf && CONFIGURATION.includes(file.kind)) siteFiles = cluster.files;
    const notes = taken.ok ? taken.value.notes : [`Not read: ${taken.problem.replace(/\.$/, '')}.`];
    return { name: file.name, kind: file.kind, used: taken.ok, notes };
  });
  const loaded = loadCluster(cluster);
  const reported = new Set(loaded.findings.map(({ file, span }) => `${file}:${span.start}`));
  const idle = settingsOf(loaded.statements).filter(
    ({ name, file, span }) =>
      SLURM_KEYS.has(name) && !PLACEMENT_KEYS.has(name) && !reported.has(`${file}:${span.start}`),
  );
  return {
    cluster,
    files,
    siteFiles: siteFiles && asSaved(siteFiles, sorted),
    totals: totalsOf(loaded.cluster),
    irrelevant: hasSlurmConf ? unique(idle.map(({ name }) => SLURM_KEYS.get(name) ?? name)) : [],
    notModelled: unique(
      loaded.findings.flatMap(({ severity, message }) => (severity === 'not-modelled' ? [message] : [])),
    ),
  };
}
