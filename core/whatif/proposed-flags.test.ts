import { describe, expect, it } from 'vitest';
import { explained, lastOf, planOf, site, typed } from '../explain/testing/play';
import { inRelease } from '../plan/in-release';
import type { ClusterSource } from '../plan/plan';
import { RELEASES, type Release } from '../releases/release';
import { playPlan } from '../simulate/playback';
import { siteOf } from '../site/edit/site';
import { loadCluster } from '../site/load/load-cluster';
import { complete } from '../syntax/command/assist';
import { listCandidates } from './advise/choices';
import { flagsIn, topologyAlternatives } from './advise/topology-choices';
import { topologyVariant } from './compare/topology-variant';
import { findFlags } from './find/find-flags';
import { BLOCKS, kindsOf, planOn } from './testing/racks';
import { suggestWorkload } from './workload/suggest';

/** What each release's sbatch and srun take, as the recordings of `releases-options.jsonl` show. */
const TAKEN: Readonly<Record<Release, readonly string[]>> = {
  '23.11': ['power'],
  '24.05': ['segment', 'topo'],
  '24.11': ['segment', 'topo', 'block{b1}'],
  '25.05': ['segment', 'topo', 'block{b1}'],
  '25.11': ['segment', 'topo', 'block{b1}', 'spread-segments', 'consolidate-segments'],
  '26.05': ['segment', 'topo', 'block{b1}', 'spread-segments', 'consolidate-segments', 'async', 'allocation'],
};

/** Three blocks of four nodes, with no key that some release lacks. */
const SITE: ClusterSource = {
  ...BLOCKS,
  files: {
    ...BLOCKS.files,
    'slurm.conf': `TaskPlugin=task/affinity\n${BLOCKS.files['slurm.conf']}`,
    'topology.conf': BLOCKS.files['topology.conf']?.replace('BlockSizes=4\n', '') ?? '',
  },
};

describe.each(RELEASES)('under Slurm %s', (release) => {
  const has = (word: string): boolean => TAKEN[release].includes(word);
  const planWith = (...jobs: (readonly [string, number])[]) => inRelease(planOn(SITE, ...jobs), release);
  const loaded = loadCluster(planWith().cluster);
  const { cluster } = loaded;

  it('completion offers what the release has, and nothing else', () => {
    const offered = ['--seg', '--spread-s', '--consol', '--asy', '--pow', '--exclusive=', '--nodelist='].flatMap(
      (word) => complete(`srun ${word}`, cluster).options.map(({ label }) => label.replace(/^--|=$/g, '')),
    );
    for (const word of Object.values(TAKEN).flat()) expect(offered.includes(word), word).toBe(has(word));
  });

  it('a script’s #SBATCH line is refused where the release lacks its option', () => {
    const script = '#!/bin/bash\n#SBATCH -N4 --segment=2\n#SBATCH --spread-segments\nsrun ./app\n';
    const { world } = playPlan(
      { ...planWith(), commands: [{ kind: 'run', id: 'c1', text: 'sbatch', script }] },
      loaded,
    );
    const errors = world.report('c1').scriptDiagnostics.filter(({ severity }) => severity === 'error');
    const lacked = ['segment', 'spread-segments'].filter((name) => !has(name));
    expect(errors.map(({ span }) => /[a-z][\w-]+/.exec(script.slice(span.start, span.end))?.[0])).toEqual(lacked);
    expect(world.records.has('j:c1')).toBe(lacked.length === 0);
  });

  it.each([
    ['segment', false],
    ['spread-segments', true],
  ])('the finder uses --%s, or says that the release lacks it', (option, apart) => {
    const wanted = { kind: 'placed', nodes: 6, ranks: [{ cores: [0], gpus: [] }] } as const;
    const answer = findFlags({ plan: planWith(), wanted, grouping: { kind: 'segment', count: 3, apart } });
    expect(answer.ok).toBe(has(option));
    expect(answer.ok ? answer.value.line : answer.problem).toContain(
      answer.ok ? `--${option}` : `srun ${release} does not take`,
    );
  });

  it('fixes use --segment only where there is one', () => {
    const plan = planWith(['-N3', 60], ['-N3', 60], ['-N3', 60], ['-N2', 60]);
    const labels = explained(plan).flatMap(({ fixes }) => fixes().map(({ label }) => label));
    expect(labels.some((label) => label.includes('--segment'))).toBe(has('segment'));
  });

  it('the advisor keeps cores for GPUs only where the release can', () => {
    const source = inRelease(planOf(site(), []), release).cluster;
    const own = siteOf(source);
    const { candidates } = listCandidates(own, suggestWorkload(own.cluster), () => true);
    expect(candidates.some(({ restrictedCores }) => restrictedCores)).toBe(release !== '23.11');
  });

  it('the advisor, its workload and Compare use --segment only where there is one', () => {
    const workload = suggestWorkload(cluster);
    const { jobFlags, skipped } = topologyAlternatives(cluster, { ...workload, kinds: kindsOf('-N6') });
    expect(jobFlags.flatMap(flagsIn).some(({ option }) => option === 'segment')).toBe(has('segment'));
    expect(skipped.join().includes('does not take --segment')).toBe(!has('segment'));
    expect(topologyVariant(planWith(['-N6', 10]), { kind: 'segment', value: '3' }).ok).toBe(has('segment'));
    const larger = { ...SITE.files, 'slurm.conf': SITE.files['slurm.conf']?.replace('n[01-12]', 'n[01-20]') ?? '' };
    const { kinds } = suggestWorkload(loadCluster({ ...planWith().cluster, files: larger }).cluster);
    expect(kinds.some(({ flags }) => flags.includes('--segment'))).toBe(has('segment'));
  });
});

describe('what only an earlier release does to a step', () => {
  const under = (release: Release, conf: string, ...lines: string[]) =>
    lastOf(inRelease(planOf(site({ nodes: 2, conf }), typed(...lines)), release));

  it.each(RELEASES)('leaves a program that runs several times a hazard in %s', (release) => {
    const { hazards } = under(release, '', 'salloc -N1 --exclusive', 'srun -c4 ./app');
    expect(hazards.map(({ title }) => title)).toContain('Runs twice');
  });

  it.each([
    ['', 'salloc -N2 --exclusive', 'srun -N1 -c4', 'Use -n2 on this step'],
    ['MaxMemPerCPU=1000', 'sbatch -n2 -c1 --mem-per-cpu=2000', 'srun', 'Use -c2 on this step'],
  ])('has a fix in 23.11, and needs none in 24.11: %s %s; %s', (conf, job, step, fix) => {
    expect(
      under('23.11', conf, job, step)
        .fixes()
        .map(({ label }) => label),
    ).toContain(fix);
    expect(under('24.11', conf, job, step).record.state).toBe('running');
  });

  it('says how to get past an inherited SLURM_TRES_PER_TASK', () => {
    const { account } = under('24.11', '', 'sbatch -N1 -n2 -c2 --gpus=2 --ntasks-per-gpu=1', 'srun');
    expect(JSON.stringify(account)).toContain('unset SLURM_TRES_PER_TASK');
  });
});
