import * as Bits from '../../base/bitmap';
import { defined } from '../../base/data';
import type { CoreIndex } from '../../base/indexes';
import type { GpuFacts, MigFacts } from '../../plan/plan';
import type { ListingGpu, ListingInstance } from '../../syntax/hardware/listing';
import { withUuids } from '../edit/gpu-facts';
import { coresIn } from '../load/hardware';
import { capabilityFiles } from '../load/pci-gpus';
import { rangesOf } from './listed-facts';

/** Whether a listing tells one GPU from another by more than its place. */
export const identifiesGpus = (gpus: readonly ListingGpu[] = []): boolean =>
  gpus.some(({ file, uuid }) => (file ?? uuid) !== undefined);

function withUuid<Facts extends GpuFacts | MigFacts>(facts: Facts, node: string | undefined, uuid?: string): Facts {
  return node === undefined || uuid === undefined ? facts : withUuids(facts, { ...facts.uuids, [node]: uuid });
}

/** `nvidia-smi -L` names the instances and `-q` numbers them, in one order. */
function mergeInstances(
  known: readonly MigFacts[] | undefined,
  shown: readonly ListingInstance[],
  file: string | undefined,
  node: string | undefined,
): MigFacts[] | undefined {
  const isSame =
    known?.length === shown.length &&
    shown.every(({ profile }, place) => !profile || profile === known[place]?.profile);
  const merged = shown.flatMap(({ profile, uuid, ids }, place) => {
    const old = isSame ? known[place] : profile === undefined ? undefined : { profile };
    if (!old) return [];
    return withUuid(ids && file ? { ...old, files: capabilityFiles(file, ...ids) } : old, node, uuid);
  });
  return merged.length === shown.length ? merged : undefined;
}

/** Takes over what a listing shows of each GPU on the bus. Its UUIDs are those of `node` alone. */
export function identifiedGpus(
  known: readonly GpuFacts[] | undefined,
  shown: readonly ListingGpu[],
  node: string | undefined,
): GpuFacts[] {
  const showsFiles = shown.some(({ file }) => file !== undefined);
  return shown.map(({ file, model, uuid, mig }, place) => {
    const old = (known?.length === shown.length ? known[place] : undefined) ?? {};
    const facts = defined({
      ...old,
      ...defined({ model }),
      ...(showsFiles && { file }),
      ...(mig && { mig: mergeInstances(old.mig, mig, file, node) }),
    });
    return withUuid(facts, node, uuid);
  });
}

/** Puts each GPU where listings showed it. A finer locality that agrees with them stays. */
export function wiredGpus(
  gpus: readonly GpuFacts[],
  near: readonly (Bits.Bitmap<CoreIndex> | null)[],
  links: readonly (readonly number[] | null)[],
  cores: number,
): GpuFacts[] {
  return gpus.map((gpu, place) => {
    const [shown, known] = [near[place], coresIn(gpu.cores, cores)];
    const stays = known && (!shown || Bits.isEmpty(Bits.without(known, shown)));
    return defined({ ...gpu, cores: rangesOf(stays ? known : shown) ?? undefined, links: links[place] ?? gpu.links });
  });
}

/** What a listing showed and the plan could not take. */
export function identityNotes(
  gpus: readonly GpuFacts[],
  shown: readonly ListingGpu[],
  node: string | undefined,
): string[] {
  const notes = [
    node === undefined &&
      shown.some(({ uuid }) => uuid) &&
      'It does not say which of these nodes it is of, so its UUIDs are left out. Paste it with its prompt, or name the file after the node.',
    shown.some(({ mig }, place) => mig && !gpus[place]?.mig) &&
      'It does not show the profiles of its MIG instances. Import it together with nvidia-smi -L.',
  ];
  return notes.flatMap((note) => note || []);
}
