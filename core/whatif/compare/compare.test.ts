import { describe, expect, it } from 'vitest';
import type { Plan, RunCommand } from '../../plan/plan';
import { sure } from '../testing/cases';
import { CROWDED } from '../testing/queue-studies';
import { presetPlan } from '../testing/studies';
import { compareVariants } from './compare';
import { firstStart } from './first-start';
import { queueVariant } from './queue-variant';
import { sampleAt } from './stops';
import { VariantRuns } from './variant-runs';

// Two nodes, each with 16 cores of two threads, 256 GiB and 4 GPUs.
const base = presetPlan('example');
const run = (id: string, text: string, more: Partial<RunCommand> = {}): RunCommand => ({
  kind: 'run',
  id,
  text,
  ...more,
});
const withConf = (change: (text: string) => string) => ({
  ...base.cluster,
  files: { ...base.cluster.files, 'slurm.conf': change(base.cluster.files['slurm.conf'] ?? '') },
});

const queued: Plan = {
  ...base,
  commands: [
    run('a', 'sbatch -N2 --exclusive --mem=0', { duration: 100 }),
    run('b', 'sbatch -N1 -c8 --gpus=2 --mem=64G', { duration: 300 }),
  ],
  variants: [{ name: 'Narrow', edits: [{ kind: 'command', id: 'a', text: 'sbatch -N1 --exclusive --mem=0' }] }],
};

