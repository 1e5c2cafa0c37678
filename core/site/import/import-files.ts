import { unique } from '../../base/lists';
import { baseName } from '../../base/paths';
import { fail, succeed } from '../../base/result';
import type { Finding } from '../../model/diagnostic';
import { releaseOf, running } from '../../plan/in-release';
import type { ClusterSource, Files } from '../../plan/plan';
import { SLURM_KEYS } from '../../syntax/config/keys';
import { isTopologyReport } from '../../syntax/config/topology-report';
import { promptHost, splitListings, type ListingFormat } from '../../syntax/hardware/split-listings';
import { plainText, withoutSurroundings } from '../../syntax/saved-text';
import { scriptInFile } from '../../syntax/shell/script-file';
import { clusterDiff } from '../config-diff';
import { describeCluster } from '../describe';
import { settingsOf, statementsOf } from '../load/config-files';
import { rulesOfKey } from '../load/key-status';
import { loadCluster } from '../load/load-cluster';
import type { Totals } from '../totals';
import { batchScriptsAmong, namesIn } from './batch-scripts';
import { bestFit, findType } from './choose-type';
import type { FileKind } from './file-kind';
import { passwordNotice } from './passwords';
import { readListings } from './read-listings';
import { seenRelease, type SeenRelease } from './seen-release';
import { sortFiles, type GivenFile, type SortedFile } from './sort-files';
import { isStandIn } from './stand-in';
import { EMPTY_SITE, isSameCluster, takeConfigFile, withHardwareOf } from './take-config';
import { takeDatabase, withDatabaseOf } from './take-database';
import { takeGresConfAlone } from './take-gres-conf';
import { takeListing, type TypeChoice } from './take-listing';
import { takeReport } from './take-report';
import { takeTopology, withTopologyOf } from './take-topology';
import type { Site, Taken } from './taken';

export type { GivenFile, TypeChoice };

/** What became of a file, or of one of several listings in it. */
export interface FileOutcome {
  /** Stays the same when the same files are imported again. */
  readonly key: string;
  readonly name: string;
  readonly kind: FileKind;
  readonly used: boolean;
  readonly notes: readonly string[];
  /** For a listing of one node: the node types that it could describe, and the one that it was taken to. */
  readonly choices?: readonly TypeChoice[];
  readonly target?: string | null;
}

export interface ImportOptions {
  /** The plan's, where its cluster is a site's. */
  readonly siteFiles?: Files;
  /** The node type that a listing describes, unless it suits another better. */
  readonly target?: string;
  /** By an outcome's key: the choice, or a node of the type, that this listing describes in any case. */
  readonly targets?: Readonly<Record<string, string>>;
  /** The release to take, whatever the files show. */
  readonly slurm?: string;
}

export interface Imported {
  readonly cluster: ClusterSource;
  /** What the plan's `siteFiles` become; null where the cluster is not a site's own configuration. */
  readonly siteFiles: Files | null;
  /** What the plan's `slurm` becomes: the release that the files show, or else the one that it had. */
  readonly slurm: string;
  /** Says so where a file shows a release. */
  readonly releaseNote: string | null;
  /** The cluster that was there is gone. */
  readonly replaced: boolean;
  readonly files: readonly FileOutcome[];
  /** Batch scripts, each to become a job. */
  readonly scripts: readonly GivenFile[];
  /** From the files as they were in the plan. */
  readonly diff: string;
  readonly totals: Totals;
  /** The errors and warnings that come with the import, the most important first. */
  readonly problems: readonly Finding[];
  /** Keys of slurm.conf that have no bearing on placement. */
  readonly irrelevant: readonly string[];
  readonly notModelled: readonly string[];
  /** Says where the files that come into the plan hold a password; null where they hold none. */
  readonly passwords: string | null;
}

const MOST_LISTINGS = 200;

/** Each says more, or more exactly, than those before it. */
const LISTING_ORDER: readonly FileKind[] = [
  'slurmd -C',
  'lscpu',
  'lscpu -p',
  'hwloc',
  'nvidia-smi topo',
  'nvidia-smi -L',
  'nvidia-smi -q',
];
const CONFIG_ORDER: readonly FileKind[] = ['slurm.conf', 'included', 'gres.conf', 'cgroup.conf', 'host file'];

const isTopology = ({ kind }: SortedFile): boolean => kind.startsWith('topology');

const asTopologyReport = (file: SortedFile): SortedFile => ({ ...file, kind: 'topology report' });

/** An import as it goes on, file by file. */
class Importing {
  readonly outcomes: FileOutcome[] = [];
  replaced = false;

  constructor(public site: Site) {}

