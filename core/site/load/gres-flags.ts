import { isSharedGres, type GpuVendor, type NO_VARIABLES, type NodeGres } from '../../model/gres';
import type { RegisteredDevice } from './device-records';
import type { GresLine } from './gres-lines';
import { detectorOf, report, type GresSite } from './gres-site';

const VENDOR_FLAGS: Readonly<Record<GpuVendor, string>> = {
  nvidia: 'nvidia_gpu_env',
  amd: 'amd_gpu_env',
  intel: 'intel_gpu_env',
  opencl: 'opencl_env',
};
const VENDORS = Object.keys(VENDOR_FLAGS) as GpuVendor[];
const CHOOSING_FLAGS = [...Object.values(VENDOR_FLAGS), 'no_gpu_env'];
const COMPARED_FLAGS = [...CHOOSING_FLAGS, 'countonly', 'env_uuid', 'explicit', 'one_sharing'];

type Flags = readonly string[];

const choosesVendors = (flags: Flags): boolean => CHOOSING_FLAGS.some((flag) => flags.includes(flag));

const differ = (one: Flags, other: Flags): boolean =>
  COMPARED_FLAGS.some((flag) => one.includes(flag) !== other.includes(flag));

const vendorsIn = (flags: Flags): GpuVendor[] => VENDORS.filter((vendor) => flags.includes(VENDOR_FLAGS[vendor]));

/** A GPU line without `Flags=` has those of the one above it in the file, whether or not either names its nodes. */
function gpuFlagsOf({ lines }: GresSite): Map<GresLine, Flags> {
  const flags = new Map<GresLine, Flags>();
  let above: Flags = [];
  for (const line of lines.filter(({ name }) => name === 'gpu').sort((a, b) => a.place - b.place)) {
    above = line.flags ?? above;
    flags.set(line, above);
  }
  return flags;
}

/** A line that chooses GPU variables must have the same flags as the line above it. */
export function checkGpuFlags(site: GresSite): void {
  const lines = [...gpuFlagsOf(site)];
  lines.forEach(([{ statement }, flags], place) => {
    const [, above = flags] = lines[place - 1] ?? [];
    if (flags.includes('no_gpu_env') && vendorsIn(flags).length > 0)
      site.findings.error('env-flags', statement, 'no_gpu_env excludes the other _env flags.');
    if (choosesVendors(flags) && differ(flags, above)) {
      const { release, rules } = site.settings;
      const when = rules.gpuFlagsKeepDefaultVariables ? 'With an _env flag' : `In Slurm ${release}`;
      const message = `${when}, the GPUs of one node must all have the same Flags, starting from the first line.`;
      site.findings.error('env-flags', statement, message);
    }
  });
}

/** Some releases hold the lines of any GRES to the same flags. */
export function checkOtherFlags({ settings, findings }: GresSite, lines: readonly GresLine[]): void {
  if (settings.rules.gpuFlagsKeepDefaultVariables) return;
  const [first, ...others] = lines.filter(({ flags }) => flags !== null);
  for (const { name, statement } of others.filter(({ flags }) => differ(flags ?? [], first?.flags ?? [])))
    findings.error(
      'env-flags',
      statement,
      `In Slurm ${settings.release}, a node’s ${name} lines cannot have unlike Flags.`,
    );
}

/**
 * A node sets every variable that any one of its GPUs asks for, and names them all by UUID if one is a detected MIG
 * instance or has `env_uuid`. A GPU that asks for nothing has its detector's variable, or else every vendor's.
 */
export function gpuVariablesOf(
  site: GresSite,
  devices: readonly RegisteredDevice[],
): Pick<NodeGres, keyof typeof NO_VARIABLES> {
  const byLine = gpuFlagsOf(site);
  const ofUnlisted = [...byLine.values()].filter((flags) => vendorsIn(flags).length > 0).flat();
  const flagsOf = ({ line }: RegisteredDevice): Flags => (line ? (byLine.get(line) ?? []) : ofUnlisted);
  const ofShares = site.lines.flatMap(({ name, flags }) => (isSharedGres(name ?? '') ? (flags ?? []) : []));
  const detected = detectorOf(site)?.vendors ?? VENDORS;
  const setsVariable = (device: RegisteredDevice, vendor: GpuVendor): boolean =>
    choosesVendors(flagsOf(device))
      ? flagsOf(device).includes(VENDOR_FLAGS[vendor])
      : !device.isDetected || detected.includes(vendor);
  const asksUuid = (device: RegisteredDevice): boolean =>
    flagsOf(device).includes('env_uuid') || (device.isDetected && device.files.length > 1);
  return {
    vendors: VENDORS.filter(
      (vendor) => ofShares.includes(VENDOR_FLAGS[vendor]) || devices.some((device) => setsVariable(device, vendor)),
    ),
    namesByUuid: ofShares.includes('env_uuid') || devices.some(asksUuid),
    // Beside a vendor's flag it holds even where no UUID is known. See autodetect/uuid-with-vendor-undetected.
    bindsByNodeIndex:
      devices.some((device) => asksUuid(device) && device.hasUuid) ||
      [...byLine.values()].some((flags) => flags.includes('env_uuid') && choosesVendors(flags)),
  };
}

/** Only nvml and nvidia find UUIDs. */
export function checkUuidFlag(site: GresSite): void {
  if (detectorOf(site)?.findsUuids) return;
  const message = (nodes: string): string =>
    `env_uuid needs AutoDetect=nvml or nvidia, so tasks on ${nodes} get indexes. Beside another _env flag, a bound task gets the node’s index even under ConstrainDevices, where that can name no GPU.`;
  const line = site.lines.find(({ flags }) => flags?.includes('env_uuid'));
  if (line) report(site, 'warning', 'uuid-undetected', line.statement, message);
}
