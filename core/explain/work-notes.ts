import * as Bits from '../base/bitmap';
import type { NodeAllocation } from '../model/allocation';
import { isStandInUuid, uuidOf } from '../model/gpu-uuids';
import { oddStepFigures, whyMemoryUncounted, whyUncounted } from '../simulate/queries/odd-figures';
import type { AnyRecord, JobRecord } from '../simulate/records';
import type { Moment } from '../simulate/playback';
import { jobsNamed } from './phrases';

/** The other jobs that run on some of a job's cores. */
function sharersOf(moment: Moment, job: JobRecord): JobRecord[] {
  const own = new Map(job.allocation?.nodes.map(({ node, cores }) => [node, cores]));
  const shares = ({ node, cores }: NodeAllocation): boolean => Bits.overlaps(own.get(node) ?? Bits.EMPTY, cores);
  return moment.jobs.filter(
    ({ key, state, allocation }) => key !== job.key && state === 'running' && allocation?.nodes.some(shares),
  );
}

function jobNotes(moment: Moment, job: JobRecord): string[] {
  const sharers = sharersOf(moment, job);
  const others = jobsNamed(sharers);
  if (job.state === 'suspended')
    return sharers.length > 0 && job.suspension?.cause === 'scontrol'
      ? [`Cores of it have gone to ${others}. If it is resumed now, they will share them.`]
      : [];
  const resumed = [job, ...sharers].flatMap((one) => whyUncounted(one) ?? []).slice(0, 1);
  if (sharers.length === 0) return resumed;
  return [`It shares cores with ${others}, so their CPUs add up to more than sinfo counts.`, ...resumed];
}

/** What is assumed of the GPUs that a job or a step holds. */
function gpuNotes(parts: readonly Pick<NodeAllocation, 'node' | 'gres'>[]): string[] {
  const held = parts.flatMap(({ node, gres }) =>
    node.type.gres.flatMap((own) =>
      gres.filter(({ name }) => name === own.name).map(({ devices }) => ({ node, own, gpus: Bits.members(devices) })),
    ),
  );
  const hasStandIn = held.some(
    ({ node, own, gpus }) =>
      own.namesByUuid &&
      own.name !== 'mps' &&
      gpus.some((gpu) => own.devices[gpu]?.hasUuid && isStandInUuid(uuidOf(node, gpu))),
  );
  const notes = [
    held.some(({ own }) => own.orderAssumed) &&
      'Which GPU has which index is assumed: AutoDetect numbers them on the node. Import nvidia-smi -q to be sure.',
    hasStandIn &&
      'Slurm names its GPUs by UUID. One with “unknown” in it stands in for a UUID that the plan does not have.',
  ];
  return notes.flatMap((note) => note || []);
}

/** Why Slurm's own figures for a job or a step look odd, and what they assume. */
export function notesOf(moment: Moment, record: AnyRecord): string[] {
  if (record.state !== 'running' && record.state !== 'suspended') return [];
  if (record.kind === 'job') {
    const memory = whyMemoryUncounted(record);
    return [...jobNotes(moment, record), ...(memory ? [memory] : []), ...gpuNotes(record.allocation?.nodes ?? [])];
  }
  const job = moment.job(record.job);
  const odd = job ? oddStepFigures(job, moment.stepsOf(job))(record).map(({ why }) => why) : [];
  return [...odd, ...gpuNotes(record.placement?.nodes ?? [])];
}
