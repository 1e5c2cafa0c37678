import type { ClusterSource, JobKind } from '../../plan/plan';
import type { Study } from '../advise/advisor';
import type { Candidate } from '../advise/choices';

function clusterWith(settings: string, partitions: string, database?: string): ClusterSource {
  const slurmConf = `SchedulerType=sched/backfill
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
GresTypes=gpu
${settings}NodeName=n[1-2] Sockets=1 CoresPerSocket=8 RealMemory=8000 Gres=gpu:4
${partitions}`;
  const files = { 'slurm.conf': slurmConf, 'gres.conf': 'Name=gpu File=/dev/nvidia[0-3]\n' };
  return { files: database ? { ...files, 'sacctmgr.txt': database } : files, hardware: [] };
}

const studyOf = (cluster: ClusterSource, kinds: JobKind[]): Study => ({
  cluster,
  workload: { seed: 1, jobs: 24, arrivalSeconds: 90, kinds },
});

/** One user sweeps parameters on every GPU, and two others need a few now and then. `urgent` lies over `main`. */
export const CROWDED = studyOf(
  clusterWith(
    'JobRequeue=0\nAccountingStorageType=accounting_storage/slurmdbd\n',
    'PartitionName=main Nodes=ALL Default=YES MaxTime=60\nPartitionName=urgent Nodes=n1 PriorityTier=5\n',
    'add account a1\nadd user u1,u2,u3 account=a1\n',
  ),
  [
    { user: 'u1', flags: '-c2 --gpus=2 -t 40', weight: 5, minutes: 20, preemptible: true },
    { user: 'u2', flags: '-N1 -c4 --gpus=2 -t 10', weight: 2, minutes: 5 },
    { user: 'u3', flags: '-c1 --gpus=1 -t 5', weight: 2, minutes: 3 },
    { user: 'u3', flags: '-p urgent -c2 -t 5', weight: 1, minutes: 3 },
  ],
);

const tiers = (mode: string): string =>
  `PartitionName=low Nodes=ALL PreemptMode=${mode}\nPartitionName=high Nodes=ALL Default=YES PriorityTier=10 PreemptMode=OFF\n`;

const LOW_AND_HIGH: JobKind[] = [
  { flags: '-p low -N1 -n8 --mem=2G -t 30', weight: 1, minutes: 12 },
  { flags: '-N1 -n8 --mem=2G -t 10', weight: 1, minutes: 3 },
];

/** Runs that are recorded with a clock, each as a study and the changes made to its cluster. */
export const QUEUE_RUNS: Readonly<Record<string, readonly [Study, Candidate]>> = {
  backfill: [
    studyOf(clusterWith('', 'PartitionName=main Nodes=ALL Default=YES\n'), [
      { flags: '-N2 -n16 -t 20', weight: 1, minutes: 8 },
      { flags: '-N1 -n6 -t 30', weight: 2, minutes: 12 },
      { flags: '-n2 -t 5', weight: 3, minutes: 3 },
      { flags: '-n2 -t 4', weight: 1, minutes: 10 },
    ]),
    {},
  ],
  cancel: [
    studyOf(clusterWith('PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n', tiers('CANCEL')), LOW_AND_HIGH),
    {},
  ],
  suspend: [
    studyOf(
      clusterWith('PreemptType=preempt/partition_prio\nPreemptMode=SUSPEND,GANG\n', tiers('SUSPEND')),
      LOW_AND_HIGH,
    ),
    {},
  ],
  today: [CROWDED, {}],
  preemptible: [CROWDED, { preemptible: true }],
  'gpu-limit': [CROWDED, { gpusPerUser: 4 }],
  both: [CROWDED, { preemptible: true, gpusPerUser: 2 }],
};
