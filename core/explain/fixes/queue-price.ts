import { parseDuration } from '../../base/quantities';
import type { Cluster } from '../../model/cluster';
import type { JobRecord } from '../../simulate/records';
import type { World } from '../../simulate/world';
import { isPreempted } from '../../slurm/controller/preemption';
import { clock } from '../phrases';
import { knownSeconds } from './known-length';
import type { Loss } from './price';
import { writtenOn } from './written';

/** In seconds: what a job was given, or else what it asks for. */
function limitOf(job: JobRecord): number {
  if (job.allocation) return job.timeLimit * 60;
  const { request, partitions } = job.submission?.admitted ?? {};
  if (!request) return parseDuration(writtenOn(job).get('time') ?? '') || Infinity;
  return (request.timeLimit ?? partitions?.[0]?.maxTime ?? Infinity) * 60;
}

function timeLoss(played: World, was: JobRecord, now: JobRecord): Loss[] {
  const [before, after] = [limitOf(was), limitOf(now)];
  if (after >= before) return [];
  const text = `with a time limit of ${clock(after)}${before < Infinity ? ` in place of ${clock(before)}` : ''}`;
  const known = knownSeconds(played, was);
  if (known <= after) return [{ what: 'time', text }];
  const length = known < Infinity ? `for at least ${clock(known)}` : 'until it is ended';
  return [{ what: 'its end', text: `${text}, which kills it: it runs ${length}` }];
}

function mayBePreempted(cluster: Cluster, { allocation, submission }: JobRecord): boolean {
  const { settings, accounting } = cluster;
  const { plugin, mode } = settings.scheduling.preempt;
  const partition = allocation?.partition ?? submission?.admitted.partitions[0];
  const qos = submission?.admitted.owner.qos;
  if (plugin === 'qos' && qos && (qos.preemptMode ?? mode) !== 'off')
    return [...(accounting.database?.qos.values() ?? [])].some(({ preempts }) => preempts.includes(qos.name));
  return partition !== undefined && isPreempted(partition, cluster);
}

/** What a change costs a job in time, and in safety from preemption. `played` is the plan's world without the change. */
export function queueLosses(played: World, was: JobRecord, now: JobRecord): Loss[] {
  const isExposed = mayBePreempted(played.cluster, now) && !mayBePreempted(played.cluster, was);
  return [
    ...timeLoss(played, was, now),
    ...(isExposed ? [{ what: 'safety', text: 'at the risk of being preempted' } as const] : []),
  ];
}
