import { expect, it } from 'vitest';
import { upTo } from '../../base/lists';
import { clusterDiff } from '../../site/config-diff';
import { siteOf } from '../../site/edit/site';
import { loadCluster } from '../../site/load/load-cluster';
import { chanceOf, generateSite } from '../../site/testing/generated-sites';
import { sure } from '../testing/cases';
import { trespassesOf } from '../testing/remits';
import { suggestWorkload } from '../workload/suggest';
import { planSweep, propose, tryCandidate } from './advisor';
import { describeCandidate } from './describe-candidate';

const cluster = {
  files: {
    'slurm.conf': `GresTypes=gpu
DefMemPerNode=100
NodeName=c1 CPUs=8 RealMemory=8000
NodeName=g[1-4] CPUs=8 RealMemory=8000 Gres=gpu:2
PartitionName=cpu Nodes=c1 Default=YES
PartitionName=owners Nodes=g[3-4] DefMemPerCPU=900 DefCpuPerGPU=1
PartitionName=gpu Nodes=g[1-4] DefCpuPerGPU=2
`,
    'gres.conf': 'NodeName=g[1-4] Name=gpu File=/dev/nvidia[0-1]\n',
  },
  hardware: [],
};

it('suggests jobs for the partition that has the GPUs, and they run', () => {
  const workload = suggestWorkload(loadCluster(cluster).cluster);
  expect(workload.kinds.map(({ flags }) => flags.split(' ', 2).join(' '))).toEqual(Array(4).fill('-p gpu'));
  expect(tryCandidate({ cluster, workload }, {}).metrics.notRun).toBe(0);
});

it('suggests no jobs for nodes that lack the default memory', () => {
  const slurmConf = `${cluster.files['slurm.conf']}NodeName=x1 Gres=gpu:4\nPartitionName=x Nodes=x1,g[1-4]\n`;
  const files = { 'slurm.conf': slurmConf, 'gres.conf': 'Name=gpu File=/dev/nvidia[0-3]\n' };
  const workload = suggestWorkload(loadCluster({ files, hardware: [] }).cluster);
  expect(workload.kinds[0].flags).toBe('-p gpu -n1 -c2 --gpus=1 -t 01:20:00');
});

it('sets a default where the workload gets it, says so, and leaves other partitions their own', () => {
  const loaded = siteOf(cluster);
  const workload = suggestWorkload(loaded.cluster);
  const candidate = { cpusPerGpu: 4, defaultMemory: { per: 'CPU', mebibytes: 1000 } } as const;
  expect(describeCandidate(loaded, workload, candidate)).toEqual([
    'DefCpuPerGPU=4 in partition gpu',
    'DefMemPerCPU=1000 instead of DefMemPerNode',
  ]);
  expect(sure(propose({ cluster, workload }, candidate)).diff.match(/^[-+](?![-+]).*/gm)).toEqual([
    '-DefMemPerNode=100',
    '+DefMemPerCPU=1000',
    '-PartitionName=gpu Nodes=g[1-4] DefCpuPerGPU=2',
    '+PartitionName=gpu Nodes=g[1-4] DefCpuPerGPU=4',
  ]);
});

it.each(upTo(12))('on generated site %i, a candidate’s diff holds only the changes that it lists', (seed) => {
  const site = generateSite(seed);
  const suggested = suggestWorkload(loadCluster(site).cluster);
  const part = { ...suggested.kinds[0], flags: suggested.kinds[0].flags.replace('--gpus=1', '--gres=mps:25') };
  const study = { cluster: site, workload: { ...suggested, kinds: [...suggested.kinds, part] } };
  const { candidates } = sure(planSweep(study));
  const { of } = chanceOf(seed);
  const single = candidates.filter((candidate) => Object.keys(candidate).length === 1);
  expect(single.length).toBeGreaterThan(0);
  for (const candidate of [...single, of(candidates), of(candidates)])
    expect(trespassesOf(study, candidate), JSON.stringify(candidate)).toEqual([]);
  expect(clusterDiff(site, sure(propose(study, {})).cluster)).toBe('');
});
