import * as Bits from '../../base/bitmap';
import { defined } from '../../base/data';
import { compareNames, formatHostlist } from '../../base/hostlist';
import { fail, succeed } from '../../base/result';
import { quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import { coreCount, gpusOf } from '../../model/cluster';
import { firstExample } from '../../plan/catalogue';
import type { GpuFacts, HardwareFacts } from '../../plan/plan';
import type { Listing, ListingGpu } from '../../syntax/hardware/listing';
import { knownGpus } from '../edit/gpu-facts';
import { loadCluster, typeOfNode, type LoadedCluster } from '../load/load-cluster';
import { nodesOfFacts } from '../load/node-types';
import { detectorOfType, type LoadedType } from '../load/nodes';
import { agreesWith, bestFit, findType, highestCpu } from './choose-type';
import { coresBeside, cpusBeside, matchGpus, wholeGpus, type Layout } from './gpu-cores';
import {
  describeListing,
  gpusListed,
  isSameShape,
  layoutOf,
  rangesOf,
  shapeOf,
  withFacts,
  withListing,
} from './listed-facts';
import { identifiedGpus, identifiesGpus, identityNotes, wiredGpus } from './listed-gpus';
import { drawStandIn, haveSameText, isStandIn } from './stand-in';
import type { Change, Site, Taken } from './taken';

/** In place of a node type's id: draw the listed node anew. */
const NEW_TYPE = '';

export interface TypeChoice {
  /** A node type's id, or empty for a new one. */
  readonly id: string;
  readonly label: string;
}

export interface ListingHints {
  /** What the user chose for this listing. */
  readonly chosen: string | undefined;
  /** The node type that is selected in the editor. */
  readonly selected: string | undefined;
  /** Words that may name the node that it is of: its prompt's host, and parts of its file's name. */
  readonly hosts: readonly (string | null)[];
  /** Nodes or types that settle a tie. */
  readonly preferred: readonly (string | null | undefined)[];
  /** Only the nodes that it names will do. */
  readonly byNameOnly: boolean;
}

export interface TakenListing {
  readonly taken: Taken;
  readonly choices: readonly TypeChoice[];
  /** One of the choices; null where none suits it. */
  readonly target: string | null;
}

const UNKNOWN_GPU: ListingGpu = { cpus: null, numa: null, type: null, links: null };

const IN_A_JOB = 'was taken inside a job, which hides some CPUs';

/** Whether a listing can be of the node that an entry of a stand-in was drawn from. */
function couldBe(entry: HardwareFacts, listing: Listing): boolean {
  const { shape = shapeOf(listing), gpus = gpusListed(listing) } = entry.listed ?? {};
  const [shown, shownGpus] = [shapeOf(listing), gpusListed(listing)];
  const names = nodesOfFacts(entry) ?? [];
  if (listing.names && !entry.nodes?.startsWith('node') && !names.includes(hostsOf(listing)[0] ?? '')) return false;
  if (shape && shown && !isSameShape(shape, shown)) return false;
  const highest = highestCpu(gpus?.map((gpu) => ({ cpus: cpusBeside(gpu) })));
  const ids = entry.listed?.shape ? entry.osCpus : listing.osCpus;
  if (shape && !ids?.includes(highest) && highest >= coreCount(shape) * shape.threadsPerCore) return false;
  const differs = gpus?.some(({ cpus }, gpu) => cpus !== null && (shownGpus?.[gpu]?.cpus ?? cpus) !== cpus);
  return !gpus || !shownGpus || (gpus.length === shownGpus.length && !differs);
}

const hostsOf = ({ names = [] }: Listing): string[] =>
  names
    .map((name) => name.replace(/\..*/, ''))
    .filter((name) => /^[\w-]{1,63}$/.test(name) && !/^(all|default)$/i.test(name));

/** The one of these nodes that a listing was taken on. */
function nodeOf(names: readonly string[], listing: Listing, { hosts }: ListingHints): string | undefined {
  const said = hostsOf(listing);
  const named = (said.length > 0 ? said : hosts).find((host) => host !== null && names.includes(host));
  return named ?? (names.length === 1 && said.length === 0 ? names[0] : undefined);
}

function freshNames(entries: readonly HardwareFacts[], listing: Listing): string {
  const taken = new Set(entries.flatMap((entry) => nodesOfFacts(entry) ?? []));
  const hosts = hostsOf(listing).filter((name) => !taken.has(name));
  if (hosts.length > 0) return formatHostlist(hosts.sort(compareNames));
  let number = 1;
  while (taken.has(`node${number}`) || taken.has(`node${number + 1}`)) number += 2;
  return `node[${number}-${number + 1}]`;
}

/** Adds a node type to a stand-in, or with `place` draws one again. */
function draw(
  entries: readonly HardwareFacts[],
  place: number,
  listing: Listing,
  hints: ListingHints,
): Change & { nodes: string } {
  const old = entries[place];
  // What was only inferred gives way to what is shown.
  const start = old?.listed?.shape ? old : { nodes: old?.nodes, gpus: old?.gpus, listed: old?.listed };
  const others = entries.filter((entry) => entry !== old);
  const keepsNames = old?.nodes !== undefined && (hostsOf(listing).length === 0 || !old.nodes.startsWith('node['));
  const nodes = keepsNames ? old.nodes : freshNames(others, listing);
  const node = nodeOf(nodesOfFacts({ nodes }) ?? [], listing, hints);
  const shown = listing.gpus ?? [];
  const gpus =
    identifiesGpus(shown) || (start.gpus && listing.gpus) ? identifiedGpus(start.gpus, shown, node) : start.gpus;
  const facts = withListing({ ...start, nodes, gpus }, listing);
  const cluster = drawStandIn(old ? entries.with(place, facts) : [...entries, facts]);
  const notes = [
    listing.confined && `It ${IN_A_JOB}, so the node may be larger than it is drawn.`,
    !facts.listed?.shape &&
      'The sockets and cores are inferred from the CPUs beside its GPUs, where a NUMA domain can pass for a socket and a thread for a core. Import lscpu -p to be sure.',
    shown.length > 0 &&
      !gpus?.every(({ file }) => file) &&
      'GPU N is drawn as /dev/nvidiaN, which on the real node it may not be. Import nvidia-smi -q to be sure.',
    ...identityNotes(gpus ?? [], shown, node),
  ];
  return { site: { cluster, siteFiles: null }, nodes, notes: notes.flatMap((note) => note || []) };
}

function layoutOfType({ type }: LoadedType, facts: HardwareFacts): Layout {
  const { sockets } = type.hardware;
  const configured = { sockets, coresPerSocket: coreCount(type) / sockets, threadsPerCore: type.threadsPerCore };
  return layoutOf(facts.listed?.shape ?? configured, facts);
}

/** Where each of Slurm's devices sits, and what to say about that. A finer locality that agrees with the listing stays. */
function locateGpus(origin: LoadedType, facts: HardwareFacts): { gpuCores: (string | null)[]; note: string } {
  const { type } = origin;
  const { gpus = [] } = facts.listed ?? {};
  const near = coresBeside(gpus, layoutOfType(origin, facts));
  const places = matchGpus(type, gpus, near);
  const gpuCores = (places ?? gpusOf(type).map(() => -1)).map((gpu, device) => {
    const [shown, known] = [near[gpu], type.hardware.gpuCores[device]];
    return rangesOf(known && (!shown || Bits.isEmpty(Bits.without(known, shown))) ? known : shown);
  });
  const unlocated = near.filter((cores) => cores === null).length;
  const note = !places
    ? 'It does not show which of its GPUs are the ones that slurm.conf declares, so their sockets stay as they were.'
    : unlocated > 0
      ? `It does not show the socket of ${counted(unlocated, 'GPU')} on a node of this shape. Import lscpu -p too.`
      : new Set(near).size > 1
        ? 'It numbers GPUs by PCI bus, and GPU N need not be /dev/nvidiaN. Unless Cores= says otherwise, the two orders are taken to be the same.'
        : '';
  return { gpuCores, note };
}

/**
 * The GPUs on the bus, where listings tell them apart or AutoDetect would find them. Another count than the declared
 * one is a finding of its own, and is believed only of a listing that shows more and names each.
 */
function gpusOnBus(
  origin: LoadedType,
  facts: HardwareFacts,
  listing: Listing,
  node: string | undefined,
): GpuFacts[] | undefined {
  const { type, gresLines } = origin;
  const { gpus: listed = [], shape } = facts.listed ?? {};
  const tellsOrder = identifiesGpus(listing.gpus) || listed.some(({ cpus, numa }) => (cpus ?? numa) !== null);
  const isWanted = facts.gpus !== undefined || identifiesGpus(listing.gpus) || detectorOfType(origin) !== null;
  const spare = listed.length - (wholeGpus(type)?.length ?? listed.length);
  const isSure = identifiesGpus(listing.gpus) || facts.gpus?.length === listed.length;
  const isWhole = listed.length > 0 && (spare === 0 || (spare > 0 && isSure));
  if (!isWanted || !isWhole || !(tellsOrder || facts.gpus?.length === listed.length)) return undefined;
  // A site may name a GPU by another of its files, such as /dev/dri/card1.
  const named = gresLines.flatMap(({ name, devices }) => (name === 'gpu' ? devices.map(([file]) => file) : []));
  const fits = named.length === 0 || listing.gpus?.some(({ file }) => named.includes(file));
  const shown = listing.gpus?.map((gpu) => (fits ? gpu : { ...gpu, file: undefined }));
  const known = facts.gpus ? knownGpus(origin) : undefined;
  const gpus = identifiedGpus(known, shown ?? listed.map(() => UNKNOWN_GPU), node);
  const sameCores = !shape || coreCount(shape) === coreCount(type);
  const near = sameCores ? coresBeside(listed, layoutOfType(origin, facts)) : [];
  return wiredGpus(
    gpus,
    near,
    listed.map(({ links }) => links),
    coreCount(type),
  );
}

/** A listing describes hardware. The files stay as they are, and where they differ from it that is a finding. */
function describe(site: Site, loaded: LoadedCluster, origin: LoadedType, given: Listing, hints: ListingHints): Taken {
  const { type } = origin;
  const listing = given.confined ? { gpus: given.gpus, notes: [] } : given;
  if (given.confined && !given.gpus?.length) return fail(`it ${IN_A_JOB}. Take it outside a job`);
  const merged = withListing(origin.facts, listing);
  const { shape, gpus } = merged.listed ?? {};
  const agrees = shape && agreesWith(type, shape, [merged.numaPerSocket, merged.l3PerSocket]);
  const located = gpus?.some(({ cpus, numa }) => cpus !== null || numa !== null) ? locateGpus(origin, merged) : null;
  const sameCores = !shape || coreCount(shape) === coreCount(type);
  const node = nodeOf(origin.names, given, hints);
  const onBus = gpusOnBus(origin, merged, listing, node);
  const isWired = onBus?.every(({ cores }) => cores !== undefined);
  const facts = {
    ...merged,
    ...(agrees && { sockets: shape.sockets }),
    ...(located && { gpuCores: sameCores ? located.gpuCores : undefined }),
    ...(onBus && { gpus: onBus }),
    ...(isWired && { gpuCores: undefined }),
    listed: defined({ ...merged.listed, gpuCores: sameCores ? undefined : located?.gpuCores }),
  };
  const usesLinks = listing.gpus?.some(({ links }) => links) && !gpusOf(type).some(({ links }) => links);
  const isOrderKnown = isWired && (onBus?.every(({ file }) => file) || detectorOfType(origin) !== null);
  const notes = [
    given.confined && `It ${IN_A_JOB}, so only its GPUs are taken, some by their NUMA domain.`,
    listing.gpus && !isOrderKnown && located?.note,
    ...(onBus ? identityNotes(onBus, listing.gpus ?? [], node) : []),
    usesLinks && 'Its NVLinks count in placement only under AutoDetect=nvml, or as Links= in gres.conf.',
  ];
  return succeed({
    site: { ...site, cluster: withFacts(site.cluster, loaded, origin, facts) },
    notes: notes.flatMap((note) => note || []),
  });
}

function chooseType(loaded: LoadedCluster, listing: Listing, hints: ListingHints): LoadedType | undefined {
  if (hints.chosen !== undefined) return findType(loaded, hints.chosen);
  const hosts = identifiesGpus(listing.gpus) ? hints.hosts : [];
  const named =
    findType(loaded, listing.names?.[0]) ?? hosts.map((host) => typeOfNode(loaded, host ?? '')).find(Boolean);
  if (named || hints.byNameOnly) return named;
  const [only, another] = loaded.types;
  const anyway = shapeOf(listing) && (findType(loaded, hints.selected) ?? (another ? undefined : only));
  return bestFit(loaded, listing, [hints.selected, ...hints.preferred]) ?? anyway;
}

function whyUnplaced({ types }: LoadedCluster, listing: Listing, { chosen, byNameOnly }: ListingHints): string {
  if (types.length === 0) return 'slurm.conf defines no node for it to describe';
  if (chosen !== undefined) return `the cluster has no node ${quoted(chosen)}`;
  const cause = byNameOnly
    ? `the cluster has no node ${quoted(listing.names?.[0] ?? '')}`
    : shapeOf(listing)
      ? 'no node type is like that'
      : 'no node type has GPUs';
  return `it shows ${describeListing(listing)}, and ${cause}. Choose the type that it describes`;
}

export function takeListing(site: Site, listing: Listing, hints: ListingHints): TakenListing {
  const standIn = isStandIn(site);
  const entries = standIn ? site.cluster.hardware : [];
  const loaded = loadCluster(site.cluster);
  const choicesIn = (types: readonly LoadedType[], fresh: string): TypeChoice[] => [
    ...types.map(({ id, names }) => ({ id, label: formatHostlist(names) })),
    { id: NEW_TYPE, label: fresh },
  ];
  const choices = standIn
    ? choicesIn(entries.length > 0 ? loaded.types : [], 'A new node type')
    : choicesIn(loaded.types, 'A new cluster, in place of this one');
  const told = (hostlist: string, change: Change): Taken =>
    succeed({ ...change, notes: [`For ${hostlist}: ${describeListing(listing)}.`, ...listing.notes, ...change.notes] });

  const isExample = !site.siteFiles && haveSameText(site.cluster.files, firstExample().cluster.files);
  if (standIn || hints.chosen === NEW_TYPE || (isExample && hints.chosen === undefined)) {
    const firstOf = (entry: HardwareFacts | undefined): string | undefined => entry && nodesOfFacts(entry)?.[0];
    const place = entries.findIndex((entry) =>
      hints.chosen === undefined
        ? couldBe(entry, listing)
        : findType(loaded, hints.chosen)?.names.includes(firstOf(entry) ?? ''),
    );
    const { nodes, ...change } = draw(entries, place, listing, hints);
    const target = findType(loaded, firstOf(entries[place]))?.id ?? NEW_TYPE;
    return { choices, target, taken: told(nodes, { ...change, replaced: !standIn }) };
  }
  const origin = chooseType(loaded, listing, hints);
  if (!origin) return { choices, target: null, taken: fail(whyUnplaced(loaded, listing, hints)) };
  const described = describe(site, loaded, origin, listing, hints);
  return {
    choices,
    target: origin.id,
    taken: described.ok ? told(formatHostlist(origin.names), described.value) : described,
  };
}
