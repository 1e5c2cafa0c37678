import { XMLParser } from 'fast-xml-parser';
import { LIMITS } from '../../base/limits';
import { at } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { isUuid } from '../../model/gpu-uuids';
import {
  describeCpus,
  modelName,
  MOST_DOMAINS,
  shortType,
  type ListedCpu,
  type Listing,
  type ListingGpu,
} from './listing';

interface HwlocObject {
  readonly type?: string;
  readonly os_index?: string;
  readonly cpuset?: string;
  readonly complete_cpuset?: string;
  readonly depth?: string;
  readonly name?: string;
  readonly pci_type?: string;
  readonly pci_busid?: string;
  readonly local_memory?: string;
  readonly info?: readonly { readonly name?: string; readonly value?: string }[];
  readonly object?: readonly HwlocObject[];
}

const END = '</topology>';

/** A cpuset is 32-bit words, highest first, of which the empty ones may be left blank. */
function cpusOf(cpuset = ''): number[] {
  return cpuset
    .split(',')
    .reverse()
    .slice(0, LIMITS.cpusPerNode / 32)
    .flatMap((word, place) =>
      [...(Number(word) >>> 0).toString(2)]
        .reverse()
        .flatMap((digit, bit) => (digit === '1' ? [place * 32 + bit] : [])),
    );
}

function* walk(
  object: HwlocObject,
  above: readonly HwlocObject[],
): Generator<{ object: HwlocObject; above: readonly HwlocObject[] }> {
  yield { object, above };
  for (const child of object.object ?? []) yield* walk(child, [...above, object]);
}

const infoOf = (object: HwlocObject, name: string): string | undefined =>
  object.info?.find((entry) => entry.name === name)?.value;

/** By PCI class, vendor and device. A server's console chip is a VGA controller too. */
const GPU_IDS = [
  /^03\w\w\s+\[10de:/,
  // ATI's console chips, the Rage XL, Radeon 7000 and ES1000, have device ids from 4000 to 5fff.
  /^03\w\w\s+\[1002:[^45]/,
  // From the MI300 on, AMD's Instinct is a "processing accelerator".
  /^1200\s+\[1002:/,
  // Intel's Data Center GPU Max.
  /^0380\s+\[8086:0b/,
];

const isGpu = ({ type, pci_type: pci = '', object }: HwlocObject): boolean =>
  type === 'PCIDev' &&
  (GPU_IDS.some((ids) => ids.test(pci)) || (object ?? []).some(({ name = '' }) => /^(nvml|rsmi|cuda|ze)\d/.test(name)));

/** hwloc leaves out the CPUs that its cgroup may not use. */
const isConfined = (machine: HwlocObject): boolean =>
  /job|slurm|allocation/i.test(infoOf(machine, 'LinuxCgroup') ?? '') &&
  cpusOf(machine.cpuset).length < cpusOf(machine.complete_cpuset).length;

/** hwloc has NVIDIA's UUIDs and names from NVML, and AMD's device files from the kernel. */
function identityOf({
  object: devices = [],
  pci_type: pci = '',
}: HwlocObject): Omit<ListingGpu, 'cpus' | 'numa' | 'links'> {
  const type = shortType(devices.map((device) => infoOf(device, 'GPUModel')).find(Boolean) ?? '');
  const nvml = devices.find((device) => isUuid(infoOf(device, 'NVIDIAUUID') ?? ''));
  if (nvml)
    return { type, uuid: infoOf(nvml, 'NVIDIAUUID'), model: modelName(infoOf(nvml, 'GPUModel') ?? '') || undefined };
  const render = devices.find(({ name = '' }) => /^renderD\d{1,4}$/.test(name));
  return render && pci.includes('[1002:') ? { type, file: `/dev/dri/${render.name}` } : { type };
}

function parseXml(text: string): HwlocObject | undefined {
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    processEntities: false,
    isArray: (name) => name === 'object' || name === 'info',
  });
  return (
    parser.parse(text.slice(text.indexOf('<'), text.indexOf(END) + END.length), true) as { topology?: HwlocObject }
  ).topology?.object?.[0];
}

/** hwloc's XML, versions 1 and 2. */
export function readHwloc(text: string): Result<Listing, string> {
  if (text.includes('<!ENTITY')) return fail('it declares XML entities, which hwloc never writes');
  if (!text.includes(END)) return fail(`it is cut off before ${END}`);
  let all: { object: HwlocObject; above: readonly HwlocObject[] }[];
  try {
    const root = parseXml(text);
    all = root ? [...walk(root, [])] : [];
  } catch (error) {
    // The parser appends a line and a column, of which the column can be missing.
    const [, cause, line] = /^(.*?)(?::(\d+):\w*)?$/s.exec(error instanceof Error ? error.message : '') ?? [];
    return fail(`it is not well-formed XML${line ? ` at line ${line}` : ''} (${cause})`);
  }
  const [numaNodes, gpuDevices] = [
    all.filter(({ object }) => object.type === 'NUMANode'),
    all.filter(({ object }) => isGpu(object)),
  ];
  if (numaNodes.length > MOST_DOMAINS) return fail(`it is over the limit of ${MOST_DOMAINS} NUMA domains`);
  if (gpuDevices.length > LIMITS.devicesPerNode) return fail(`it is over the limit of ${LIMITS.devicesPerNode} GPUs`);
  const places = new Map(all.map(({ object }, place) => [object, String(place)]));
  const domains = numaNodes
    .map(({ object }) => ({ object, cpus: new Set(cpusOf(object.cpuset)) }))
    .filter(({ cpus }) => cpus.size > 0);
  const cpus = all
    .filter(({ object }) => object.type === 'PU')
    .map(({ object, above }): ListedCpu => {
      const within = (test: (outer: HwlocObject) => boolean): string =>
        places.get(above.findLast(test) as HwlocObject) ?? '';
      const id = Number(object.os_index);
      const l3 = within(({ type, depth }) => type === 'L3Cache' || (type === 'Cache' && depth === '3'));
      return {
        id,
        l3,
        core: within(({ type }) => type === 'Core') || String(id),
        socket: within(({ type }) => type === 'Package' || type === 'Socket'),
        numa: String(domains.findIndex((domain) => domain.cpus.has(id))),
      };
    });
  const described = describeCpus(cpus.filter(({ id }) => Number.isInteger(id) && id >= 0));
  if (!described.ok) return described;
  const gpus = gpuDevices
    .sort((a, b) => ((a.object.pci_busid ?? '') < (b.object.pci_busid ?? '') ? -1 : 1))
    .map(({ object, above }): ListingGpu => ({
      numa: null,
      ...identityOf(object),
      links: null,
      cpus: cpusOf(above.findLast(({ cpuset }) => cpuset !== undefined)?.cpuset),
    }));
  const memory = Math.floor(
    domains.reduce((bytes, { object }) => bytes + (Number(object.local_memory) || 0), 0) / 2 ** 20,
  );
  const machine = at(all, 0).object;
  const name = infoOf(machine, 'HostName');
  const showsDevices = all.some(({ object }) => object.type === 'PCIDev');
  return succeed({
    ...described.value,
    ...(showsDevices && { gpus }),
    ...(memory > 0 && Number.isSafeInteger(memory) && { memory }),
    ...(name && { names: [name] }),
    confined: isConfined(machine),
    notes: [...described.value.notes, ...(showsDevices ? [] : ['It has no I/O section, so it says nothing of GPUs.'])],
  });
}
