import { describe, expect, it } from 'vitest';
import { planOf, scripted, site, typed } from '../explain/testing/play';
import type { Plan } from '../plan/plan';
import { exportScript } from './export-script';
import { play, sharePlan } from './share-plan';

const conf = `AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageEnforce=limits,qos
AccountingStorageTRES=gres/gpu,license/secretsolver\nLicenses=secretsolver:1\nPriorityWeightQOS=1000\nPriorityWeightFairshare=100
SchedulerParameters=bf_window=60\nPreemptType=preempt/qos\nPreemptMode=CANCEL\nPreemptParameters=youngest_first
PartitionName=own Nodes=ALL AllowAccounts=SecretLab DenyQos=secretqos QOS=normal TRESBillingWeights=License/secretsolver=2`;

const DATABASE = `# secret remark
add qos secretqos Priority=9 Preempt=low,normal MaxTRESPerUser=gres/gpu=2,license/secretsolver=1 Description=secret
add qos low
add account secretlab Organization=secret QOS+=secretqos,low MaxJobs=3
add account secretteam Parent=secretlab Fairshare=parent
add user secretone,user-1 Account=secretlab
add user secrettwo Account=secretteam,secretlab Partition=main MaxWall=30`;

const LINES = [
  'scontrol create reservation ReservationName=secretclass Users=secrettwo Accounts=secretteam StartTime=now Duration=60 Nodes=n2 Comment=secret',
  'sudo -u secretone sbatch -n8 -q low -t 20 -p own --wrap "sleep 900"',
  'sudo -u secrettwo sbatch --reservation=secretclass -A secretteam -t 10 -L secretsolver --wrap "sleep 300"',
  'SBATCH_ACCOUNT=secretlab sudo --user=user-1 sbatch --qos secretqos --gres=gpu:2 -t 5 --wrap "sleep 200"',
  'sbatch --uid=user-1 -qsecretqos --gres=gpu:1 -t 5 --nice=3secret -M secretcluster --wrap "sleep 100"',
  'squeue -u secretone,secrettwo -A secretlab -q secretqos -R secretclass',
  'sshare -u secretone -A secretlab',
  'sprio -u secrettwo',
  'scontrol show reservation secretclass',
  'scancel -u secretone',
];

const cluster = { files: { ...site({ nodes: 2, conf }).files, 'sacctmgr.txt': DATABASE } };
const ownersOf = (plan: Plan) =>
  play(plan).world.jobs.map(({ submission }) => {
    const { user, account, qos } = submission?.admitted.owner ?? {};
    return [user, account, qos?.name].join(' ');
  });

describe('a plan with users, accounts and QOS', () => {
  it('plays alike under other names, and keeps those when it is shared again', () => {
    const { plan, playsAlike } = sharePlan(planOf(cluster, typed(...LINES)));
    expect(playsAlike).toBe(true);
    expect(JSON.stringify(plan)).not.toMatch(/secret/i);
    expect(ownersOf(plan)).toEqual([
      'user-2 account-1 low',
      'user-3 account-2 normal',
      'user-1 account-1 qos-1',
      'user-1 account-1 qos-1',
    ]);
    expect(sharePlan(plan).plan).toEqual(plan);
  });

  it('keeps who submits each job of a script', () => {
    const script = `#!/bin/bash\n#SBATCH -A secretlab -t 5\nsbatch -t 5 --wrap true
      for who in secretone secrettwo; do sudo -u $who sbatch -A secretlab -t 5 --wrap true; done`;
    const given = planOf(cluster, scripted(script, 'sudo -u secretone sbatch job.sh'));
    const { plan, playsAlike } = sharePlan(given);
    expect(ownersOf(given).map((owner) => owner.split(' ')[0])).toEqual([
      'secretone',
      'secretone',
      'secretone',
      'secrettwo',
    ]);
    expect(ownersOf(plan).map((owner) => owner.split(' ')[0])).toEqual(['user-2', 'user-2', 'user-2', 'user-3']);
    expect([playsAlike, /secret/i.test(JSON.stringify(plan))]).toEqual([true, false]);
  });

  it('gives a script for others that names no user and holds no database', () => {
    expect(exportScript(planOf(cluster, typed(...LINES.slice(1))), true)).not.toMatch(
      /secretone|secrettwo|sacctmgr|sudo/,
    );
  });
});
