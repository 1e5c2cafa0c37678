import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { createService, formatRanges, groupBy, type Plan, type UpgradeScene } from '../../core/app';
import { readCases, type Recording } from '../recorder/cases';

// Each script was recorded line by line: as it is under both releases, and then with the report's fix.
const recordings = readCases(fileURLToPath(new URL('../cases/upgrade.jsonl', import.meta.url)));
const scripts = [...groupBy(recordings, ({ id }) => String(id).split('/')[0])].map(([name = '', sides]) => {
  const side = (suffix: string) => sides.find(({ id }) => id === `${name}/${suffix}`);
  const [before, after] = [side('before'), side('after')];
  if (!before || !after) throw new Error(`${name} lacks a side`);
  return { name, before, after, fixedAfter: side('fixed-after'), fixedBefore: side('fixed-before') };
});

const runsOf = ({ commands }: Recording) =>
  commands.flatMap((command, place) =>
    'run' in command ? { ...command, isEnded: commands.some((other) => 'end' in other && other.end === place) } : [],
  );

/** The job's options are on line 2, and each step has a line after that. */
function scriptOf(recording: Recording): string {
  const [job, ...steps] = runsOf(recording);
  const lines = steps.map(({ run, isEnded }) => `${run} ./app${isEnded ? '' : ' &'}`);
  return ['#!/bin/bash', job?.run.replace('sbatch', '#SBATCH'), ...lines, 'wait', ''].join('\n');
}

/** What a user could notice in Slurm's answers: the job, and then each step. */
function noticed(recording: Recording) {
  const [job, ...steps] = runsOf(recording).map(({ expect: answer }) => answer);
  const { state, cpus, nodes } = job?.job ?? {};
  const ofSteps = steps.map(({ step }) => ({
    state: step?.state === 'failed' ? 'rejected' : step?.state,
    memory: step?.memory,
    tasks: Object.entries(step?.nodes ?? {})
      .flatMap(([node, { tasks }]) =>
        tasks.map(({ rank, cpus, env }) => ({ rank, node, cpus, gpus: env?.CUDA_VISIBLE_DEVICES })),
      )
      .sort((a, b) => a.rank - b.rank),
  }));
  return { job: { state, cpus, nodes }, steps: state === 'running' ? ofSteps : [] };
}

const drawn = ({ tasks, simulation }: UpgradeScene) =>
  tasks.map(({ rank, node, mask, maskCpus, environment }) => ({
    rank,
    node: simulation.cluster.nodes[node]?.name,
    cpus: mask === null ? null : formatRanges(maskCpus),
    gpus: environment.CUDA_VISIBLE_DEVICES,
  }));

const FATES = { running: /^runs/, rejected: /^is refused/, waiting: /^never starts/, pending: /^never starts/ };

describe.each(scripts)('the report on $name', ({ name, before, after, fixedAfter, fixedBefore }) => {
  const service = createService();
  const upgrade = { from: before.slurm, to: after.slurm };
  const plan: Plan = {
    title: name,
    slurm: before.slurm,
    cluster: { files: before.files, hardware: [] },
    commands: [{ kind: 'run', id: 'c1', text: 'sbatch job.sh', script: scriptOf(before) }],
  };

  it('says what the two releases do, and its fix keeps what the first does', () => {
    const { changes, fix } = service.upgradeScript({ ...upgrade, name, plan, fixes: fixedAfter !== undefined });
    const real = { before: noticed(before), after: noticed(after) };
    const differs = (a: unknown, b: unknown) =>
      a !== undefined && b !== undefined && JSON.stringify(a) !== JSON.stringify(b);
    expect(changes.map(({ line }) => line)).toEqual([
      ...(differs(real.before.job, real.after.job) ? [null] : []),
      ...real.before.steps.flatMap((step, place) => (differs(step, real.after.steps[place]) ? place + 3 : [])),
    ]);
    expect(changes).not.toEqual([]);

    for (const { key, line, facts } of changes) {
      const scenes = service.upgradeScenes({ ...upgrade, plan, key });
      for (const side of ['before', 'after'] as const) {
        const { job, steps } = real[side];
        const step = line === null ? undefined : steps[line - 3];
        const said = (what: RegExp) => facts.find((fact) => what.test(fact.what))?.[side];
        expect(said(/^The (job|step)$/) ?? 'runs').toMatch(FATES[(step ?? job).state as keyof typeof FATES]);
        expect(drawn(scenes[side])).toEqual(step?.tasks ?? []);
        if (said(/^CPUs$/)) expect(said(/^CPUs$/)).toBe(String(job.cpus));
        if (said(/^Cores$/))
          for (const { cores } of Object.values(job.nodes ?? {})) expect(said(/^Cores$/)).toContain(cores);
        if (said(/^GRES$/))
          for (const { gres } of Object.values(job.nodes ?? {})) expect(said(/^GRES$/)).toContain(`gpu ${gres?.gpu}`);
      }
    }

    // A recorded line passes through no shell, so it has the batch node's name in place of the variable.
    const [batchNode = ''] = Object.keys(real.before.job.nodes ?? {});
    expect(fix?.commands[0]?.script?.replace('$SLURMD_NODENAME', batchNode)).toBe(fixedAfter && scriptOf(fixedAfter));
    expect(fix?.isSafeBefore ?? false).toBe(fixedBefore !== undefined);
    for (const fixed of [fixedAfter, fixedBefore]) if (fixed) expect(noticed(fixed)).toEqual(real.before);
  });
});
