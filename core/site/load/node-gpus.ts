import * as Bits from '../../base/bitmap';
import { compareNames } from '../../base/hostlist';
import { unique } from '../../base/lists';
import { coreCount, type NodeType } from '../../model/cluster';
import { uuidOf } from '../../model/gpu-uuids';
import type { GresDevice } from '../../model/gres';
import type { NodeHardware } from '../../model/hardware';
import type { Pair } from '../../syntax/config/statements';
import { affinityOf, detectGpus } from './autodetect';
import { asConfigured, type ConfiguredDevice, type RegisteredDevice } from './device-records';
import type { Detector } from './detectors';
import { detectorOf, report, type GresSite } from './gres-site';
import { coresIn } from './hardware';
import { pciGpusOf, type PciGpu } from './pci-gpus';

export interface NodeGpus {
  /** In Slurm's order. */
  readonly devices: readonly RegisteredDevice[];
  readonly pciGpus: readonly PciGpu[];
  readonly orderAssumed: boolean;
}

/** The whole GPU that a device is, or is a MIG instance of. */
export const pciGpuOf = (gpus: readonly PciGpu[], { files }: Pick<GresDevice, 'files'>): PciGpu | undefined =>
  gpus.find(({ file }) => file === files[0]);

/** GPUs that are missing are drawn all the same, under names that no other has. */
function withFiles(devices: readonly RegisteredDevice[]): RegisteredDevice[] {
  const taken = new Set(devices.map(({ files }) => files[0]));
  return devices.map((device, index) => {
    if (device.files.length > 0) return device;
    let number = index;
    while (taken.has(`/dev/nvidia${number}`)) number++;
    taken.add(`/dev/nvidia${number}`);
    return { ...device, files: [`/dev/nvidia${number}`] };
  });
}

/** Where neither a line nor a GPU's own facts place it, the hardware may do so by its index. */
function located(site: GresSite, declaration: Pair, device: RegisteredDevice, index: number): RegisteredDevice {
  if (!device.isDetected || device.cores !== null) return device;
  const near = site.shape.sockets === 1 ? Bits.span<never>(0, coreCount(site.shape)) : site.hardware.gpuCores[index];
  if (near) return { ...device, cores: affinityOf(site, near, declaration) };
  const message = (nodes: string): string =>
    `AutoDetect finds the GPUs’ sockets on the node itself, so they are unknown for ${nodes}. Import nvidia-smi topo -m, or drag each GPU to its socket.`;
  report(site, 'not-modelled', 'affinity-unknown', declaration, message);
  return device;
}

/** Whether a device would have another index, if what the hardware leaves open were not as it is taken to be. */
function isPlaceOpen(detector: Detector, device: RegisteredDevice, gpu: PciGpu | undefined, isMixed: boolean): boolean {
  if (!device.isDetected || !gpu) return false;
  const { line, files } = device;
  const { file, model, mig } = gpu.facts;
  const isListed = (line?.devices.length ?? 0) > 0;
  if (!isListed && isMixed && model === undefined && !mig?.length) return true;
  if (files.length > 1 && !isListed) return file === undefined || (mig ?? []).some((instance) => !instance.files);
  if (detector.links === 'none' || files.length > 1) return file === undefined && !line?.cores;
  return file === undefined && isListed && !line?.links && (isMixed || line?.cores !== null);
}

function isOrderAssumed(detector: Detector, devices: readonly RegisteredDevice[], gpus: readonly PciGpu[]): boolean {
  const isMixed = unique(devices.map(({ type }) => type)).length > 1;
  const hasUuids = gpus.some(({ facts }) => [facts, ...(facts.mig ?? [])].some(({ uuids }) => uuids));
  const matters = isMixed || hasUuids || unique(devices.map(({ cores }) => cores)).length > 1;
  return matters && devices.some((device) => isPlaceOpen(detector, device, pciGpuOf(gpus, device), isMixed));
}

