import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createService, type Plan } from '../../core/app';
import type { RecordedResult } from '../../core/service/replay/case-format';
import { presetPlan } from '../../core/whatif/testing/studies';

interface Recording {
  files: Plan['cluster']['files'];
  commands: [job: { run: string }, step: { run: string; expect: RecordedResult }];
}

// Each recording is the first with one more flag on its step.
const [base, ...forks] = readFileSync(new URL('../cases/whatif-compare.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line)) as [Recording, ...Recording[]];

const tasksOf = ({ commands: [, step] }: Recording): string[] =>
  Object.entries(step.expect.step?.nodes ?? {})
    .flatMap(([node, { tasks }]) => tasks.map((task) => ({ node, ...task })))
    .sort((a, b) => a.rank - b.rank)
    .map(
      ({ node, cpus, env }) =>
        `${node} · ${cpus === null ? 'unbound on CPUs 0-31' : `CPUs ${cpus}`} · GPU ${env?.CUDA_VISIBLE_DEVICES}`,
    );

it.each(forks.map((fork) => [fork.commands[1].run, fork] as const))(
  'lists the ranks that real Slurm moves for %s',
  (text, fork) => {
    const example = presetPlan('example');
    const plan: Plan = {
      ...example,
      cluster: { ...example.cluster, files: base.files },
      commands: [
        { kind: 'run', id: 'job', text: base.commands[0].run },
        { kind: 'run', id: 'step', text: base.commands[1].run, in: 'job' },
      ],
      variants: [{ name: 'Fork', edits: [{ kind: 'command', id: 'step', text }] }],
    };
    const after = tasksOf(fork);
    const moved = tasksOf(base)
      .map((task, rank) => ({ rank, placedTasks: [task, after[rank]] }))
      .filter(({ placedTasks: [own, other] }) => own !== other);
    const service = createService();
    const { differences } = service.compare({ plan });
    const movedSteps = service.movedSteps({ plan });
    expect(differences.flatMap(({ ranks }) => ranks)).toEqual(moved);
    expect(differences.map(({ rankCount }) => rankCount)).toEqual(moved.length > 0 ? [moved.length] : []);
    expect(movedSteps).toEqual(moved.length > 0 ? ['s:step'] : []);
  },
);
