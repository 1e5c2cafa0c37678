import * as Bits from '../../base/bitmap';
import type { DeviceIndex } from '../../base/indexes';
import { at, maxBy, upTo } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import { cpusPerCore } from '../../model/cluster';
import type { AnyRecord, JobRecord, StepRecord } from '../../simulate/records';
import type { FlagChanges } from '../../syntax/command/edit-flags';
import { gpusIn } from '../gpu-use';
import type { HazardKind } from '../hazard';
import { coresNearGpu, coresOfTask } from '../locality';
import { processesByNode } from '../ranks';
import { mostThreads } from '../step-hazards';
import { waysToSpare } from './job-ideas';
import type { Idea } from './rewrite';
import { least } from './step-ideas';
import { withGpusPerNode, writtenOn } from './written';

function waysToPin(job: Allocation, { placement }: StepRecord): FlagChanges[] {
  const threads = cpusPerCore(at(job.nodes, 0).node.type);
  const ranks = maxBy(placement?.nodes ?? [], (part) => part.ranks.length, 1);
  const fair = Math.max(1, Math.floor(least(job, ({ usableCpus }) => usableCpus) / ranks / threads)) * threads;
  return [
    { 'cpu-bind': 'cores' },
    { hint: 'nomultithread' },
    { 'cpus-per-task': fair },
    { distribution: 'block:block' },
    { 'cpu-bind': 'cores', distribution: 'block:block' },
    { 'cpus-per-task': fair, distribution: 'block:block' },
  ];
}

/** A list that gives each of a node's tasks a GPU of its own beside its cores. */
function nearestMap({ placement, launch }: StepRecord): FlagChanges[] {
  const [part, tasks = []] = [placement?.nodes[0], launch?.tasks[0]];
  if (!part) return [];
  const held = part.gres.flatMap(({ name, devices }) => (name === 'gpu' ? Bits.members(devices) : []));
  const chosen: number[] = [];
  for (const task of tasks) {
    const isNear = (gpu: DeviceIndex): boolean =>
      Bits.overlaps(coresOfTask(part.node.type, task), coresNearGpu(part.node.type, gpu) ?? Bits.EMPTY);
    chosen.push(held.findIndex((gpu, place) => !chosen.includes(place) && isNear(gpu)));
  }
  return chosen.includes(-1) ? [] : [{ 'gpu-bind': `map_gpu:${chosen.join()}` }];
}

function onStep(kind: HazardKind, job: Allocation, step: StepRecord): FlagChanges[] {
  const pinned = waysToPin(job, step);
  const near: FlagChanges[] = [{ 'gpu-bind': 'closest' }, { 'gpu-bind': 'single:1' }];
  switch (kind) {
    case 'runs-repeatedly':
      return [step.placement?.nodes.length === 1 ? { ntasks: 1 } : { 'ntasks-per-node': 1 }];
    case 'no-gpu':
      return step.launch?.decisions.some((decision) => decision.kind === 'gres-misnumbered')
        ? [{ 'gres-flags': null }]
        : [{ gres: `gpu:${least(job, gpusIn)}` }];
    case 'shared-gpu':
      return [{ 'gpu-bind': null }, { 'gpu-bind': 'single:1' }, { 'gpu-bind': null, 'gpus-per-task': 1 }];
    case 'isolated-gpus':
      return [{ 'gres-flags': 'allow-task-sharing' }, { 'gpu-bind': 'none' }];
    case 'too-many-threads':
      return [{ 'cpus-per-task': mostThreads(step) }];
    case 'far-gpu':
      return [
        ...near,
        ...pinned,
        { distribution: 'block:cyclic' },
        ...near.flatMap((binding) => pinned.map((pin) => ({ ...pin, ...binding }))),
        ...nearestMap(step),
      ];
    case 'shared-core':
    case 'spans-numa':
      return pinned;
    default:
      return [];
  }
}

function onJob(kind: HazardKind, job: JobRecord, allocation: Allocation, record: AnyRecord): FlagChanges[] {
  const nodes = allocation.nodes.length;
  const written = writtenOn(job);
  switch (kind) {
    case 'runs-repeatedly':
      return nodes === 1 && !written.has('ntasks-per-node')
        ? [{ ntasks: 1 }]
        : [{ 'ntasks-per-node': 1, ntasks: null }];
    case 'no-gpu':
      return [withGpusPerNode(written, Math.max(1, least(allocation, gpusIn)), nodes)];
    case 'split-job':
      return [
        ...upTo(Math.min(nodes - 1, 16)).map((count) => ({ nodes: count + 1 })),
        { 'gres-flags': 'disable-binding' },
      ];
    case 'too-many-threads':
      return record.kind === 'step' ? [{ 'cpus-per-task': mostThreads(record) }] : [];
    case 'shared-core': {
      // A launcher's workers all run on the CPUs of one task.
      const [first] = record.kind === 'step' ? processesByNode(record) : [];
      const workers = first?.processes.filter(({ worker }) => worker).length ?? 0;
      return workers > 1 ? [{ 'cpus-per-task': workers * cpusPerCore(at(allocation.nodes, 0).node.type) }] : [];
    }
    case 'stranded-gpus':
      return waysToSpare(allocation);
    default:
      return [];
  }
}

/** A change to the job comes first where the job's own options are at fault. */
export function waysToCure(kind: HazardKind, record: AnyRecord, job: JobRecord, allocation: Allocation): Idea[] {
  const who = record.kind === 'job' ? 'this job' : 'the job';
  // A lone srun's job and step are one line.
  const isOwnLine = record.kind === 'job' || record.origin.path !== job.origin.path;
  const ofJob = isOwnLine ? onJob(kind, job, allocation, record) : [];
  const ofStep = record.kind === 'step' ? onStep(kind, allocation, record) : [];
  const jobIdeas = ofJob.map((changes) => [{ who, records: [job], changes }]);
  const stepIdeas = ofStep.map((changes) => [{ who: 'this step', records: [record], changes }]);
  return kind === 'too-many-threads' ? [...stepIdeas, ...jobIdeas] : [...jobIdeas, ...stepIdeas];
}