/** A node's GPUs as slurmd registers them, and the hardware that they are. */
export function registerGpus(site: GresSite, declaration: Pair, configured: readonly ConfiguredDevice[]): NodeGpus {
  const [detector, pciGpus] = [detectorOf(site), pciGpusOf(site, configured)];
  if (!detector) {
    const devices = withFiles(configured.map(asConfigured));
    return { devices, pciGpus, orderAssumed: false };
  }
  const detected = withFiles(detectGpus({ site, detector, declaration, gpus: pciGpus }, configured));
  const devices =
    detector.cores === 'none' ? detected : detected.map((device, index) => located(site, declaration, device, index));
  const orderAssumed = isOrderAssumed(detector, devices, pciGpus);
  if (orderAssumed) {
    const order = detector.links === 'none' ? 'their device files' : 'the PCI bus';
    const message = (nodes: string): string =>
      `AutoDetect=${detector.name} numbers GPUs by ${order}, and which GPU has which file is assumed for ${nodes}. Import nvidia-smi -q, or enter the files under GPU hardware.`;
    report(site, 'not-modelled', 'gpu-order-assumed', declaration, message);
  }
  return { devices, pciGpus, orderAssumed };
}

/** Without a device cgroup, a GPU runtime reads Slurm's index as a place on the PCI bus. */
export function checkBusOrder(site: GresSite, declaration: Pair, { devices, pciGpus }: NodeGpus): void {
  const { cgroup, constrainDevices } = site.settings.task;
  if ((cgroup && constrainDevices) || devices.some(({ files }) => files.length > 1)) return;
  if (pciGpus.some(({ facts }) => facts.file === undefined)) return;
  const index = devices.findIndex(({ files }, place) => place < pciGpus.length && files[0] !== pciGpus[place]?.file);
  if (index < 0) return;
  const message = (nodes: string): string =>
    `On ${nodes} Slurm’s GPU ${index} is ${devices[index]?.files[0]}, and GPU ${index} on the PCI bus is ${pciGpus[index]?.file}. Without ConstrainDevices, a task that is told to use the one opens the other. List the GPUs in the order of the bus, or use AutoDetect=nvml.`;
  report(site, 'warning', 'gpu-order-differs', declaration, message);
}

export function noteUnknownUuids(site: GresSite, type: NodeType): void {
  const named = type.gres.find(({ name, namesByUuid }) => name === 'gpu' && namesByUuid)?.devices ?? [];
  const isUnknown = (name: string): boolean =>
    named.some(({ index, hasUuid }) => hasUuid && !type.hardware.gpuUuids[index]?.byNode.has(name));
  const names = named.length > 0 ? site.names.filter(isUnknown) : [];
  if (!site.declaration || names.length === 0) return;
  const message = (nodes: string): string =>
    `Tasks on ${nodes} are told their GPUs by UUID, and those are not known, so stand-ins such as ${uuidOf({ name: '', type }, 0)} are shown. Import nvidia-smi -L of each node.`;
  report({ ...site, names }, 'not-modelled', 'uuids-unknown', site.declaration, message);
}

/** Says of each of Slurm's GPUs what is known of the hardware that has its file. */
export function withGpus(hardware: NodeHardware, { devices, pciGpus }: NodeGpus): NodeHardware {
  const cores = hardware.numaOfCore.length;
  const own = devices.map((device) => pciGpuOf(pciGpus, device));
  const gpuUuids = devices.map(({ files }, index) => {
    const isSame = (other: readonly string[]): boolean => compareNames(other.join(), files.join()) === 0;
    const instance = own[index]?.instances.find((one) => isSame(one.files));
    const known = instance ? instance.facts?.uuids : own[index]?.facts.uuids;
    return { kind: instance ? 'MIG' : 'GPU', byNode: new Map(Object.entries(known ?? {})) } as const;
  });
  if (own.every((gpu) => gpu?.facts.cores === undefined)) return { ...hardware, gpuUuids };
  const gpuCores = own.map((gpu, index) => coresIn(gpu?.facts.cores, cores) ?? hardware.gpuCores[index] ?? null);
  return { ...hardware, gpuUuids, gpuCores };
}