  record({ place, name, kind }: SortedFile, taken: Taken, more: Partial<FileOutcome> = {}): void {
    if (taken.ok) {
      this.site = taken.value.site;
      this.replaced ||= taken.value.replaced ?? false;
    }
    const notes = taken.ok ? taken.value.notes : [`Not read: ${taken.problem}.`];
    this.outcomes.push({ key: String(place), name, kind, used: taken.ok, notes, ...more });
  }
}

function takeConfiguration(importing: Importing, files: readonly SortedFile[], hasMain: boolean): void {
  const earlier = importing.site;
  if (hasMain) importing.site = EMPTY_SITE;
  for (const file of files.toSorted((a, b) => CONFIG_ORDER.indexOf(a.kind) - CONFIG_ORDER.indexOf(b.kind))) {
    if (!file.home || isTopology(file)) continue;
    const change = { ...takeConfigFile(importing.site, file, file.home), replaced: hasMain };
    const isAlone = file.kind === 'gres.conf' && !hasMain;
    importing.record(
      file,
      isAlone ? takeGresConfAlone(importing.site, change, withoutSurroundings(file.saved)) : succeed(change),
    );
  }
  if (!hasMain) return;
  const site = withHardwareOf(earlier, importing.site);
  importing.site = withDatabaseOf(earlier, site, isSameCluster(earlier, site));
}

/** gpu01.txt and gpu01-smi.txt may both be named after gpu01. */
function stemsOf(name: string): string[] {
  const stem = name.replace(/\..*/, '');
  return [stem, ...stem.split(/[-_ ]/)];
}

/** The prompt above a file's first listing is not a part of its cleaned text. */
function firstHostIn({ saved }: SortedFile): string | null {
  const [first = ''] = plainText(saved.slice(0, 1000)).trimStart().split('\n');
  return promptHost(first);
}

function takeListings(
  importing: Importing,
  files: readonly SortedFile[],
  hasMain: boolean,
  options: ImportOptions,
): void {
  const split = files.map((file) => ({ file, texts: splitListings(file.text, MOST_LISTINGS + 1) }));
  for (const { file, texts } of split) {
    const reports = texts.flatMap(({ format, text }) => (format === 'node report' ? text : []));
    if (reports.length > 0)
      importing.record(file, takeReport(importing.site, reports.join('\n'), hasMain), { kind: 'node report' });
  }
  const loaded = loadCluster(importing.site.cluster);
  const all = split
    .flatMap(({ file, texts }) =>
      readListings(texts, (name) => findType(loaded, name)?.id).map((listing, part) => ({ ...listing, file, part })),
    )
    .sort((a, b) => LISTING_ORDER.indexOf(a.format) - LISTING_ORDER.indexOf(b.format));
  if (all.length > MOST_LISTINGS) {
    const problem = fail(`one import is limited to ${MOST_LISTINGS} listings of different nodes`);
    for (const file of unique(all.map((listing) => listing.file)))
      importing.record(file, problem, { key: `${file.place}.0` });
    return;
  }
  // An lscpu that suits several types is most likely of the node whose GPUs were listed with it.
  const withGpus = all.flatMap(({ read }) => (read.ok && read.value.gpus?.length ? read.value : []))[0];
  const companion = withGpus && bestFit(loaded, withGpus, [options.target])?.id;
  for (const { file, part, format, host, read } of all) {
    const key = `${file.place}.${part}`;
    if (!read.ok) {
      importing.record(file, read, { key, kind: format });
      continue;
    }
    const { taken, ...chosen } = takeListing(importing.site, read.value, {
      chosen: options.targets?.[key],
      selected: importing.replaced ? undefined : options.target,
      hosts: [host ?? firstHostIn(file), ...file.name.split(/[/\\]/).reverse().flatMap(stemsOf)],
      preferred: [host, companion],
      byNameOnly: format === 'slurmd -C',
    });
    importing.record(file, taken, { key, kind: format, ...chosen });
  }
}

const isListing = (kind: FileKind): kind is ListingFormat => kind === 'node report' || LISTING_ORDER.includes(kind);

function summarise(
  start: ClusterSource,
  { site: { cluster }, replaced }: Importing,
): Pick<Imported, 'diff' | 'totals' | 'problems' | 'irrelevant' | 'notModelled'> {
  const { findings, totals } = describeCluster(cluster);
  const known = new Set(replaced ? [] : describeCluster(start).findings.map(({ message }) => message));
  const withSeverity = (wanted: Finding['severity']): Finding[] =>
    findings.filter(({ severity, message }) => severity === wanted && !known.has(message));
  const reported = new Set(findings.map(({ file, span }) => `${file}:${span.start}`));
  const idle = settingsOf(replaced ? statementsOf(cluster.files, 'slurm.conf') : []).filter(
    ({ name, file, span }) =>
      SLURM_KEYS.has(name) &&
      rulesOfKey('slurm.conf', name)[0]?.status !== 'modelled' &&
      !reported.has(`${file}:${span.start}`),
  );
  return {
    diff: clusterDiff(start, cluster),
    totals,
    problems: [...withSeverity('error'), ...withSeverity('warning')],
    irrelevant: unique(idle.map(({ name }) => SLURM_KEYS.get(name) ?? name)),
    notModelled: unique(withSeverity('not-modelled').map(({ message }) => message)),
  };
}

