import { defined, sameData } from '../../base/data';
import { at, unique, upTo } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { gpusOf } from '../../model/cluster';
import { isStandInUuid, isUuid } from '../../model/gpu-uuids';
import { DEVICE_FILE, type GpuFacts, type HardwareFacts, type MigFacts, type Uuids } from '../../plan/plan';
import { modelName } from '../../syntax/hardware/listing';
import type { LoadedType } from '../load/nodes';
import { isOfModel, movedCapability, type PciGpu } from '../load/pci-gpus';
import { wiringOf, type Device } from './devices';

/** A change to what is known of a GPU, which changes no file. `gpu` is a place on the PCI bus; empty text forgets. */
export type GpuEdit =
  | { readonly kind: 'file' | 'model'; readonly gpu: number; readonly text: string }
  | {
      readonly kind: 'uuid';
      readonly gpu: number;
      /** A place among the GPU's MIG instances. */
      readonly instance?: number;
      readonly node: string;
      readonly text: string;
    }
  /** Of every GPU, all but where it sits. */
  | { readonly kind: 'forget' };

/** What is known of each GPU on the bus, including where the hardware puts it by Slurm's index. */
export function knownGpus(loaded: LoadedType): GpuFacts[] {
  const [devices, wiring] = [gpusOf(loaded.type), wiringOf(loaded)];
  return loaded.pciGpus.map(({ facts, file }) => {
    const near = wiring[devices.findIndex(({ files }) => files[0] === file)];
    return defined({ ...facts, cores: facts.cores ?? near ?? undefined });
  });
}

export function withoutGpus(loaded: LoadedType): HardwareFacts {
  if (!loaded.facts.gpus) return loaded.facts;
  const gpuCores = wiringOf(loaded);
  return { ...loaded.facts, gpus: undefined, gpuCores: gpuCores.some(Boolean) ? gpuCores : undefined };
}

/** Leaves the field out where no UUID is left. */
export function withUuids<Facts extends { readonly uuids?: Uuids }>(facts: Facts, uuids: Uuids): Facts {
  return defined({ ...facts, uuids: Object.keys(uuids).length > 0 ? uuids : undefined });
}

/** Changes the UUIDs of every GPU and MIG instance. */
export function mapUuids(facts: HardwareFacts, change: (uuids: Uuids) => Uuids): HardwareFacts {
  const changed = <Facts extends GpuFacts | MigFacts>(own: Facts): Facts => withUuids(own, change(own.uuids ?? {}));
  const gpus = facts.gpus?.map((gpu) => defined({ ...changed(gpu), mig: gpu.mig?.map(changed) }));
  return gpus ? { ...facts, gpus } : facts;
}

function uuidProblem(
  loaded: LoadedType,
  { gpu, instance, node, text }: Extract<GpuEdit, { kind: 'uuid' }>,
): string | null {
  const prefix = instance === undefined ? 'GPU-' : 'MIG-';
  if (!loaded.names.includes(node)) return `${quoted(node)} is not a node of this type.`;
  if (text === '') return null;
  if (!isUuid(text) || isStandInUuid(text) || !text.startsWith(prefix))
    return `${quoted(text)} is not a UUID as nvidia-smi -L prints it, starting with ${prefix}.`;
  const isTaken = loaded.pciGpus.some(({ facts }, place) =>
    [facts, ...(facts.mig ?? [])].some(
      ({ uuids }, part) => uuids?.[node] === text && (place !== gpu || part !== (instance ?? -1) + 1),
    ),
  );
  return isTaken ? `Another GPU of ${node} has that UUID.` : null;
}

function withUuid({ instances }: PciGpu, facts: GpuFacts, edit: Extract<GpuEdit, { kind: 'uuid' }>): GpuFacts {
  const { instance, node, text } = edit;
  const set = <Facts extends GpuFacts | MigFacts>(own: Facts): Facts => {
    const others = Object.entries(own.uuids ?? {}).filter(([name]) => name !== node);
    return withUuids(own, Object.fromEntries(text === '' ? others : [...others, [node, text]]));
  };
  if (instance === undefined) return set(facts);
  const mig = instances.map((one) => one.facts ?? { profile: one.profile });
  return { ...facts, mig: mig.with(instance, set(at(mig, instance))) };
}

/** The capability files of its MIG instances go by the number of its own file. */
function renamed(gpu: GpuFacts, file: string | undefined): GpuFacts {
  const { file: old } = gpu;
  const mig = gpu.mig?.map((instance) =>
    defined({
      ...instance,
      files: old && file ? instance.files?.map((own) => movedCapability(own, old, file)) : undefined,
    }),
  );
  return defined({ ...gpu, file, mig });
}

