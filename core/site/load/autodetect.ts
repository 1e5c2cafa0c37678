import * as Bits from '../../base/bitmap';
import { compareNames } from '../../base/hostlist';
import type { CoreIndex } from '../../base/indexes';
import { at, groupBy, unique, upTo } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import { counted } from '../../base/units';
import { coreCount } from '../../model/cluster';
import { isMigInstance } from '../../model/gres';
import { findPair, type Pair } from '../../syntax/config/statements';
import type { Detector } from './detectors';
import { asConfigured, type ConfiguredDevice, type RegisteredDevice } from './device-records';
import { widenToSocket } from './gres-affinity';
import { lineFix, report, type GresSite } from './gres-site';
import { coresIn } from './hardware';
import { isOfModel, type PciGpu } from './pci-gpus';

/** A whole GPU or a MIG instance, as AutoDetect reports it. */
interface Found {
  readonly gpu: PciGpu;
  /** Its GPU's place on the PCI bus. */
  readonly place: number;
  readonly model: string;
  readonly files: readonly string[];
}

interface Detection {
  readonly site: GresSite;
  readonly detector: Detector;
  readonly declaration: Pair;
  readonly gpus: readonly PciGpu[];
}

const byFiles = (a: { files: readonly string[] }, b: { files: readonly string[] }): number =>
  compareNames(a.files.join(), b.files.join());

const longestFirst = (a: string, b: string): number => b.length - a.length || Number(a > b) - Number(a < b);

function foundOn({ gpus, detector }: Detection): Found[] {
  const all = gpus.flatMap((gpu, place) =>
    detector.findsMig && gpu.instances.length > 0
      ? gpu.instances.map(({ profile, files }) => ({ gpu, place, files, model: `${gpu.model}_${profile}` }))
      : [{ gpu, place, files: [gpu.file], model: gpu.model }],
  );
  return all.sort(byFiles);
}

/**
 * The declared type that each found device goes by. The longest type chooses first, and takes as many as are declared
 * of it, lowest file first, whichever files its lines name. See autodetect/type-takes-lowest-files.
 */
function typesOf(found: readonly Found[], devices: readonly ConfiguredDevice[]): Map<Found, string | null> {
  if (devices.every(({ type }) => type === null)) return new Map(found.map((one) => [one, null]));
  const candidates = found.toSorted((a, b) => longestFirst(a.model, b.model));
  const declared = [...groupBy(devices, ({ type }) => type ?? '')].sort(([a], [b]) => longestFirst(a, b));
  const types = new Map<Found, string>();
  for (const [type, { length }] of declared) {
    const suitable = candidates.filter((one) => !types.has(one) && isOfModel(type, one.model));
    for (const one of suitable.slice(0, length)) types.set(one, type);
  }
  return types;
}

/** Slurm compares the text, so a list with brackets is not the same as the files that it stands for. */
const nameOf = ({ line, files }: ConfiguredDevice): string =>
  (line?.devices.length === 1 ? findPair(line.statement.pairs, 'multiplefiles', 'file', 'files')?.value : null) ??
  files.join();

/** A device with a file is the found one of that file and type. The others share out the rest, lowest file first. */
function pairOff(found: readonly Found[], devices: readonly ConfiguredDevice[]): Map<ConfiguredDevice, Found> {
  const types = typesOf(found, devices);
  const byName = new Map(found.map((one) => [one.files.join(), one]));
  const pairs = new Map<ConfiguredDevice, Found>();
  for (const device of devices) {
    const named = byName.get(nameOf(device));
    if (named && types.get(named) === device.type) pairs.set(device, named);
  }
  const taken = new Set(pairs.values());
  const unlisted = devices.filter(({ files }) => files.length === 0);
  for (const [type, own] of groupBy(unlisted, (device) => device.type)) {
    const rest = found.filter((one) => !taken.has(one) && types.get(one) === type);
    rest.slice(0, own.length).forEach((one, place) => pairs.set(at(own, place), one));
  }
  return pairs;
}

function linksOf({ detector, gpus }: Detection, { gpu, place, files }: Found): readonly number[] | null {
  if (detector.links === 'none' || files.length > 1) return null;
  if (detector.links === 'real' && gpu.facts.links) return gpu.facts.links;
  return upTo(gpus.length).map((other) => (other === place ? -1 : 0));
}

/** The driver reports a GPU's NUMA domain, and Slurm takes only a socket or the whole node. */
export function affinityOf(
  site: GresSite,
  near: Bits.Bitmap<CoreIndex>,
  declaration: Pair,
  isSure = false,
): Bits.Bitmap<CoreIndex> {
  if (!site.settings.rules.gresCoresMustBeSockets) return near;
  const { numaOfCore } = site.hardware;
  const accepted = widenToSocket(near, site.shape);
  const domainsOf = (cores: Bits.Bitmap<CoreIndex>): number =>
    unique(Bits.members(cores).map((core) => numaOfCore[core])).length;
  // A GPU that is known to sit beside several domains may be wired to any of them.
  if (domainsOf(near) > 1 || domainsOf(accepted) === 1) return accepted;
  const message = (nodes: string): string =>
    `On ${nodes} a GPU is wired to a NUMA domain that is not one of Slurm’s sockets. Where AutoDetect reports that, Slurm marks the node invalid: present NUMA domains as sockets, or list the GPUs with AutoDetect=off.`;
  report(site, isSure ? 'error' : 'warning', 'detected-off-socket', declaration, message);
  return accepted;
}

