import { describe, expect, it } from 'vitest';
import { playPlan } from '../simulate/playback';
import { loadCluster } from '../site/load/load-cluster';
import { Policy } from '../slurm/accounting/policy';
import { explained, lastOf, planOf, site, typed } from './testing/play';

const ENFORCED =
  'AccountingStorageType=accounting_storage/slurmdbd\nAccountingStorageEnforce=limits,qos\nAccountingStorageTRES=gres/gpu';

const USERS =
  'add qos high\nadd account a1\nadd account a2 QOS=normal,high\nadd user u1 Account=a1\nadd user u2 Account=a2\n';

function plan(database: string | null, lines: string[], conf = ENFORCED) {
  const { files } = site({ nodes: 2, conf });
  return planOf({ files: database === null ? files : { ...files, 'sacctmgr.txt': database } }, typed(...lines));
}

const said = (...given: Parameters<typeof plan>) => JSON.stringify(lastOf(plan(...given)).account);

describe('the words for a limit', () => {
  it.each([
    [
      'modify qos normal set MaxTRESPerUser=gres/gpu=4',
      ['sbatch --gpus=3', 'sbatch --gpus=2'],
      'QOS normal allows 4 GPUs for each user (MaxTRESPerUser). User u1 has 3 GPUs in use, and this would add 2 GPUs.',
    ],
    [
      'modify account a1 set GrpJobs=1',
      ['sbatch', 'sbatch'],
      'Account a1 allows 1 job in all (GrpJobs). It has 1 job running.',
    ],
    [
      'modify qos normal set MaxWall=60 Flags=DenyOnLimit',
      ['sbatch -t 90'],
      'QOS normal allows 01:00:00 for a job (MaxWall). This asks for 01:30:00.',
    ],
    ['', ['sudo -u u1 sbatch -A a2'], 'User u1 is not in account a2, only in a1.'],
    ['', ['sudo -u u1 sbatch -q high'], 'may not use QOS high, only normal.'],
  ])('name it and the amounts: %s %j', (limit, lines, words) => {
    expect(said(USERS + limit, lines)).toContain(words);
  });
});

describe('a job that names no user', () => {
  const ownerOf = (database: string | null, line: string) => {
    const { record } = lastOf(plan(database, [line]));
    return record.kind === 'job' ? record.submission?.admitted.owner : undefined;
  };

  it('is taken to be that of the first user who may use what it names', () => {
    expect(ownerOf(USERS, 'sbatch')).toMatchObject({ user: 'u1', account: 'a1', isAssumed: true });
    expect(ownerOf(USERS, 'sbatch -A a2')).toMatchObject({ user: 'u2', isAssumed: true });
    expect(ownerOf(USERS, 'sbatch -q high')).toMatchObject({ user: 'u2', isAssumed: true });
    expect(ownerOf(USERS, 'sudo -u u2 sbatch')).toMatchObject({ user: 'u2', isAssumed: false });
  });

  it('may name any account and QOS where the plan has no database', () => {
    expect(ownerOf(null, 'sbatch -A Any -q any')).toMatchObject({ user: null, account: 'any', qos: null });
  });

  it('is held to the limits of a listing that has only QOS', () => {
    const jobs = explained(plan('Name|MaxJobsPU\nnormal|1\n', ['sbatch -A any', 'sbatch -A any']));
    expect(jobs.map(({ record }) => record.state)).toEqual(['running', 'pending']);
  });
});

it('a copy of the policy counts apart from its original', () => {
  const played = plan(
    `${USERS}modify qos normal set MaxJobsPerUser=1`,
    ['sbatch -L sim'],
    `${ENFORCED}\nLicenses=sim:2`,
  );
  const { world } = playPlan(played, loadCluster(played.cluster));
  const { id, submission, allocation } = lastOf(played).record as (typeof world.jobs)[number];
  if (!submission || !allocation) throw new Error('It did not start');
  const original = new Policy(world.cluster);
  original.started(id, submission.admitted, allocation, 60, 0);
  const copy = new Policy(world.cluster, original);
  copy.stopped(id, 60);
  const reasonIn = (policy: Policy) => policy.beforeSelection(submission.admitted, allocation.partition, 60)?.reason;
  expect([reasonIn(original), original.licencesFree('sim')]).toEqual(['QOSMaxJobsPerUserLimit', 1]);
  expect([reasonIn(copy), copy.licencesFree('sim')]).toEqual([undefined, 2]);
});
