import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parseRanges } from '../../core/base/ranges';
import type { NodeType } from '../../core/model/cluster';
import type { RecordedResult, RecordedStep } from '../../core/service/replay/case-format';
import { loadCluster } from '../../core/site/load/load-cluster';
import { findFlags } from '../../core/whatif/find/find-flags';
import { adviseNow, caseOfAnswer, caseOfRun, runStudy, sure, type Case } from '../../core/whatif/testing/cases';
import { flagQuestions, STUDIES } from '../../core/whatif/testing/studies';

// That the planner replays these recordings exactly is checked with all the others. Here, what Slurm did is held
// against what the advisor and the finder promised, without the planner's own idea of nearness.

interface Recording extends Case {
  commands: (Case['commands'][number] & { expect: RecordedResult })[];
}

const read = (name: string): Recording[] =>
  readFileSync(new URL(`../cases/whatif-${name}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const questionsOf = ({ commands }: Recording) => commands.map((command) => ({ ...command, expect: undefined }));
const numbers = (text: unknown) => parseRanges(String(text ?? ''), 10_000) ?? [];
const isBeside = ({ hardware }: NodeType, core: number, gpus: number[]) =>
  gpus.some((gpu) => ((hardware.gpuCores[gpu] ?? 0n) >> BigInt(core)) & 1n);

/** Each node's ranks. A recording has no cgroups, so where `confined` a mask is cut down to the step's cores here. */
function ranksOf(step: RecordedStep | undefined, type: NodeType, confined: boolean) {
  return Object.values(step?.nodes ?? {}).map((node) =>
    node.tasks.map(({ cpus, env }) => {
      const coreOf = (cpu: number) =>
        Math.floor(type.hardware.osCpus.findIndex((own) => own === cpu) / type.threadsPerCore);
      const threads = (cpus === null ? [...type.hardware.osCpus] : numbers(cpus)).filter(
        (cpu) => !confined || numbers(node.cores).includes(coreOf(cpu)),
      );
      const shared = Object.keys(node.gres?.shard ?? {}).map(Number);
      return {
        threads,
        cores: [...new Set(threads.map(coreOf))].sort((a, b) => a - b),
        gpus: shared.length > 0 ? shared : numbers(env?.SLURM_STEP_GPUS),
      };
    }),
  );
}

describe.each(Object.entries(STUDIES))('the advice for the %s cluster, in real Slurm', (name, study) => {
  it('starts the jobs in the predicted order, with the predicted share of ranks beside their GPU', () => {
    const { ranking, winner } = adviseNow(study);
    const sides = [
      { side: 'today', cluster: study.cluster, ranked: ranking.find(({ changes }) => changes.length === 0) },
      { side: 'winner', cluster: winner.cluster, ranked: ranking[0] },
    ];
    expect(winner.diff).not.toBe('');
    for (const { side, cluster, ranked } of sides) {
      const recording = read('advisor').find(({ id }) => id === `whatif-advisor/${name}-${side}`) as Recording;
      const { nodeTypes, settings } = loadCluster(cluster).cluster;
      const [type] = nodeTypes as [NodeType];
      expect(questionsOf(recording)).toEqual(caseOfRun('', runStudy(study, cluster)).commands);
      // Each step was sent at the moment that its job was predicted to start.
      const steps = recording.commands.filter((command) => 'in' in command).map((command) => command.expect.step);
      expect(steps.map((step) => step?.state)).toEqual(Array(study.workload.jobs).fill('running'));
      const ranks = steps
        .flatMap((step) => ranksOf(step, type, settings.task.constrainCores).flat())
        .filter(({ gpus }) => gpus.length > 0);
      const local = ranks.filter(({ cores, gpus }) => cores.every((core) => isBeside(type, core, gpus)));
      expect(local.length / ranks.length).toBe(ranked?.metrics.local);
    }
  });
});

describe('the flag finder’s answers, in real Slurm', () => {
  const recordings = read('finder');
  it.each(flagQuestions().map((question, place) => ({ question, place })))(
    'answer $place gives what was wanted',
    ({ question, place }) => {
      const recording = recordings[place] as Recording;
      const answer = sure(findFlags(question));
      expect(questionsOf(recording)).toEqual(caseOfAnswer('', question, answer).commands);
      const { nodeTypes, settings } = loadCluster(question.plan.cluster).cluster;
      const [[type], { wanted }] = [nodeTypes as [NodeType], question];
      const nodes = ranksOf(recording.commands.at(-1)?.expect.step, type, settings.task.constrainCores);
      expect(nodes).toHaveLength(wanted.nodes);
      expect(nodes[0]).toMatchObject(answer.ranks);
      for (const ranks of nodes) {
        if (wanted.kind === 'placed') {
          expect(ranks).toMatchObject(wanted.ranks);
          continue;
        }
        const owned = ranks.map(({ threads, cores }) => (wanted.smt ? threads : cores));
        expect(owned.map(({ length }) => length)).toEqual(Array(wanted.ranksPerNode).fill(wanted.threadsPerRank));
        expect(new Set(owned.flat()).size).toBe(wanted.ranksPerNode * wanted.threadsPerRank);
        expect(ranks.map(({ gpus }) => gpus.length)).toEqual(Array(wanted.ranksPerNode).fill(wanted.gpusPerRank));
        expect(new Set(ranks.flatMap(({ gpus }) => gpus)).size).toBe(
          (wanted.ranksPerNode * wanted.gpusPerRank) / wanted.ranksPerGpu,
        );
        if (wanted.nearGpu && wanted.gpusPerRank > 0)
          expect(ranks.filter(({ cores, gpus }) => !cores.every((core) => isBeside(type, core, gpus)))).toEqual([]);
      }
    },
  );
});
