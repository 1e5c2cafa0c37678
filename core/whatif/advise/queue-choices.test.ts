import { describe, expect, it } from 'vitest';
import { upTo } from '../../base/lists';
import type { Workload } from '../../plan/plan';
import { loadCluster } from '../../site/load/load-cluster';
import { generateSite } from '../../site/testing/generated-sites';
import { adviseNow, sure } from '../testing/cases';
import { CROWDED } from '../testing/queue-studies';
import { trespassesOf } from '../testing/remits';
import { suggestWorkload } from '../workload/suggest';
import { workloadCommands } from '../workload/workload';
import { followUpsOf, planSweep, propose, tryCandidate, type Study } from './advisor';
import type { Candidate } from './choices';

const NODES = 'GresTypes=gpu\nNodeName=n[1-2] CPUs=8 RealMemory=8000 Gres=gpu:4\n';
const DAEMON = 'AccountingStorageType=accounting_storage/slurmdbd\n';
const kinds: Workload['kinds'] = [
  { user: 'u1', flags: '--gpus=1', weight: 1, minutes: 5, preemptible: true },
  { user: 'u2', flags: '--gpus=1', weight: 1, minutes: 5 },
];

function siteWith(settings: string, partitions: string, database?: string): Study {
  const files = {
    'slurm.conf': `${settings}${NODES}${partitions}\n`,
    'gres.conf': 'Name=gpu File=/dev/nvidia[0-3]\n',
    ...(database && { 'sacctmgr.txt': database }),
  };
  return { cluster: { files, hardware: [] }, workload: { seed: 1, jobs: 6, arrivalSeconds: 0, kinds } };
}

const MAIN = 'PartitionName=main Nodes=ALL Default=YES';
const linesOf = (study: Study, candidate: Candidate) =>
  sure(propose(study, candidate)).diff.match(/^([-+](?![-+])|sacctmgr).*/gm);

describe('a preemptible partition', () => {
  it('has its model’s limits and access, and makes no other job preemptible', () => {
    const study = siteWith(
      'PreemptMode=OFF # for now\n',
      `PartitionName=DEFAULT MaxTime=60 Default=YES
PartitionName=main Nodes=ALL Priority=3 AllowGroups=staff # most jobs
PartitionName=DEFAULT MaxTime=5 Default=NO
PartitionName=debug Nodes=n1 PriorityTier=9`,
    );
    expect(linesOf(study, { preemptible: true })?.filter((line) => line.startsWith('+'))).toEqual([
      '+PreemptMode=REQUEUE # for now',
      '+PreemptType=preempt/partition_prio',
      '+PartitionName=main Nodes=ALL Priority=3 AllowGroups=staff PreemptMode=OFF # most jobs',
      '+PartitionName=main-preempt Nodes=ALL AllowGroups=staff Default=NO PriorityTier=0 PreemptMode=REQUEUE',
    ]);
  });

  it('is one line where the cluster preempts by partition already', () => {
    const study = siteWith('PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n', `${MAIN} PreemptMode=OFF`);
    expect(linesOf(study, { preemptible: true })).toEqual([
      '+PartitionName=main-preempt Nodes=ALL PreemptMode=REQUEUE PriorityTier=0',
    ]);
  });

  it('is added under a partition that could be preempted, but that none lies over', () => {
    const study = siteWith('PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\n', MAIN);
    expect(linesOf(study, { preemptible: true })).toHaveLength(1);
  });

  it('gets the marked kinds of job, and no others', () => {
    const study = siteWith('', MAIN);
    const [home, cluster] = [study, sure(propose(study, { preemptible: true }))].map(
      (one) => loadCluster(one.cluster).cluster,
    );
    expect(new Set(workloadCommands({ ...study.workload, jobs: 20 }, home, cluster).map(({ text }) => text))).toEqual(
      new Set(['sudo -u u1 sbatch --gpus=1 --partition=main-preempt --requeue', 'sudo -u u2 sbatch --gpus=1']),
    );
  });
});

