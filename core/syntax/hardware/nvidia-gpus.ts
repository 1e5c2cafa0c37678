import { LIMITS } from '../../base/limits';
import { groupBy, unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import { isUuid } from '../../model/gpu-uuids';
import { modelName, shortType, type Listing, type ListingGpu, type ListingInstance } from './listing';

/** pdsh and clush put the host's name before each line. */
const LIST_LINE = /^\s*(?:([\w.-]+):\s+)?(?:GPU\s+(\d+):\s+(?=\w)|MIG\s+(\S+)\s+Device\s+\d+:)(.*)$/i;
const BUS_ID = /^\s*GPU\s+([\da-f]{4,8}:[\da-f]{2}:[\da-f]{2}\.\d)\s*$/i;
const ATTACHED = /^\s*Attached\s+GPUs\s*:\s*(\d+)/im;

export const isGpuListLine = (line: string): boolean => /\(UUID:/i.test(line) && LIST_LINE.test(line);

export const startsGpuList = (line: string): boolean => /^\s*GPU\s+0:/i.test(line);

export const startsGpuQuery = (line: string): boolean => ATTACHED.test(line);

export const isGpuQueryLine = (line: string): boolean => BUS_ID.test(line);

const gpuNamed = (name: string): ListingGpu => ({
  cpus: null,
  numa: null,
  links: null,
  type: shortType(name),
  model: modelName(name),
});

function checked(gpus: readonly ListingGpu[], names: readonly string[] = []): Result<Listing, string> {
  if (gpus.length > LIMITS.devicesPerNode) return fail(`it lists more than ${LIMITS.devicesPerNode} GPUs`);
  if (gpus.some(({ mig = [] }) => mig.length > LIMITS.migInstancesPerGpu))
    return fail(`it is over the limit of ${LIMITS.migInstancesPerGpu} MIG instances on a GPU`);
  const parts = gpus.flatMap(({ file, uuid, mig = [] }) => [file, uuid, ...mig.map((instance) => instance.uuid)]);
  const twice = [...groupBy(parts, (part) => part)].find(([part, { length }]) => part !== undefined && length > 1);
  if (twice) return fail(`it lists ${twice[0]} twice`);
  return succeed({ gpus, ...(names.length > 0 && { names }), notes: [] });
}

function readHostList(host: string | undefined, rows: readonly RegExpExecArray[]): Result<Listing, string> {
  const gpus: (ListingGpu & { mig: ListingInstance[] })[] = [];
  for (const [line, , number, profile, rest = ''] of rows) {
    const [, name = '', uuid = ''] = /^(.*)\(UUID:\s*([^\s)]+)\s*\)/i.exec(rest) ?? [];
    if (!isUuid(uuid)) return fail(`it is cut off, or has no UUID, in ${quoted(line.trim())}`);
    if (profile === undefined ? Number(number) !== gpus.length : gpus.length === 0)
      return fail(`it is cut off: GPU ${gpus.length} is missing above ${quoted(line.trim())}`);
    if (profile === undefined) gpus.push({ ...gpuNamed(name), uuid, mig: [] });
    else gpus.at(-1)?.mig.push({ profile: profile.toLowerCase(), uuid });
  }
  return checked(gpus, host === undefined ? [] : [host]);
}

/** `nvidia-smi -L`, on any number of nodes: each GPU's name and UUID in the order of the bus, and its MIG instances. */
export function readGpuList(text: string): Result<Listing, string>[] {
  const rows = text.split('\n').flatMap((line) => {
    const row = LIST_LINE.exec(line.slice(0, 500));
    return row ? [row] : [];
  });
  return [...groupBy(rows, ([, host]) => host)].map(([host, own]) => readHostList(host, own));
}

const fieldOf = (text: string, name: string): string | undefined =>
  new RegExp(`^[^\\S\\n]*${name.replaceAll(' ', '\\s')}[^\\S\\n]*:[^\\S\\n]*(.{1,255})`, 'im').exec(text)?.[1]?.trim();

function instancesIn(section: string): ListingInstance[] {
  return section
    .split(/^[^\S\n]*MIG\sDevice[^\S\n]*$/im)
    .slice(1)
    .map((part) => ({
      ids: [Number(fieldOf(part, 'GPU Instance ID')), Number(fieldOf(part, 'Compute Instance ID'))] as const,
    }))
    .filter(({ ids }) => ids.every((id) => Number.isInteger(id) && id >= 0 && id < 100));
}

/** `nvidia-smi -q`: each GPU's name, UUID and minor number, and the ids of its MIG instances. */
export function readGpuQuery(text: string): Result<Listing, string> {
  const lines = text.split('\n');
  const starts = lines.flatMap((line, place) => (BUS_ID.test(line) ? [place] : []));
  const attached = ATTACHED.exec(text)?.[1];
  if (attached === undefined) return fail('it is cut off: the line that counts its GPUs is missing');
  if (Number(attached) !== starts.length)
    return fail(`it counts ${counted(Number(attached), 'GPU')} and describes ${starts.length}. Run it without -i`);
  if (starts.length > LIMITS.devicesPerNode) return fail(`it lists more than ${LIMITS.devicesPerNode} GPUs`);
  const gpus: ListingGpu[] = [];
  for (const [place, start] of starts.entries()) {
    const section = lines.slice(start, starts[place + 1]).join('\n');
    const [name, uuid = '', minor = ''] = ['Product Name', 'GPU UUID', 'Minor Number'].map((key) =>
      fieldOf(section, key),
    );
    if (name === undefined || !isUuid(uuid) || !/^\d{1,4}$/.test(minor))
      return fail(`it has no Product Name, GPU UUID or Minor Number for GPU ${place}. Run it whole, without -d`);
    gpus.push({ ...gpuNamed(name), uuid, file: `/dev/nvidia${Number(minor)}`, mig: instancesIn(section) });
  }
  const isRepeated = unique(starts.map((start) => lines[start]?.trim())).length < starts.length;
  return isRepeated ? fail('it describes one GPU twice') : checked(gpus);
}