/** A GPU that takes another's file gives it its own. */
function withFile(gpus: readonly GpuFacts[], place: number, file: string | undefined): GpuFacts[] {
  const given = at(gpus, place).file;
  return gpus.map((gpu, other) => {
    if (other === place) return renamed(gpu, file);
    return file !== undefined && gpu.file === file ? renamed(gpu, given) : gpu;
  });
}

export function editGpus(loaded: LoadedType, edit: GpuEdit): Result<HardwareFacts, string> {
  if (edit.kind === 'forget') return succeed(withoutGpus(loaded));
  const [known, gpu] = [knownGpus(loaded), loaded.pciGpus[edit.gpu]];
  const done = (gpus: readonly GpuFacts[]): Result<HardwareFacts, string> =>
    succeed(sameData(gpus, known) ? loaded.facts : { ...loaded.facts, gpus, gpuCores: undefined });
  if (!gpu || (edit.kind === 'uuid' && edit.instance !== undefined && !gpu.instances[edit.instance]))
    return fail('That GPU is no longer on the node.');
  const own = at(known, edit.gpu);
  if (edit.kind === 'uuid') {
    const problem = uuidProblem(loaded, edit);
    return problem === null ? done(known.with(edit.gpu, withUuid(gpu, own, edit))) : fail(problem);
  }
  if (edit.kind === 'model')
    return done(known.with(edit.gpu, defined({ ...own, model: modelName(edit.text) || undefined })));
  if (edit.text !== '' && !DEVICE_FILE.test(edit.text))
    return fail(`${quoted(edit.text)} is not the path of one device file, such as /dev/nvidia0.`);
  return done(withFile(known, edit.gpu, edit.text || undefined));
}

/** An instance keeps its facts. One that no listing has shown takes the type that it is given for its profile. */
function instancesAfter({ instances }: PciGpu, devices: readonly Device[]): MigFacts[] {
  return devices.map(({ files, type }) => {
    const facts = instances.find((one) => sameData(one.files, files))?.facts;
    if (!facts) return { profile: type ?? '' };
    return facts.uuids || type === null || type.includes(facts.profile) ? facts : { ...facts, profile: type };
  });
}

function gpuAfter(gpu: PciGpu, facts: GpuFacts, had: readonly Device[], has: readonly Device[]): GpuFacts {
  const wasNear = had[0]?.near ?? null;
  const moved = has.find(({ near }) => near !== wasNear);
  const instances = has.filter(({ files }) => files.length > 1);
  const idsOf = (devices: readonly Device[]): unknown => devices.map(({ id, type }) => [id, type]);
  const isRedivided = instances.length > 0 && !sameData(idsOf(had), idsOf(has));
  return defined({
    ...facts,
    ...(moved && { cores: moved.near ?? undefined }),
    ...(isRedivided && { mig: instancesAfter(gpu, instances) }),
  });
}

/** The GPUs on the bus once Slurm's devices have been edited: one goes with its last device, and comes with its first. */
export function gpusAfter(loaded: LoadedType, before: readonly Device[], after: readonly Device[]): GpuFacts[] {
  const on = (devices: readonly Device[], file: string): Device[] => devices.filter(({ files }) => files[0] === file);
  const { pciGpus } = loaded;
  const known = knownGpus(loaded);
  const kept = upTo(pciGpus.length).filter((place) => {
    const { file } = at(pciGpus, place);
    return on(after, file).length > 0 || on(before, file).length === 0;
  });
  const isNew = ({ files: [file = ''] }: Device): boolean =>
    on(before, file).length === 0 && !pciGpus.some((gpu) => gpu.file === file);
  const added = after.filter(isNew).map(({ files, near, type }): GpuFacts => {
    const model = known.find((gpu) => isOfModel(type, gpu.model))?.model;
    return defined({ file: files[0], model, cores: near ?? undefined });
  });
  // Only its model tells AutoDetect which GPU is of which type.
  const isMixed = unique(after.flatMap(({ type, files }) => (files.length === 1 ? [type] : []))).length > 1;
  const changed = kept.map((place) => {
    const gpu = at(pciGpus, place);
    const [had, has] = [on(before, gpu.file), on(after, gpu.file)];
    const { links, model, ...rest } = gpuAfter(gpu, at(known, place), had, has);
    const [device] = has;
    const isRetyped = isMixed && device?.line === null && device.files.length === 1 && device.type !== had[0]?.type;
    const row = links && [...kept.map((other) => links[other] ?? 0), ...added.map(() => 0)];
    const now = defined({ model: model ?? (isRetyped ? (device.type ?? undefined) : undefined), links: row });
    return defined({ ...at(known, place), cores: undefined, ...rest, ...now });
  });
  return [...changed, ...added];
}
