import { LIMITS } from '../../base/limits';
import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { counted } from '../../base/units';
import type { ClusterSource, Files } from '../../plan/plan';
import { PLACEMENT_KEYS, SLURM_KEYS } from '../../syntax/config/keys';
import { readHwloc } from '../../syntax/hardware/hwloc';
import type { Listing } from '../../syntax/hardware/listing';
import { readLscpu } from '../../syntax/hardware/lscpu';
import { readNodeReport } from '../../syntax/hardware/node-report';
import { readNvidiaTopo } from '../../syntax/hardware/nvidia-topo';
import { cleanText } from '../../syntax/saved-text';
import { totalsOf, type Totals } from '../describe';
import { draftOf } from '../draw/draft';
import { editCluster } from '../draw/edit-cluster';
import { settingsOf } from '../load/config-files';
import { loadCluster } from '../load/load-cluster';
import { baseName, kindOf, type FileKind } from './file-kind';
import { draftsFromReport } from './from-report';
import { describeListing, mergeListing } from './merge-listing';

export interface GivenFile {
  readonly name: string;
  readonly text: string;
}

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

type Sorted = GivenFile & { readonly kind: FileKind };
type Step = Result<{ cluster: ClusterSource; notes: string[] }, string>;

const LISTING_READERS = new Map<FileKind, (text: string) => Result<Listing, string>>([
  ['hwloc', readHwloc],
  ['lscpu', readLscpu],
  ['nvidia-smi topo', readNvidiaTopo],
]);

/** CPUs come before the GPUs that are placed by their ids. */
const ORDER: readonly FileKind[] = [
  'slurm.conf',
  'included',
  'gres.conf',
  'cgroup.conf',
  'host file',
  'node report',
  'lscpu',
  'hwloc',
  'nvidia-smi topo',
];

const CONFIGURATION_KINDS = ORDER.indexOf('host file');

const BARE_SLURM_CONF =
  'ClusterName=cluster\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nTaskPlugin=task/cgroup,task/affinity\n\n';

const withFile = (cluster: ClusterSource, name: string, text: string): ClusterSource => ({
  ...cluster,
  files: { ...cluster.files, [name]: text },
});

function takeListing(cluster: ClusterSource, listing: Listing, target: number): Step {
  const loaded = loadCluster(cluster);
  const type =
    loaded.cluster.nodesByName.get(listing.name ?? '')?.type.index ?? Math.min(target, loaded.types.length - 1);
  const origin = loaded.types[type];
  if (!origin) return fail('there is no node to describe yet');
  const { draft, notes } = mergeListing(draftOf(origin, loaded.cluster), listing);
  const edited = editCluster(cluster, { kind: 'nodes', type, change: draft }, loaded);
  return edited.ok
    ? succeed({ cluster: edited.value, notes: [`For ${draft.hostlist}: ${describeListing(listing)}.`, ...notes] })
    : edited;
}

/** A report of several nodes is the cluster. One of a single node describes the kind that has that node, or adds it. */
function takeReport(given: ClusterSource, text: string, keepsConfiguration: boolean): Step {
  const nodes = readNodeReport(text);
  if (!nodes.ok) return nodes;
  const drafts = draftsFromReport(nodes.value);
  if (drafts.length === 0 || drafts.length > 200)
    return fail(drafts.length === 0 ? 'it lists no node' : 'it has more than 200 kinds of node');
  const fresh = !keepsConfiguration && nodes.value.some(({ partitions }) => partitions.length > 0);
  let cluster: ClusterSource = fresh
    ? { files: { 'slurm.conf': BARE_SLURM_CONF, 'gres.conf': '', 'cgroup.conf': '' }, hardware: [] }
    : given;
  for (const [place, draft] of drafts.entries()) {
    const { sockets, coresPerSocket, threadsPerCore, memory, partitions, ...rest } = draft;
    const first = nodes.value.find(({ name }) => draft.hostlist.startsWith(name.replace(/\d+$/, '')))?.name ?? '';
    const type = fresh ? undefined : loadCluster(cluster).cluster.nodesByName.get(first)?.type.index;
    const measured = { sockets, coresPerSocket, threadsPerCore, memory };
    const edited = editCluster(
      cluster,
      type === undefined
        ? { kind: 'add-type', change: { ...rest, ...measured, ...(partitions.length > 0 && { partitions }) } }
        : { kind: 'nodes', type, change: measured },
    );
    if (!edited.ok) return fail(`${edited.problem} (kind ${place + 1})`);
    cluster = edited.value;
  }
  const unseated = drafts.some(({ devices }) => devices.some(({ seat }) => seat === null));
  const notes = [
    `${counted(nodes.value.length, 'node')} of ${counted(drafts.length, 'kind')}.`,
    ...(fresh ? ['It does not show the site’s settings, so usual ones stand in.'] : []),
    ...(unseated ? ['It does not say which GPU sits on which socket.'] : []),
  ];
  return succeed({ cluster, notes });
}