/** A file that is good for nothing else, such as the output of `sinfo -V`, is still good for its version. */
function withReleaseNotes(outcomes: readonly FileOutcome[], seen: SeenRelease | null): FileOutcome[] {
  const told = [...outcomes];
  for (const [file, note] of seen?.notes ?? []) {
    const place = told.findIndex(({ key }) => key.split('.')[0] === String(file.place));
    const outcome = told[place];
    if (!outcome) continue;
    const rest = file.foreign ? [`Nothing else is read: ${file.problem}.`] : [];
    told[place] =
      file.problem === null
        ? { ...outcome, notes: [...outcome.notes, note] }
        : { ...outcome, kind: 'version', used: true, notes: [note, ...rest] };
  }
  return told;
}

/** Works out what files of any kind make of a cluster. A file that is not read changes nothing. */
export function importFiles(start: ClusterSource, given: readonly GivenFile[], options: ImportOptions = {}): Imported {
  const earlier = { cluster: start, siteFiles: options.siteFiles ?? null };
  const importing = new Importing(earlier);
  const sorted = sortFiles(given, start.files, isStandIn(importing.site));
  const readable = sorted.filter(({ problem }) => problem === null);
  const hasMain = readable.some(({ kind }) => kind === 'slurm.conf');
  takeConfiguration(importing, readable, hasMain);
  const listings = readable.filter(({ kind }) => isListing(kind));
  if (listings.length > 0) takeListings(importing, listings, hasMain, options);
  // Files before reports, which give way to them, and all after the listings that may bring their nodes.
  // One session at a terminal may hold a report beside its listings.
  const reports = listings.filter(({ text }) => isTopologyReport(text)).map(asTopologyReport);
  const topologies = [...readable.filter(isTopology), ...reports].sort((a, b) => Number(!a.home) - Number(!b.home));
  for (const file of topologies)
    importing.record(file, takeTopology(importing.site, file, hasMain), { key: `${file.place}.topology` });
  if (importing.replaced && topologies.length === 0) importing.site = withTopologyOf(earlier, importing.site);
  const databases = readable.filter(({ kind }) => kind === 'sacctmgr');
  for (const file of databases) importing.record(file, succeed(takeDatabase(importing.site, file)));

  const scripts = readable.filter(({ kind }) => kind === 'script');
  // A site's folder holds prologs and epilogs, which are not jobs.
  const jobs = batchScriptsAmong(scripts.filter(({ text }) => !hasMain || /^#(SBATCH|PBS)|^[ \t]*srun /m.test(text)));
  for (const file of jobs) importing.record(file, succeed({ site: importing.site, notes: ['It becomes a job.'] }));
  const named = namesIn(jobs.map(({ text }) => text).join('\n'));
  for (const file of sorted.filter((other) => !jobs.includes(other))) {
    const problem = scripts.includes(file) ? 'it is a script with no #SBATCH line and no srun' : file.problem;
    if (problem === null) continue;
    const beside = succeed({ site: importing.site, notes: ['It goes with the job whose script reads it.'] });
    if (named.has(baseName(file.path))) importing.record({ ...file, kind: 'script' }, beside);
    else importing.record(file, fail(problem));
  }
  const seen = seenRelease(sorted, options.slurm);
  const slurm = options.slurm ?? seen?.name ?? releaseOf(start);
  importing.site = { ...importing.site, cluster: running(importing.site.cluster, slurm) };
  const { files, paths } = importing.site.cluster;
  const arrived = Object.entries(files).flatMap(([name, text]) =>
    readable.some(({ home }) => home?.name === name) ? [{ name: paths?.[name] ?? name, text }] : [],
  );
  const jobScripts = jobs.map(({ name, saved }) => ({ name, text: scriptInFile(saved) }));
  return {
    ...importing.site,
    replaced: importing.replaced,
    slurm,
    releaseNote: seen?.note ?? null,
    files: withReleaseNotes(importing.outcomes, seen),
    scripts: jobScripts,
    passwords: passwordNotice([...arrived, ...databases, ...jobScripts]),
    ...summarise(start, importing),
  };
}
