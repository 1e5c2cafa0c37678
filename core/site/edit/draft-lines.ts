import * as Bits from '../../base/bitmap';
import { formatHostlist } from '../../base/hostlist';
import type { CoreIndex } from '../../base/indexes';
import { at, groupBy, sum, unique, upTo } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import type { HardwareFacts } from '../../plan/plan';
import { formatGresList } from '../../syntax/config/gres-list';
import { widenToSocket } from '../load/gres-affinity';
import { rearrange } from './device-edits';
import { partsPerSocket, seatCores, type DeviceDraft, type NodeDraft } from './draft';

export type Values = Readonly<Record<string, string | null>>;

function slurmSockets(draft: NodeDraft): { sockets: number; coresPerSocket: number } {
  const parts = partsPerSocket(draft, draft.socketsAs);
  return { sockets: draft.sockets * parts, coresPerSocket: draft.coresPerSocket / parts };
}

const FILE_STEMS = new Map([
  ['gpu', '/dev/nvidia'],
  ['nic', '/dev/infiniband/uverbs'],
]);

/** Slurm numbers devices type by type, so the draft is put in that order. New devices get the lowest free file names. */
export function inSlurmOrder(draft: NodeDraft): NodeDraft {
  const places = [...groupBy(upTo(draft.devices.length), (place) => at(draft.devices, place).name).values()].flatMap(
    (same) => [...groupBy(same, (place) => at(draft.devices, place).type).values()].flat(),
  );
  const used = new Set(draft.devices.flatMap(({ files }) => files));
  function withFile(device: DeviceDraft): DeviceDraft {
    const [, stem = FILE_STEMS.get(device.name) ?? `/dev/${device.name}`, first = '0'] =
      /^(.*?)(\d+)$/.exec(
        draft.devices.find(({ name, files }) => name === device.name && files.length > 0)?.files[0] ?? '',
      ) ?? [];
    let number = Number(first) >= 128 ? 128 : 0;
    while (device.files.length === 0 && used.has(stem + number)) number++;
    if (device.files.length === 0) used.add(stem + number);
    return device.files.length > 0 ? device : { ...device, files: [stem + number] };
  }
  return rearrange(
    draft,
    places.map((place) => withFile(at(draft.devices, place))),
    places,
  );
}

export function nodeValues(draft: NodeDraft): Values {
  const { sockets, coresPerSocket } = slurmSockets(draft);
  const { threadsPerCore } = draft;
  const kinds = [...groupBy(draft.devices, ({ name, type }) => `${name}:${type}`).values()].map((same) => ({
    ...at(same, 0),
    count: same.length,
  }));
  const shared = draft.sharing
    .map(({ name, shares }) => ({ name, type: null, count: sum(shares) }))
    .filter(({ count }) => count > 0);
  const reserved = draft.reservedCores.filter((core) => core < sockets * coresPerSocket);
  return {
    Sockets: String(sockets),
    CoresPerSocket: String(coresPerSocket),
    ThreadsPerCore: String(threadsPerCore),
    RealMemory: String(draft.memory),
    CpuSpecList:
      formatRanges(reserved.flatMap((core) => upTo(threadsPerCore).map((thread) => core * threadsPerCore + thread))) ||
      null,
    Weight: draft.weight === 1 ? null : String(draft.weight),
    Features: draft.features.replace(/\s/g, '') || null,
    Gres:
      formatGresList([...kinds, ...shared, ...draft.counted].map((item) => ({ ...item, noConsume: false }))) || null,
  };
}

const NO_DEVICE: Values = { Type: null, File: null, MultipleFiles: null, Cores: null, Links: null, Count: null };

function deviceLines(draft: NodeDraft): Values[] {
  const runs: { values: Values; files: string[] }[] = [];
  for (const { name, type, files, seat, misplaced, tied, links } of draft.devices) {
    const near = seat
      ? seatCores(draft, misplaced ?? seat)
      : Bits.span<CoreIndex>(0, draft.sockets * draft.coresPerSocket);
    const cores = tied ? formatRanges(Bits.members(widenToSocket(near, slurmSockets(draft)))) : null;
    const values = {
      Name: name,
      ...NO_DEVICE,
      Type: type,
      MultipleFiles: files.length > 1 ? files.join(',') : null,
      Cores: cores,
      Links: links?.join(',') ?? null,
    };
    const last = runs.at(-1);
    if (last && files.length === 1 && JSON.stringify(last.values) === JSON.stringify(values)) last.files.push(...files);
    else runs.push({ values, files: files.length === 1 ? [...files] : [] });
  }
  return runs.map(({ values, files }) => ({ ...values, File: formatHostlist(files) || null }));
}

/** The lines of gres.conf for a kind of node, without their `NodeName=`. */
export function gresValues(draft: NodeDraft): Values[] {
  const gpus = draft.devices.filter(({ name }) => name === 'gpu');
  const shared = draft.sharing.flatMap(({ name, shares }): Values[] => {
    if (unique(shares).length === 1)
      return sum(shares) > 0 ? [{ Name: name, ...NO_DEVICE, Count: String(sum(shares)) }] : [];
    return gpus.flatMap(({ files }, gpu) =>
      shares[gpu]
        ? [
            {
              Name: name,
              ...NO_DEVICE,
              [files.length > 1 ? 'MultipleFiles' : 'File']: files.join(','),
              Count: String(shares[gpu]),
            },
          ]
        : [],
    );
  });
  return [
    ...deviceLines(draft),
    ...shared,
    ...draft.counted.map(({ name, type, count }) => ({
      Name: name,
      ...NO_DEVICE,
      Type: type,
      Count: String(count),
      Flags: 'CountOnly',
    })),
  ];
}

export function factsOf(draft: NodeDraft, nodes: string): HardwareFacts {
  const { cpuNumbering, sockets, numaPerSocket, l3PerSocket, osCpus } = draft;
  const gpuCores = draft.devices.flatMap(({ name, seat }) =>
    name === 'gpu' ? [seat && formatRanges(Bits.members(seatCores(draft, seat)))] : [],
  );
  const numbered = osCpus?.length === sockets * draft.coresPerSocket * draft.threadsPerCore;
  return { nodes, cpuNumbering, sockets, numaPerSocket, l3PerSocket, gpuCores, ...(numbered && { osCpus }) };
}