describe('a limit on GPUs', () => {
  it('goes on a new QOS, which is added before slurm.conf names it', () =>
    expect(linesOf(siteWith(`${DAEMON}AccountingStorageEnforce=associations\n`, MAIN), { gpusPerUser: 2 })).toEqual([
      'sacctmgr -i add qos gpulimit',
      'sacctmgr -i modify qos gpulimit set MaxTRESPerUser=gres/gpu=2',
      '-AccountingStorageEnforce=associations',
      '+AccountingStorageEnforce=associations,limits',
      '+AccountingStorageTRES=gres/gpu',
      `-${MAIN}`,
      `+${MAIN} QOS=gpulimit`,
    ]));

  it.each([
    ['a table', 'Name|MaxTRESPU\r\nnormal|\r\npart|cpu=4'],
    ['a script', 'add qos part MaxTRESPerUser=cpu=4\n'],
    ['a script that exits', 'sacctmgr -i add qos part MaxTRESPerUser=cpu=4\nexit\n'],
  ])('goes on a partition’s own QOS from %s, and keeps its other limits', (_, database) => {
    const settings = `${DAEMON}AccountingStorageEnforce=limits\nAccountingStorageTRES=gres/gpu\n`;
    const study = siteWith(settings, `${MAIN} QOS=part`, database);
    expect(linesOf(study, { gpusPerUser: 2 })).toEqual(['sacctmgr -i modify qos part set MaxTRESPerUser=gres/gpu=2']);
    const { accounting } = loadCluster(sure(propose(study, { gpusPerUser: 2 })).cluster).cluster;
    expect(Object.fromEntries(accounting.database.qos.get('part').perUser.tres)).toEqual({ cpu: 4, 'gres/gpu': 2 });
  });
});

describe('a sweep', () => {
  it.each([
    [siteWith('', MAIN), /^GPU limits: a QOS needs slurmdbd/],
    [siteWith(DAEMON, `${MAIN} QOS=part`), /^GPU limits: .*Import the output of sacctmgr/],
    [siteWith(`${DAEMON}PreemptType=preempt/qos\nPreemptMode=CANCEL\n`, MAIN), /^Preemptible.*preempts by QOS/],
    [siteWith('', `${MAIN} PriorityTier=0`), /^Preemptible.*PriorityTier=0/],
    [
      siteWith(
        'PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n',
        `${MAIN} PriorityTier=2\nPartitionName=spare Nodes=ALL`,
      ),
      /^Preemptible.*already/,
    ],
  ])('says why it leaves a choice of the queue out (%#)', (study, reason) =>
    expect(sure(planSweep(study)).skipped).toContainEqual(expect.stringMatching(reason)),
  );

  it('combines the queue’s choices only with the best placement', () => {
    const study = siteWith(`${DAEMON}SelectTypeParameters=CR_Core_Memory\n`, MAIN);
    const { candidates } = sure(planSweep(study));
    const ofQueue = candidates.filter(({ preemptible, gpusPerUser }) => preemptible ?? gpusPerUser);
    expect(ofQueue).toEqual([
      { preemptible: true },
      { gpusPerUser: 4 },
      { preemptible: true, gpusPerUser: 4 },
      { gpusPerUser: 2 },
      { preemptible: true, gpusPerUser: 2 },
    ]);
    const tried = [{}, { defaultMemory: { per: 'CPU', mebibytes: 1000 } } as const, ...ofQueue];
    const trials = tried.map((candidate) => tryCandidate(study, candidate));
    expect(followUpsOf(study, trials)).toEqual(ofQueue.map((choices) => ({ ...tried[1], ...choices })));
  });

  it('lists what a change to the queue gains, costs and takes', () => {
    const ranked = adviseNow(CROWDED).ranking.find(({ candidate }) => candidate.preemptible);
    expect(ranked?.gains.join()).toContain('Mean wait, not preemptible');
    expect(ranked?.costs.join()).toContain('CPU time lost to preemption');
    expect(ranked?.cautions.join()).toContain('main-preempt');
  });
});

it.each(upTo(12))('on generated site %i, a change to the queue holds only what it lists, and loads', (seed) => {
  const cluster = generateSite(seed);
  const before = loadCluster(cluster);
  const suggested = suggestWorkload(before.cluster);
  const marked = suggested.kinds.map((kind) => ({ ...kind, preemptible: true }) as const);
  const study = { cluster, workload: { ...suggested, kinds: marked } };
  const limits = /--gpus/.test(marked[0].flags)
    ? [{ gpusPerUser: 2 }, { gpusPerUser: 2, preemptible: true } as const]
    : [];
  for (const candidate of [{ preemptible: true } as const, ...limits]) {
    expect(trespassesOf(study, candidate), JSON.stringify(candidate)).toEqual([]);
    expect(loadCluster(sure(propose(study, candidate)).cluster).refused).toBe(before.refused);
  }
});
