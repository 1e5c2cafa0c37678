import { describe, expect, it } from 'vitest';
import { firstExample } from '../../plan/catalogue';
import { sure } from '../testing/cases';
import { described, presetPlan, UNTUNED } from '../testing/studies';
import { findFlags } from './find-flags';
import type { WantedLayout } from './wanted-layout';

const plan = presetPlan('example');
const placed = (cores: number[], gpus: number[]): WantedLayout => ({
  kind: 'placed',
  nodes: 1,
  ranks: [{ cores, gpus }],
});

describe('the flag finder', () => {
  it('uses a map or a mask only as the last resort', () => {
    expect(sure(findFlags({ plan, wanted: placed([0], [0]) }))).toMatchObject({
      line: 'srun -N1 -n1 -G1',
      lastResort: false,
    });
    expect(sure(findFlags({ plan, wanted: placed([5], [3]) }))).toMatchObject({
      line: expect.stringContaining('map_cpu:5'),
      lastResort: true,
    });
  });

  it('finds a step for a job whose own steps would be in the way', () => {
    expect(sure(findFlags({ plan: firstExample(), wanted: described(2, 4, 4), in: 'c1' })).ranks).toHaveLength(4);
    const script = '#!/bin/bash\n#SBATCH -N1 --exclusive --gres=gpu:4\nsrun ./app\n';
    expect(
      findFlags({
        plan: { ...plan, commands: [{ kind: 'run', id: 'a', text: 'sbatch job.sh', script }] },
        wanted: described(1, 4, 4),
        in: 'a',
      }).ok,
    ).toBe(true);
  });

  it('says what the line would do beside the work that is there', () => {
    const job = { kind: 'run', id: 'a', text: 'salloc -N1 --exclusive --gres=gpu:4' } as const;
    const after = (text: string, wanted: WantedLayout, shell?: string) =>
      sure(
        findFlags({ plan: { ...plan, commands: [job, { kind: 'run', id: 'b', text, in: 'a' }] }, wanted, in: shell }),
      ).now;
    expect(after('squeue', described(1, 4, 4), 'a')).toBeNull();
    expect(after('srun -n1 -c2 --gpus=1', described(1, 4, 4), 'a')).toEqual({
      kind: 'waits',
      text: expect.stringMatching(/^In this job as it stands, the line would wait\. .*1\.0/),
    });
    expect(after('scancel 1', described(1, 4, 4), 'a')?.kind).toBe('refused');
    expect(after('squeue', described(2, 4, 4))?.kind).toBe('waits');
  });

  it('says that a line would start on other cores than on the idle cluster', () => {
    const commands = [{ kind: 'run', id: 'a', text: 'sbatch -n1' }] as const;
    expect(sure(findFlags({ plan: { ...plan, commands }, wanted: placed([0], [0]) })).now?.kind).toBe('elsewhere');
  });

  it('answers for many nodes as for few', () => {
    const files = Object.fromEntries(
      Object.entries(plan.cluster.files).map(([name, text]) => [name, text.replaceAll('gpu[1-2]', 'gpu[1-40]')]),
    );
    const large = { ...plan, cluster: { files, hardware: [] } };
    expect(sure(findFlags({ plan: large, wanted: described(30, 4, 4) })).line).toBe(
      'srun -N30 -n120 -c8 --gpus-per-task=1',
    );
  });

  it('steers to the kind of node that is meant', () => {
    const conf = `${plan.cluster.files['slurm.conf']?.replace('Nodes=ALL', 'Nodes=gpu[1-2]')}NodeName=big1 CPUs=64 RealMemory=900000\nPartitionName=big Nodes=big1\n`;
    const mixed = { ...plan, cluster: { ...plan.cluster, files: { ...plan.cluster.files, 'slurm.conf': conf } } };
    expect(
      sure(findFlags({ plan: mixed, wanted: described(1, 2, 1, { gpusPerRank: 0 }), node: 'big1' })),
    ).toMatchObject({
      node: 'big1',
      line: expect.stringContaining('-p big'),
    });
  });

  it.each([
    [described(3, 1, 1), /has 2 nodes/],
    [described(1, 4, 5), /20 cores.*16/],
    [described(1, 5, 1), /5 GPUs.*4/],
    [described(1, 1, 9), /not enough cores beside/],
    [described(1, 3, 1, { ranksPerGpu: 2 }), /divide evenly/],
    [described(1, 1.5, 1), /whole numbers/],
    [placed([], [0]), /no core/],
    [placed([16], [0]), /cores 0-15/],
    [placed([0], [4]), /4 GPUs/],
  ])('says why it cannot give %j', (wanted, problem) =>
    expect(findFlags({ plan, wanted })).toEqual({ ok: false, problem: expect.stringMatching(problem) }),
  );

  it('does not guess where GPUs sit', () => {
    const unknown = { ...plan, cluster: { ...UNTUNED, hardware: [] } };
    expect(findFlags({ plan: unknown, wanted: described(1, 4, 1) })).toMatchObject({
      problem: expect.stringContaining('where the GPUs sit'),
    });
  });
});
