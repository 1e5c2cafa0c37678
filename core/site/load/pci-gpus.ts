import * as Bits from '../../base/bitmap';
import { compareNames } from '../../base/hostlist';
import { at, filled, groupBy, sumBy, upTo } from '../../base/lists';
import { coreCount } from '../../model/cluster';
import { isMigInstance } from '../../model/gres';
import type { GpuFacts, MigFacts } from '../../plan/plan';
import type { ConfiguredDevice } from './device-records';
import { NVML } from './detectors';
import { detectorOf, type GresSite } from './gres-site';
import { coresIn } from './hardware';

export interface MigInstance {
  /** Null where only the configuration tells of it. */
  readonly facts: MigFacts | null;
  readonly profile: string;
  /** Its GPU's file, and its two capability files. */
  readonly files: readonly string[];
}

/** A whole GPU. Where its facts are silent, it is taken to be as the configuration needs it. */
export interface PciGpu {
  readonly facts: GpuFacts;
  readonly file: string;
  readonly model: string;
  readonly instances: readonly MigInstance[];
}

const MIG_SLICES = 7;

/** AutoDetect takes a type for a GPU's if it is a part of the GPU's name. */
export const isOfModel = (type: string | null, model: string | undefined): boolean =>
  type === null || model === undefined || model.toLowerCase().includes(type.toLowerCase());

/** NVIDIA's driver keeps 135 capability files for each GPU, and nine for each GPU instance. */
const firstCapability = (file: string): number => Number(/\d+$/.exec(file)?.[0] ?? 0) * 135;

/** The same capability of the GPU with the file `to`. */
export const movedCapability = (capability: string, from: string, to: string): string =>
  capability.replace(/\d+$/, (number) => String(Number(number) - firstCapability(from) + firstCapability(to)));

export function capabilityFiles(file: string, gpuInstance: number, computeInstance = 0): string[] {
  const first = firstCapability(file) + 3 + gpuInstance * 9;
  return [first, first + 1 + computeInstance].map((number) => `/dev/nvidia-caps/nvidia-cap${number}`);
}

/** Shares instances out over GPUs: in their order, or where the GPUs are numbered, over as few as will do. */
function packInstances(instances: readonly ConfiguredDevice[], isTight: boolean): ConfiguredDevice[][] {
  const slicesOf = ({ type }: ConfiguredDevice): number => Number(/(\d)g(\.|$)/.exec(type ?? '')?.[1] ?? 1);
  const gpus: ConfiguredDevice[][] = [];
  for (const instance of isTight ? instances.toSorted((a, b) => slicesOf(b) - slicesOf(a)) : instances) {
    const roomy = gpus.slice(isTight ? 0 : -1).find((gpu) => sumBy(gpu, slicesOf) + slicesOf(instance) <= MIG_SLICES);
    if (roomy) roomy.push(instance);
    else gpus.push([instance]);
  }
  return gpus;
}

/** The usual names, lowest first, leaving out those that are taken. */
function freeFiles(site: GresSite, taken: ReadonlySet<string>, count: number): string[] {
  const [stem, first] = (detectorOf(site) ?? NVML).firstFile;
  const usual = upTo(count + taken.size).map((offset) => `${stem}${first + offset}`);
  return usual.filter((file) => !taken.has(file)).slice(0, Math.max(0, count));
}

/** Each GPU's file. Those that are not known go in the order of the bus, unless a line then contradicts its GPU. */
function filesOf(site: GresSite, gpus: readonly GpuFacts[], listed: ReadonlyMap<string, ConfiguredDevice[]>): string[] {
  const files = gpus.map(({ file }) => file);
  const open = upTo(gpus.length).filter((place) => files[place] === undefined);
  const named = [...listed.keys()].filter((file) => !files.includes(file));
  const taken = new Set([...listed.keys(), ...files.flatMap((file) => file ?? [])]);
  const spare = freeFiles(site, taken, open.length - named.length);
  const inOrder = [...named, ...spare].sort(compareNames);
  const tellsPlace = detectorOf(site)?.links !== 'none';
  function suits({ type, cores, links, files: own }: ConfiguredDevice, place: number): boolean {
    const gpu = at(gpus, place);
    const near = coresIn(gpu.cores, coreCount(site.shape));
    const isBeside = !cores || !near || Bits.overlaps(cores, near);
    const isAtPlace = !tellsPlace || !links || links[place] === -1;
    return isBeside && isAtPlace && (own.length > 1 || isOfModel(type, gpu.model));
  }
  const isFree = (file: string): number => Number(!listed.get(file)?.some(({ cores, links }) => cores ?? links));
  for (const file of [...named.sort((a, b) => isFree(a) - isFree(b) || compareNames(a, b)), ...spare]) {
    const device = listed.get(file)?.[0];
    const places = [...open.slice(inOrder.indexOf(file)).slice(0, 1), ...open];
    const isOpen = (place: number): boolean => files[place] === undefined;
    const place = places.find((one) => isOpen(one) && (!device || suits(device, one))) ?? places.find(isOpen);
    if (place !== undefined) files[place] = file;
  }
  return files.map((file) => file ?? '');
}

function instancesOf(file: string, { mig }: GpuFacts, devices: readonly ConfiguredDevice[]): MigInstance[] {
  const usualFiles = (place: number): string[] => [file, ...capabilityFiles(file, place + 1)];
  if (!mig)
    return devices.map(({ type, files }, place) => ({
      facts: null,
      profile: type ?? '',
      files: files.length > 0 ? files : usualFiles(place),
    }));
  const listed = new Set(devices.filter(({ files }) => files.length > 0));
  return mig.map((facts, place) => {
    const { profile } = facts;
    if (facts.files) return { facts, profile, files: [file, ...facts.files] };
    const device = [...listed].find(({ type }) => type === null || type.includes(profile) || profile.includes(type));
    if (device) listed.delete(device);
    return { facts, profile, files: device?.files ?? usualFiles(place) };
  });
}

/** The node's whole GPUs in the order of the PCI bus: those of its hardware, or else just enough for its configuration. */
export function pciGpusOf(site: GresSite, devices: readonly ConfiguredDevice[]): PciGpu[] {
  const listed = groupBy(
    devices.filter(({ files }) => files.length > 0),
    ({ files }) => at(files, 0),
  );
  const unlisted = devices.filter(({ files }) => files.length === 0);
  const wanted = [
    ...unlisted.filter((device) => !isMigInstance(device)).map((device) => [device]),
    ...packInstances(unlisted.filter(isMigInstance), site.gpuFacts !== undefined),
  ];
  const gpus = site.gpuFacts ?? filled<GpuFacts>(listed.size + wanted.length, {});
  const files = filesOf(site, gpus, listed);
  const held = files.map((file) => listed.get(file));
  for (const own of wanted) {
    const device = at(own, 0);
    const suits = ({ mig, model }: GpuFacts): boolean =>
      isMigInstance(device) ? !mig : !mig?.length && isOfModel(device.type, model);
    const place = gpus.findIndex((gpu, one) => !held[one] && suits(gpu));
    if (place >= 0) held[place] = own;
  }
  const isInstance = (device: ConfiguredDevice): boolean => device.files.length !== 1 && isMigInstance(device);
  const usualType = devices.find((device) => !isInstance(device))?.type;
  return gpus.map((facts, place) => {
    const [file, own = []] = [at(files, place), held[place]];
    const instances = instancesOf(file, facts, own.filter(isInstance));
    const assumedModel = instances.length > 0 ? '' : (own[0]?.type ?? usualType ?? '');
    return { facts, file, instances, model: facts.model ?? assumedModel };
  });
}
