import { sameData } from '../base/data';
import { gpusOf } from '../model/cluster';
import type { Uuids } from '../plan/plan';
import type { LoadedType } from './load/nodes';

interface Unit {
  /** Slurm's index for it; null where Slurm does not give it to jobs. */
  readonly index: number | null;
  readonly uuids: Uuids;
}

/** A GPU on the PCI bus, as the editor shows it. */
export interface BusGpu extends Unit {
  readonly file: string;
  readonly isFileAssumed: boolean;
  readonly model: string | null;
  readonly instances: readonly (Unit & { readonly profile: string })[];
}

export function describeGpus({ type, pciGpus }: LoadedType): BusGpu[] {
  const indexOf = (files: readonly string[]): number | null =>
    gpusOf(type).find((device) => sameData(device.files, files))?.index ?? null;
  return pciGpus.map(({ facts, file, instances }) => ({
    index: indexOf([file]),
    uuids: facts.uuids ?? {},
    file,
    isFileAssumed: facts.file === undefined,
    model: facts.model ?? null,
    instances: instances.map((one) => ({
      index: indexOf(one.files),
      uuids: one.facts?.uuids ?? {},
      profile: one.profile,
    })),
  }));
}
