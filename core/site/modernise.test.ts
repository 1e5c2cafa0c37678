import { describe, expect, it } from 'vitest';
import { loadCluster } from './load/load-cluster';
import { modernise } from './modernise';

const NODES = 'NodeName=n[1-2] Sockets=2 CoresPerSocket=2 RealMemory=64\nPartitionName=p Nodes=ALL Default=YES\n';
const modernised = (files: Record<string, string>) => modernise({ files, hardware: [] }).files;
const errorsOf = (files: Record<string, string>) =>
  loadCluster({ files, hardware: [] }).findings.filter(({ severity }) => severity === 'error');

it.each([
  ['AccountingStoreJobComment=YES # for billing\n', 'AccountingStoreFlags=job_comment # for billing\n'],
  ['AccountingStoreFlags=job_env\naccountingstorejobcomment=yes\n', 'AccountingStoreFlags=job_env,job_comment\n'],
  ['AccountingStoreFlags=job_comment\nAccountingStoreJobComment=YES\n', 'AccountingStoreFlags=job_comment\n'],
  ['AccountingStoreJobComment=YES\nAccountingStoreJobComment=NO\n', ''],
  ['AccountingStorageHost=db\nAccountingStorageLoc=slurm_acct_db\n', 'AccountingStorageHost=db\n'],
  ['DefaultStoragePort=7031\n', 'AccountingStoragePort=7031\n'],
  ['DefaultStorageHost=a\nAccountingStorageHost=b\n', 'AccountingStorageHost=b\n'],
  [
    'DefaultStorageHost=a\nJobCompType=jobcomp/mysql\n',
    'AccountingStorageHost=a\nJobCompHost=a\nJobCompType=jobcomp/mysql\n',
  ],
  ['FastSchedule=2\n', 'SlurmdParameters=config_overrides\n'],
  ['FastSchedule=1 # as ever\n', '# as ever\n'],
  ['MemLimitEnforce=yes\nJobAcctGatherParams=UsePss\n', 'JobAcctGatherParams=UsePss,OverMemoryKill\n'],
  ['SallocDefaultCommand="srun -n1 --pty $SHELL"\n', 'LaunchParameters=use_interactive_step\n'],
  ['SelectType=select/cons_res\n', 'SelectType=select/cons_tres\n'],
  ['DebugFlags=Gres,HeteroJobs,FrontEnd\n', 'DebugFlags=Gres,Hetjob\n'],
  ['SchedulerParameters=defer,max_job_bf=50\n', 'SchedulerParameters=defer,bf_max_job_test=50\n'],
  ['TaskPluginParam=Sched\n', ''],
  ['FrontendName=f[1-2] FrontendAddr=a[1-2]\n', ''],
  ['CacheGroups=0 KillWait=3\n', 'KillWait=3\n'],
  ['\uFEFF# ours\nKillWait=3\u00A0\n', '# ours\nKillWait=3 \n'],
])('turns %j into %j', (old, current) => {
  const files = modernised({ 'slurm.conf': old + NODES });
  expect(files).toEqual({ 'slurm.conf': current + NODES });
  expect(errorsOf(files)).toEqual([]);
});

it('takes the indent from an Include, and leaves its comment', () => {
  const files = { 'slurm.conf': '  include nodes.conf # made by Ansible\n', 'nodes.conf': NODES };
  expect(modernised(files)['slurm.conf']).toBe('include nodes.conf # made by Ansible\n');
});

it('keeps the memory limits of cgroup.conf, and its binding', () => {
  const cgroup = 'ConstrainRAMSpace=yes\nConstrainKmemSpace=no\nTaskAffinity=yes\n';
  expect(modernised({ 'slurm.conf': `TaskPlugin=task/cgroup\n${NODES}`, 'cgroup.conf': cgroup })).toEqual({
    'slurm.conf': `TaskPlugin=task/cgroup,task/affinity\n${NODES}`,
    'cgroup.conf': 'ConstrainRAMSpace=yes\n',
  });
});

it.each([
  'KilWait=30\n',
  'PriorityType=priority/multifator\n',
  'SelectType=select/linaer\n',
  'AccountingStorageType=accounting_storage/filetxt\n',
  'SallocDefaultCommand=/opt/site/wrapper\n',
  'FastSchedule=0\nNodeName=bare\n',
  'PartitionName=q Nodes=n[1-3]\n',
  'Include /absent/more.conf\nAccountingStoreJobComment=YES\n',
])('leaves %j to the admin, with a fix to click', (text) => {
  const files = { 'slurm.conf': text + NODES };
  expect(modernised(files)).toEqual(files);
  expect(errorsOf(files)).toMatchObject([{ fix: { label: expect.any(String) } }]);
});

it('changes nothing that Slurm takes as it is', () => {
  const source = { files: { 'slurm.conf': `ControlMachine=a\nKillWait=1\nKillWait=2\n${NODES}` }, hardware: [] };
  expect(modernise(source)).toBe(source);
});

describe('GPUs', () => {
  const site = (gres: string, lines: string) => ({
    'slurm.conf': `GresTypes=gpu\n${NODES.replace('\n', ` Gres=${gres}\n`)}`,
    'gres.conf': lines,
  });

  it.each([
    [
      'gpu:a:2,gpu:b:1',
      'Name=gpu Type=a Count=2\nName=gpu Type=b Count=1 # slot 3\n',
      'Name=gpu Type=a Count=2 File=/dev/nvidia[0-1]\nName=gpu Type=b Count=1 File=/dev/nvidia2 # slot 3\n',
    ],
    [
      'gpu:a:2,gpu:b:1',
      'Name=gpu Count=3\n',
      `# Assumes that the device files are /dev/nvidia[0-2], in the order of their types.
NodeName=n[1-2] Name=gpu Type=a File=/dev/nvidia[0-1]\nNodeName=n[1-2] Name=gpu Type=b File=/dev/nvidia2\n`,
    ],
    [
      'gpu:mi210:1',
      'NodeName=n1 Name=gpu\nNodeName=n2 Name=gpu\n',
      'NodeName=n1 Name=gpu Type=mi210 File=/dev/dri/renderD128\nNodeName=n2 Name=gpu Type=mi210 File=/dev/dri/renderD128\n',
    ],
  ])('%s with %j get files, and keep their types', (gres, old, current) => {
    expect(errorsOf(site(gres, old))[0]?.message).toContain('The fix assumes that the device files are /dev/');
    expect(modernised(site(gres, old))).toEqual(site(gres, current));
    expect(errorsOf(site(gres, current))).toEqual([]);
  });

  it.each([
    ['gpu:a:1,gpu:b:1', 'Name=gpu File=/dev/nvidia[0-1]\n'],
    ['gpu:a:1,gpu:b:1', 'Name=gpu Type=a File=/dev/nvidia0\nName=gpu File=/dev/nvidia1\n'],
    ['gpu:a:1', 'Name=gpu Type=b File=/dev/nvidia0\n'],
    ['gpu:2', 'Name=gpu File=/dev/nvidia0\n'],
    ['gpu:2', 'Name=gpu File=/dev/nvidia0 Cores=0-2\nName=gpu File=/dev/nvidia1 Cores=3-5\n'],
  ])('%s with %j are for the admin to sort out', (gres, lines) => {
    expect(modernised(site(gres, lines))).toEqual(site(gres, lines));
    expect(errorsOf(site(gres, lines))).not.toEqual([]);
  });
});