function takeFile(cluster: ClusterSource, { name, text, kind }: Sorted, target: number, hasSlurmConf: boolean): Step {
  const reader = LISTING_READERS.get(kind);
  if (text.length > LIMITS.fileBytes) return fail(`it is over the limit of ${LIMITS.fileBytes / 1e6} MB`);
  if (reader) {
    const listing = reader(text);
    return listing.ok ? takeListing(cluster, listing.value, target) : listing;
  }
  if (kind === 'node report') return takeReport(cluster, text, hasSlurmConf);
  if (kind === 'slurm.conf')
    return succeed({
      cluster: { files: { 'slurm.conf': text, 'gres.conf': '', 'cgroup.conf': '' }, hardware: [] },
      notes: [],
    });
  if (kind === 'gres.conf' || kind === 'cgroup.conf')
    return succeed({ cluster: withFile(cluster, kind, text), notes: [] });
  if (kind === 'included' || kind === 'host file')
    return succeed({ cluster: withFile(cluster, baseName(name), text), notes: [] });
  return fail(
    kind === 'unknown'
      ? 'it is none of the kinds of file that Stepscope reads'
      : `it is a ${kind}, not part of a cluster`,
  );
}

/** Pasted or renamed settings stand for slurm.conf, unless there is one or it includes them. */
function sortFiles(files: readonly GivenFile[], cluster: ClusterSource): Sorted[] {
  const sorted = files.map(({ name, text: saved }) => {
    const text = saved.length > LIMITS.fileBytes ? saved : cleanText(saved);
    return { name, text, kind: saved.length > LIMITS.fileBytes ? 'unknown' : kindOf(name, text) } satisfies Sorted;
  });
  const texts = [...sorted.map(({ text }) => text), ...Object.values(cluster.files)];
  const isIncluded = ({ name }: Sorted): boolean =>
    texts.some((text) =>
      [...text.matchAll(/^[ \t]*include[ \t]+(\S+)/gim)].some(([, path = '']) => baseName(path) === baseName(name)),
    );
  const main = sorted.some(({ kind }) => kind === 'slurm.conf')
    ? undefined
    : sorted.find((file) => file.kind === 'included' && !isIncluded(file));
  const settled = sorted.map((file): Sorted =>
    file === main
      ? { ...file, kind: 'slurm.conf' }
      : file.kind !== baseName(file.name) && isIncluded(file)
        ? { ...file, kind: 'included' }
        : file,
  );
  return settled.sort((a, b) => (ORDER.indexOf(a.kind) >>> 0) - (ORDER.indexOf(b.kind) >>> 0));
}

/** Brings files of any kind into a cluster. A listing of one node's hardware describes the node type at `target`. */
export function importFiles(start: ClusterSource, given: readonly GivenFile[], target = 0): Imported {
  const sorted = sortFiles(given, start);
  const hasSlurmConf = sorted.some(({ kind }) => kind === 'slurm.conf');
  let cluster = start;
  let siteFiles: Files | null = null;
  const files = sorted.map((file): FileOutcome => {
    const taken = takeFile(cluster, file, target, hasSlurmConf);
    if (taken.ok) cluster = taken.value.cluster;
    if (hasSlurmConf && ORDER.slice(0, CONFIGURATION_KINDS).includes(file.kind)) siteFiles = cluster.files;
    return {
      name: file.name,
      kind: file.kind,
      used: taken.ok,
      notes: taken.ok ? taken.value.notes : [`Not read: ${taken.problem.replace(/\.$/, '')}.`],
    };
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
    siteFiles,
    totals: totalsOf(loaded.cluster),
    irrelevant: hasSlurmConf ? unique(idle.map(({ name }) => SLURM_KEYS.get(name) ?? name)) : [],
    notModelled: loaded.findings.flatMap(({ severity, message }) => (severity === 'not-modelled' ? [message] : [])),
  };
}
