import { describe, expect, it } from 'vitest';
import { sum } from '../../base/lists';
import { presets } from '../../plan/catalogue';
import type { Workload } from '../../plan/plan';
import { loadCluster } from '../../site/load/load-cluster';
import { applyCandidate } from '../advise/apply-candidate';
import { compareVariants } from '../compare/compare';
import { queueNote } from '../measure/queue-notes';
import { sure } from '../testing/cases';
import { presetPlan } from '../testing/studies';
import { fitGpuRequest } from './gpu-shares';
import { timeLimitOf } from './kinds';
import { suggestWorkload } from './suggest';
import { workloadCommands, workloadProblem } from './workload';

const source = presetPlan('example').cluster;
const home = loadCluster(source).cluster;
const kind = (flags: string, weight: number) => ({ flags, weight, minutes: 10 });
const workload: Workload = {
  seed: 7,
  jobs: 4000,
  arrivalSeconds: 60,
  kinds: [kind('-n1', 3), kind('-n2', 1), kind('-n3', 0)],
};

describe('a workload', () => {
  it('is the same for the same seed only', () => {
    expect(workloadCommands(workload, home)).toEqual(workloadCommands(workload, home));
    expect(workloadCommands({ ...workload, seed: 8 }, home)[0]).not.toEqual(workloadCommands(workload, home)[0]);
  });

  it('follows its weights, run times and rate of arrival', () => {
    const commands = workloadCommands(workload, home);
    const share = (text: string) => commands.filter((command) => command.text === text).length / commands.length;
    expect(share('sbatch -n1')).toBeCloseTo(0.75, 1);
    expect(share('sbatch -n3')).toBe(0);
    expect((commands.at(-1)?.at ?? 0) / 4000 / 60).toBeCloseTo(1, 1);
    expect(commands.filter(({ durations }) => !(Math.abs((durations?.[2] ?? 0) - 600) <= 300))).toEqual([]);
  });

  it('keeps a kind’s mean run time within its --time, unless that is too short for the mean', () => {
    const secondsOf = (flags: string) =>
      workloadCommands({ ...workload, kinds: [kind(flags, 1)] }, home).map(({ durations }) => durations[2]);
    expect(Math.max(...secondsOf('-t 11'))).toBeLessThan(660);
    expect(sum(secondsOf('-t 11')) / 4000 / 600).toBeCloseTo(1, 1);
    expect(new Set(secondsOf('--time=10'))).toEqual(new Set([599]));
    expect(Math.max(...secondsOf('-t 9'))).toBeGreaterThan(800);
  });

  it('reads a kind’s --time as sbatch does', () => {
    const limits = ['-t 2-', '-t 2-0', '-t 0', '-n1'].map((flags) => timeLimitOf(kind(flags, 1)));
    expect(limits).toEqual([2880, 2880, Infinity, null]);
  });

  it('says which kinds have no --time, and what limit they get', () => {
    const kinds = [kind('-n1 -t 30', 1), kind('-n2', 1)];
    expect(queueNote([home], { ...workload, kinds })).toMatch(/Jobs of kind 2 have no --time.*\(none in \w+\)/);
    expect(queueNote([home], suggestWorkload(home))).not.toContain('--time');
  });

  it.each([
    { jobs: 0 },
    { jobs: 1e9 },
    { seed: 0.5 },
    { arrivalSeconds: NaN },
    { kinds: [] },
    { kinds: [kind('', 0)] },
  ])('is refused with %o', (change) => expect(workloadProblem({ ...workload, ...change })).toEqual(expect.any(String)));

  it.each(presets())('as suggested for $id has only jobs that run', ({ plan }) => {
    const suggested = { ...suggestWorkload(loadCluster(plan.cluster).cluster), jobs: 16 };
    const [{ metrics, caveats }] = compareVariants({ ...plan, workload: suggested }).variants;
    expect([metrics.notRun, caveats.filter((caveat) => !/JSC|NERSC/.test(caveat))]).toEqual([0, []]);
  });

  it.each([
    ['whole', '--gres=gpu:1', '-G2'],
    ['shard', '--gres=shard:1', '-G2'],
    ['mps', '--gres=mps:25', '-G2'],
    ['mig', '--gres=gpu:2g:1', '--gpus=a100:2'],
  ] as const)('asks for part of a GPU as a cluster with %s allows', (sharing, part, whole) => {
    const workload = {
      seed: 1,
      jobs: 1,
      arrivalSeconds: 0,
      kinds: [{ flags: '--gres=mps:25', weight: 1, minutes: 1 }],
    };
    const { cluster, refused } = loadCluster(sure(applyCandidate(source, workload, { sharing })));
    expect(refused).toBe(false);
    expect(['--gres=mps:25', '-G2'].map((flags) => fitGpuRequest(flags, home, cluster))).toEqual([part, whole]);
  });
});