describe('a comparison', () => {
  it('averages what is held over time, and counts the waits', () => {
    expect(compareVariants(queued).variants[0]?.metrics).toMatchObject({
      cpu: (100 * 1 + 300 * (4 / 32)) / 400,
      gpu: (100 * 1 + 300 * (2 / 8)) / 400,
      memory: (100 * 1 + 300 * (64 / 512)) / 400,
      meanWait: 50,
      longestWait: 100,
      finish: 400,
      notRun: 0,
    });
  });

  it('can give fewer stops, with the same figures and the same state at each', () => {
    const plan = {
      ...queued,
      workload: { seed: 1, jobs: 40, arrivalSeconds: 60, kinds: [{ flags: '-c8 --gpus=1', weight: 1, minutes: 30 }] },
      variants: [{ name: 'Small', cluster: withConf((text) => text.replace('Nodes=ALL', 'Nodes=gpu1')) }],
    };
    const [whole, brief] = [
      compareVariants(plan),
      compareVariants(plan, undefined, { mostStops: 7, mostDifferences: 3 }),
    ];
    const states = ({ variants }: typeof whole) =>
      variants.map(({ metrics, samples }) => [metrics, brief.stops.map((stop) => sampleAt(samples, stop))]);
    expect(brief.stops).toHaveLength(7);
    expect(brief.stops.at(-1)).toEqual(whole.stops.at(-1));
    expect(brief.variants.every(({ samples }) => samples.length <= 7)).toBe(true);
    expect(states(brief)).toEqual(states(whole));
    expect(brief).toMatchObject({ differences: whole.differences.slice(0, 3), differenceCount: whole.differenceCount });
  });

  it('plays again only the variants that an edit changes', () => {
    const runs = new VariantRuns();
    const [plan, narrow] = runs.all(queued);
    const edited = {
      ...structuredClone(queued),
      variants: [{ name: 'Narrow', edits: [{ kind: 'command', id: 'a', text: 'sbatch -n1' }] }],
    };
    expect(runs.one(edited, 0)).toBe(plan);
    expect(runs.one(edited, 1)).not.toBe(narrow);
    expect(runs.one({ ...queued, commands: queued.commands.slice(1) }, 0)).not.toBe(plan);
  });

  it('puts variants on one playhead, and lists what fares differently', () => {
    const { stops, variants, differences, note } = compareVariants(queued);
    expect(stops.map(({ time }) => time)).toEqual([0, 0, 100, 300, 400]);
    expect(variants.map(({ samples }) => sampleAt(samples, { time: 0, typed: 2 })?.waiting)).toEqual([1, 0]);
    expect(variants[1]?.metrics).toMatchObject({ meanWait: 0, finish: 300 });
    expect(differences.map(({ key }) => key)).toEqual(['j:a', 'j:b']);
    expect(differences[1]?.outcomes[0]).toContain('starts at 100 s');
    expect(note).toContain('equally long');
  });

  it('counts a suspended job’s memory and GPUs as held, but not its cores, and its pause as a wait', () => {
    const commands = [
      run('a', 'salloc -N2 --exclusive --mem=0 --gres=gpu:4'),
      run('b', 'srun -n2 --whole', { in: 'a' }),
      run('c', 'scontrol suspend 1', { at: 100 }),
      run('d', 'scontrol resume 1', { at: 400 }),
      { kind: 'end', id: 'e', target: 'a', at: 500 } as const,
    ];
    const { metrics } = compareVariants({ ...base, commands }).variants[0];
    expect(metrics).toMatchObject({ cpu: 0.4, stepCpu: 0.4, gpu: 1, memory: 1, meanWait: 300, lostWork: 0 });
  });

  it('lets no time pass for a job that only goes on waiting', () => {
    const commands = ['a', 'b', 'c'].map((id) => run(id, 'sbatch -N2 --exclusive'));
    expect(compareVariants({ ...base, commands }).variants[0]?.metrics).toMatchObject({ finish: null, notRun: 2 });
  });

  it('says what a change does to the queue, and to whose waits', () => {
    const plan = { ...base, ...CROWDED };
    const forks = [{ kind: 'preemptible' }, { kind: 'gpu-limit', gpus: 4 }] as const;
    const variants = forks.map((fork) => sure(queueVariant(plan, fork)).variant);
    const {
      variants: [, preemptible, limited],
      waits,
      differences,
      note,
    } = compareVariants({ ...plan, variants });
    expect(preemptible.verdict.notes[0]).toMatch(/^In the queue: a shorter wait .*preempted only here/);
    expect(preemptible.verdict.notes.join()).not.toContain('It also differs');
    expect(limited.verdict.notes.join()).toContain('never gives: QOSMaxGRESPerUser');
    expect(limited.configDiff).toMatch(/^sacctmgr -i modify qos gpulimit [^]*^--- a\/slurm.conf/m);
    expect(waits.map(({ by, rows }) => [by, rows.length])).toEqual([
      ['user', 3],
      ['kind', 4],
    ]);
    expect(differences.flatMap(({ outcomes }) => outcomes).join()).toMatch(/is preempted and requeued/);
    expect(note).toContain('Jobs of kind 1 go to main-preempt');
  });

  it('counts GPUs as stranded where the cores have run out', () => {
    const { metrics } =
      compareVariants({ ...base, commands: [run('a', 'salloc -N1 -c32 --gpus=1 --mem=1G')] }).variants[0] ?? {};
    expect(metrics).toMatchObject({ stranded: 3, gpu: 1 / 8, finish: null, meanWait: null });
  });

  it('tells what steps use from what their job holds, and counts an overlap once', () => {
    const step = (id: string) => run(id, 'srun -N1 -w gpu1 --overlap --whole --gpus=2', { in: 'a' });
    const commands = [run('a', 'salloc -N2 --exclusive --mem=0 --gres=gpu:4'), step('b'), step('c')];
    const { metrics } = compareVariants({ ...base, commands }).variants[0] ?? {};
    expect(metrics).toMatchObject({ cpu: 1, gpu: 1, stepCpu: 0.5, notRun: 0 });
    expect(compareVariants({ ...base, commands: commands.slice(0, 2) }).variants[0]?.metrics?.stepGpu).toBe(2 / 8);
  });

  it('names what it cannot play, and plays the rest', () => {
    const variants = [
      { name: 'Broken', cluster: withConf((text) => `${text}Nonsense=1\n`) },
      { name: 'Typo', edits: [{ kind: 'command', id: 'b', text: 'sbatch --gpsu=2' }] },
    ];
    const [plan, broken, typo] = compareVariants({ ...queued, variants }).variants;
    expect(plan?.problem).toBeNull();
    expect(broken).toMatchObject({
      metrics: null,
      problem: expect.stringMatching(/^slurm\.conf:\d+: /),
      configDiff: expect.stringContaining('+Nonsense=1'),
    });
    expect(typo).toMatchObject({ metrics: { notRun: 1 }, caveats: [expect.stringContaining('--gpsu')] });
  });
});

describe('which starts a job first', () => {
  it('tries each partition of each variant', () => {
    const cluster = withConf((text) =>
      text.replace(/PartitionName.*/, 'PartitionName=left Nodes=gpu1 Default=YES\nPartitionName=right Nodes=gpu2'),
    );
    const plan = {
      ...base,
      cluster,
      commands: [run('a', 'sbatch --exclusive', { duration: 600 })],
      variants: [{ name: 'CPUs', cluster: presetPlan('two-socket-cpu').cluster }],
    };
    const chances = sure(firstStart(plan, new VariantRuns(), '-p left --gpus=1'));
    expect(chances.slice(0, 2)).toMatchObject([
      { partition: 'right', wait: 0 },
      { partition: 'left', wait: 600 },
    ]);
    expect(chances[2]).toMatchObject({ variant: 'CPUs', wait: null, summary: expect.stringMatching(/^Refused/) });
  });

  it.each(['ls', 'sbatch --nonsense'])('refuses %s', (job) =>
    expect(firstStart(queued, new VariantRuns(), job).ok).toBe(false),
  );
});
