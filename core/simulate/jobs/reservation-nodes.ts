import { at } from '../../base/lists';
import type { Options } from '../../model/options';
import { readIntent } from '../../slurm/client/intent';
import { buildJobRequest } from '../../slurm/client/job-request';
import { admitJob } from '../../slurm/controller/admit-job';
import { withNodesReplaced, type NodePicker } from '../../slurm/controller/reservations/make-reservation';
import { selectionOf } from '../../slurm/controller/test-job';
import { Futures } from '../../slurm/sched/will-run/futures';
import { willRun } from '../../slurm/sched/will-run/will-run';
import { nodesIfIdle } from '../../slurm/select/select-nodes';
import type { World } from '../world';

/** Slurm picks a reservation's nodes as it would those of a job that asks for nothing else. */
export const pickerIn =
  (world: World): NodePicker =>
  (nodes, count, partition) => {
    const { cluster, partitions, pool } = world;
    const picksAsAtItsStart = cluster.settings.rules.reservationPicksAsAtItsStart;
    const given = { text: '', origin: { from: 'variable', variable: '' } } as const;
    const options: Options = {
      nodes: { ...given, value: { min: count, max: count, sizes: null } },
      partition: { ...given, value: [partition.name] },
      ...(!picksAsAtItsStart && { exclusive: { ...given, value: 'exclusive' } }),
    };
    const intent = readIntent(options, 'sbatch', cluster.settings);
    const sent = intent.ok ? buildJobRequest(intent.value, cluster.settings, null) : intent;
    const admitted = sent.ok ? admitJob(sent.value, cluster) : null;
    if (!admitted?.ok) return nodes.members.slice(0, count);
    const job = partitions.jobIn(admitted.value, partition);
    const choice = { ...at(job.constrained, 0), counts: { min: count, preferred: count, max: count } };
    if (picksAsAtItsStart) return nodesIfIdle(selectionOf({ job, pool }, choice, nodes, []));
    const times = { from: -Infinity, until: Infinity, horizon: Infinity };
    return willRun(world, { job, choice, nodes, futures: new Futures(world), ...times })?.nodes ?? null;
  };

/** Reservations for a count of nodes take others for those that are out of service. */
export function replaceReservedNodes(world: World): void {
  for (const reservation of world.reservations.all) {
    const replaced = withNodesReplaced(world, reservation, pickerIn(world));
    if (replaced !== reservation) world.reservations = world.reservations.with(replaced);
  }
}
