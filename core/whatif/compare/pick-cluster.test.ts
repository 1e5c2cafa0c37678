import { describe, expect, it } from 'vitest';
import type { ClusterSource, Plan } from '../../plan/plan';
import { playPlan } from '../../simulate/playback';
import { loadCluster } from '../../site/load/load-cluster';
import { sure } from '../testing/cases';
import { pickCluster } from './pick-cluster';
import { VariantRuns } from './variant-runs';

function cluster(name: string, nodes: number, settings = ''): ClusterSource {
  const slurmConf = `ClusterName=${name}\n${settings}NodeName=n[1-${nodes}] CPUs=2
PartitionName=low Nodes=ALL\nPartitionName=high Nodes=ALL PriorityTier=2 Default=YES\n`;
  return { files: { 'slurm.conf': slurmConf }, hardware: [] };
}

const PREEMPTS = 'PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\n';
const [busy, preempting, roomy] = [cluster('busy', 1), cluster('cuts', 1, PREEMPTS), cluster('roomy', 2)];

/** The running job ends after a minute, which `--test-only` cannot know. */
const planOn = (home: ClusterSource, ...others: ClusterSource[]): Plan => ({
  title: '',
  slurm: '26.05',
  cluster: home,
  commands: [{ kind: 'run', id: 'a', text: 'sbatch -p low -n2 -t 60', duration: 60 }],
  variants: others.map((other, place) => ({ name: `V${place + 1}`, cluster: other })),
});

const pick = (plan: Plan, flags: string) => sure(pickCluster(plan, new VariantRuns(), `sbatch -N1 -n2 ${flags}`));

describe('-M among variants', () => {
  it.each([
    [planOn(busy, preempting), '', 'V1', /earliest start\.$/],
    [planOn(preempting, roomy), '-M all', 'V1', /fewest jobs/],
    [planOn(roomy, cluster('twin', 2)), '-M twin,roomy', 'Plan', /local cluster/],
    [planOn(busy, roomy, cluster('twin', 2)), '-M TWIN,v1', 'V2', /comes first/],
    [planOn(busy, roomy), '--clusters=busy', 'Plan', /no other/],
    [planOn(busy, roomy), '-N3 -n3', null, /no cluster could/],
  ])('picks by start, then preemptions, then nearness (%#)', (plan, flags, picked, why) =>
    expect(pick(plan, flags)).toMatchObject({ picked, summary: expect.stringMatching(why) }),
  );

  it.each(['salloc --no-shell -n2', 'srun -n2 ./app', 'sudo -u u1 sbatch -n2 job.sh'])('picks for %s', (job) =>
    expect(sure(pickCluster(planOn(busy, roomy), new VariantRuns(), job))?.picked).toBe('V1'),
  );

  it('goes by time limits, and names the clusters that it does not know', () =>
    expect(pick(planOn(busy, roomy), '-M busy,far')).toMatchObject({
      answers: [{ variant: 'Plan', wait: 3600 }],
      notes: [expect.stringContaining('"far"'), expect.anything()],
    }));
});

describe('-M in one plan', () => {
  const known = cluster('roomy', 2, 'AccountingStorageType=accounting_storage/slurmdbd\n');
  const said = (flags: string, home = known) => {
    const commands = [{ kind: 'run', id: 'a', text: `sbatch ${flags}` } as const];
    const { world } = playPlan({ ...planOn(home), commands }, loadCluster(home));
    const { output, notes, diagnostics } = world.report('a');
    return [...output, ...notes, ...diagnostics.map(({ message }) => message)].join('\n');
  };

  it('says that Slurm needs slurmdbd for it', () => expect(said('-M roomy', roomy)).toContain('unless slurmdbd runs'));

  it('takes the plan’s own cluster without a remark', () =>
    expect(said('--test-only -M Roomy -N1')).toMatch(/^sbatch: Job 1 to start at \S+ on cluster roomy using [^\n]*$/));

  it.each([
    ['-M all', /^Submitted batch job 1[^]*Other clusters are unknown/],
    ['--test-only -M all', /Other clusters are unknown/],
    ['--test-only -M roomy,far', /Cluster far is unknown.*unless another/],
    ['--test-only -M far,near', /Clusters far, near are unknown.*would not send it/],
  ])('shows the job for %s, and says what is unknown', (flags, note) => expect(said(flags)).toMatch(note));
});
