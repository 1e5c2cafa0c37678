import { formatHostlist } from '../base/hostlist';
import { filled, unique, upTo } from '../base/lists';
import { counted } from '../base/units';
import { gpusOf } from '../model/cluster';
import { isMigInstance } from '../model/gres';
import type { ConfigFix, Finding, Severity, TextEdit } from '../model/diagnostic';
import type { ClusterSource } from '../plan/plan';
import { findPair, type Place } from '../syntax/config/statements';
import { rewriteTypes, type TypeChange } from './edit/change-types';
import type { DeviceEdit } from './edit/device-edits';
import { draftOf } from './edit/draft';
import { agreesWith } from './import/choose-type';
import { wholeGpus } from './import/gpu-cores';
import { describeShape } from './import/listed-facts';
import { fixWith, startOf } from './load/findings';
import type { LoadedCluster } from './load/load-cluster';
import { OUT_OF_SERVICE } from './load/node-states';
import { detectorOfType, type LoadedType } from './load/nodes';

export interface HardwareFinding extends Finding {
  /** Where it rests on a listing: the id of the node type that was listed, or null for the states that scontrol showed. */
  readonly listing?: string | null;
}

const ORDER_ASSUMED =
  'The listing numbers GPUs by PCI bus, and that is taken to be the order of their device files: import nvidia-smi -q to be sure.';

interface Subject {
  readonly source: ClusterSource;
  readonly loaded: LoadedCluster;
  readonly origin: LoadedType;
}