/** `Cores=` and `Links=` are only a check on what is found. Slurm leaves out a GPU that fails it. */
function checkLine({ site, detector }: Detection, device: ConfiguredDevice, found: RegisteredDevice): void {
  const { line } = device;
  if (!line) return;
  const differs = (key: string, value: string): void => {
    const message = (nodes: string): string =>
      `On ${nodes} AutoDetect finds ${found.files[0]} with ${key}=${value}. This line says otherwise, so Slurm leaves the GPU out and marks the node invalid.`;
    const fix = lineFix(site, `Remove ${key}`, line, { [key]: null });
    report(site, 'error', `detected-other-${key.toLowerCase()}`, line.statement, message, fix);
  };
  if (detector.cores === 'checked' && device.cores !== null && found.cores !== null && device.cores !== found.cores)
    differs('Cores', formatRanges(Bits.members(found.cores)));
  if (device.links && found.links && device.links.join() !== found.links.join()) differs('Links', found.links.join());
}

/** What is found replaces what the line says. The line is believed where the hardware does not tell. */
function register(detection: Detection, device: ConfiguredDevice, found: Found): RegisteredDevice {
  const { site, detector, declaration } = detection;
  const { facts } = found.gpu;
  const isSure = facts.file !== undefined;
  const near = coresIn(facts.cores, coreCount(site.shape));
  const [cores, links] = [near && affinityOf(site, near, declaration, isSure), linksOf(detection, found)];
  const believesLinks = links && detector.links === 'real' && !(isSure && facts.links);
  const believesCores = !isSure && detector.cores === 'checked';
  const registered = {
    ...device,
    files: found.files,
    cores: detector.cores === 'none' ? null : ((believesCores ? device.cores : null) ?? cores ?? device.cores),
    links: believesLinks && device.links?.[found.place] === -1 ? device.links : links,
    isDetected: true,
    hasUuid: detector.findsUuids,
  };
  if (isSure || detector.links === 'empty') checkLine(detection, device, registered);
  return registered;
}

/** Slurm keeps a device that it cannot find, as long as a line gives its file. */
function reportUndetected({ site, detector }: Detection, device: ConfiguredDevice, isDoubled: boolean): void {
  const { line, type, files } = device;
  if (!line) return;
  const subject = `AutoDetect=${detector.name} finds no ${type ?? ''} GPU`.replace(/ +/g, ' ');
  const message = (nodes: string): string =>
    isDoubled
      ? `${subject} at ${files[0]} on ${nodes}, and gives that file to another GPU, so slurmd stops.`
      : `${subject} at ${nameOf(device)} on ${nodes}, so Slurm knows only what this line says of it. A type must be a part of the GPU’s name, and goes to the lowest files that have it.`;
  report(site, isDoubled ? 'error' : 'warning', 'detected-not', line.statement, message);
}

function reportTooFew({ site, detector, declaration }: Detection, type: string | null, found: readonly Found[]): void {
  const models = [...groupBy(found, ({ model }) => model || 'GPU')].map(([model, same]) => `${same.length} × ${model}`);
  const hint =
    !detector.findsMig && isMigInstance({ type, files: [] })
      ? 'Only AutoDetect=nvml finds MIG instances.'
      : `It finds ${models.join(' and ') || 'none at all'}.`;
  const message = (nodes: string): string =>
    `${nodes} declares more ${type === null ? '' : `${type} `}GPUs than AutoDetect=${detector.name} finds, so Slurm marks the node invalid. ${hint}`;
  report(site, 'error', 'detected-too-few', declaration, message);
}

/** Each GPU's links have a number for every GPU that is found, and Slurm has room for only as many as are declared. */
function checkCount({ site, detector, declaration, gpus }: Detection, devices: readonly RegisteredDevice[]): void {
  if (gpus.length <= devices.length || !devices.some(({ isDetected, links }) => isDetected && links)) return;
  const message = (nodes: string): string =>
    `AutoDetect=${detector.name} finds ${counted(gpus.length, 'GPU')} on ${nodes}, and Gres= counts ${devices.length}, so Slurm marks the node invalid. To leave some out, list the others with AutoDetect=off.`;
  report(site, 'error', 'detected-too-many', declaration, message);
}

/**
 * The GPUs that slurmd registers under AutoDetect. Neither the order of the lines nor that of the types counts: those
 * with links come first, in the order of the PCI bus, and then the rest by their files. See autodetect/mig-after-whole.
 */
export function detectGpus(detection: Detection, configured: readonly ConfiguredDevice[]): RegisteredDevice[] {
  const found = foundOn(detection);
  const pairs = pairOff(found, configured);
  const paired = new Set([...pairs.values()].map(({ files }) => files.join()));
  const devices = configured.map((device) => {
    const own = pairs.get(device);
    if (own) return register(detection, device, own);
    if (device.files.length === 0) reportTooFew(detection, device.type, found);
    else reportUndetected(detection, device, device.files.length === 1 && paired.has(device.files.join()));
    return asConfigured(device);
  });
  checkCount(detection, devices);
  const rankOf = ({ links, files }: RegisteredDevice): number =>
    links?.indexOf(-1) ?? Number.MAX_SAFE_INTEGER - Math.sign(files.length);
  return devices.sort((a, b) => rankOf(a) - rankOf(b) || byFiles(a, b));
}