/** The part of a text that differs. */
function changeOf(file: string, before: string, after: string): TextEdit {
  let [start, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (start < shorter && before[start] === after[start]) start++;
  while (start + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { file, span: { start, end: before.length - tail }, text: after.slice(start, after.length - tail) };
}

/** What the editor would do to the files. The hardware is known already. */
function fixBy(
  { source, loaded, origin }: Subject,
  label: string,
  change: Omit<TypeChange, 'type'>,
): ConfigFix | undefined {
  const edited = rewriteTypes({ ...loaded, source }, [{ ...change, type: origin }]);
  if (!edited.ok) return undefined;
  const changes = Object.entries(edited.value.files).flatMap(([file, text]) =>
    text === (source.files[file] ?? '') ? [] : changeOf(file, source.files[file] ?? '', text),
  );
  return changes.length > 0 ? fixWith(label, ...changes) : undefined;
}

function finding(severity: Severity, code: string, place: Place, message: string, fix?: ConfigFix): Finding {
  const { file, line, span } = place;
  return { severity, code, file, line, span, message, ...(fix && { fix }) };
}

/** The key where the node's own line has it; a DEFAULT line serves other types too. */
const placeOf = ({ record }: LoadedType, key: string): Place => findPair(record.statement.pairs, key) ?? record.head;

function checkShape(subject: Subject): Finding[] {
  const { type, facts, names, record } = subject.origin;
  const shape = facts.listed?.shape;
  if (!shape || agreesWith(type, shape, [facts.numaPerSocket, facts.l3PerSocket])) return [];
  const { sockets, coresPerSocket, threadsPerCore } = shape;
  const outcome =
    type.sockets * type.coresPerSocket * type.threadsPerCore > sockets * coresPerSocket * threadsPerCore
      ? 'Slurm marks a node with fewer CPUs than it is told of invalid.'
      : 'Slurm places jobs by slurm.conf.';
  const message = `${formatHostlist(names)} was listed with ${describeShape(shape)}, and slurm.conf gives it ${describeShape(type)}. ${outcome}`;
  const label = `Set Sockets=${sockets} CoresPerSocket=${coresPerSocket} ThreadsPerCore=${threadsPerCore}`;
  const fix = fixBy(subject, label, { facts: { sockets, coresPerSocket, threadsPerCore } });
  return [finding('warning', 'hardware-shape', record.head, message, fix)];
}

/** Sites keep some memory back, so less is no mistake. */
function checkMemory(subject: Subject): Finding[] {
  const { type, facts, names } = subject.origin;
  const memory = facts.listed?.memory;
  if (memory === undefined || (type.memory <= memory && type.memory > 1)) return [];
  const outcome =
    type.memory > memory
      ? `less than RealMemory=${type.memory}. Slurm marks such a node invalid`
      : 'and slurm.conf gives it no RealMemory';
  const message = `${formatHostlist(names)} was listed with ${memory} MiB, ${outcome}.`;
  const fix = fixBy(subject, `Set RealMemory=${memory}`, { facts: { memory } });
  return [finding('warning', 'hardware-memory', placeOf(subject.origin, 'realmemory'), message, fix)];
}

/** Slurm passes over GPUs that `GresTypes` does not name, which is a finding of its own. */
const isIgnored = ({ loaded }: Subject, { record }: LoadedType): boolean =>
  !loaded.cluster.settings.gresTypes.includes('gpu') && /\bgpu\b/.test(findPair(record.pairs, 'gres')?.value ?? '');

function gpuCountEdits(subject: Subject, more: number): DeviceEdit[] {
  const { origin, loaded } = subject;
  if (loaded.types.some((type) => isIgnored(subject, type))) return [];
  const devices = gpusOf(origin.type);
  // Which GPUs are meant is the admin's to say.
  if (devices.some(isMigInstance) || unique(devices.map(({ type }) => type)).length > 1) return [];
  if (more > 0) return filled(more, { kind: 'add', name: 'gpu', locality: null });
  const last = draftOf(origin, loaded.cluster).devices.findLastIndex(({ name }) => name === 'gpu');
  return upTo(-more).map((gone) => ({ kind: 'remove', device: last - gone }));
}

function checkGpuCount(subject: Subject): Finding[] {
  const { type, facts, names } = subject.origin;
  const [listed, declared] = [facts.listed?.gpus?.length, wholeGpus(type)?.length];
  if (listed === undefined || declared === undefined || listed === declared || isIgnored(subject, subject.origin))
    return [];
  const detector = detectorOfType(subject.origin);
  const tooMany =
    detector && detector.links !== 'none'
      ? `Under AutoDetect=${detector.name}, Slurm marks such a node invalid.`
      : 'No job can ask for the others.';
  const outcome =
    listed > declared
      ? tooMany
      : 'Unless the listing was taken inside a job, which hides the others, Slurm marks the node invalid.';
  const message = `${formatHostlist(names)} was listed with ${counted(listed, 'GPU')}, and slurm.conf declares ${declared}. ${outcome}`;
  const fix = fixBy(subject, `Declare ${counted(listed, 'GPU')}`, {
    devices: gpuCountEdits(subject, listed - declared),
  });
  return [finding('warning', 'hardware-gpus', placeOf(subject.origin, 'gres'), message, fix)];
}

/** Says what a finding about `Cores=` assumes, and divides a line whose GPUs sit on several sockets. */
function withListedLocalities(subject: Subject, given: Finding): Finding {
  const { origin, loaded } = subject;
  const draft = draftOf(origin, loaded.cluster);
  const first = draft.devices.findIndex(({ name }) => name === 'gpu');
  const moves = gpusOf(origin.type).flatMap(({ line }, gpu): DeviceEdit[] => {
    const locality = draft.devices[first + gpu]?.locality;
    const isOwn = line?.file === given.file && line.line === given.line;
    return locality && isOwn ? [{ kind: 'move', device: first + gpu, locality }] : [];
  });
  if (moves.length === 0) return given;
  const fix = fixBy(subject, given.fix?.label ?? 'Give each GPU its socket’s Cores=', { devices: moves }) ?? given.fix;
  const message =
    unique(origin.type.hardware.gpuCores).length > 1 && origin.pciGpus.some(({ facts }) => !facts.file)
      ? `${given.message} ${ORDER_ASSUMED}`
      : given.message;
  return { ...given, message, ...(fix && { fix }) };
}

function noteStates({ nodeStates }: ClusterSource): HardwareFinding[] {
  return OUT_OF_SERVICE.flatMap((state) => {
    const message = `scontrol show node showed ${nodeStates?.[state]} ${state}, so no job starts there.`;
    return nodeStates?.[state]
      ? { ...finding('info', `nodes-${state}`, startOf('slurm.conf'), message), listing: null }
      : [];
  });
}

/** A cluster's findings, led by those of where its configuration differs from what listings showed of its hardware. */
export function withHardwareFindings(source: ClusterSource, loaded: LoadedCluster): HardwareFinding[] {
  const subjects = loaded.types.filter(({ facts }) => facts.listed).map((origin) => ({ source, loaded, origin }));
  const others = loaded.findings.map((given) => {
    const subject = subjects.find(
      ({ origin }) =>
        /^affinity-(missing|wrong)$/.test(given.code) &&
        origin.facts.listed?.gpus &&
        gpusOf(origin.type).some(({ line }) => line?.file === given.file && line.line === given.line),
    );
    return subject ? withListedLocalities(subject, given) : given;
  });
  const differences = [checkShape, checkMemory, checkGpuCount].flatMap((check) =>
    subjects.flatMap((subject) => check(subject).map((found) => ({ ...found, listing: subject.origin.id }))),
  );
  return [...differences, ...noteStates(source), ...others];
}
