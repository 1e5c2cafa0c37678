import { describe, expect, it } from 'vitest';
import { createService } from '../service/service';
import { editCommands } from './command-edits';

const service = createService();
const SCRIPT = '#!/bin/bash\nsrun -n1 ./first\nsrun -n1 ./second\nsrun -n1 ./third\n';
const plan = {
  ...service.newPlan({ from: 'example' }),
  commands: [
    { kind: 'run', id: 'c1', text: 'sbatch -n1 job.sh', script: SCRIPT, durations: { '3#0': 500, '4#0': 9000 } },
    { kind: 'end', id: 'c2', target: 'c1', part: 's:c1/4#0', at: 2000 },
  ],
};

const rewritten = (...changes) =>
  changes.reduce(
    (some, [from, to]) =>
      editCommands(some, { kind: 'edit', id: 'c1', script: some.commands[0].script.replace(from, to) }).value.plan,
    plan,
  );

/** How long each step ran, or `ended` for the one that was ended at 2000 s. */
function lengths(some) {
  const { work, events } = service.simulate({ plan: some });
  const steps = work.filter(({ kind }) => kind === 'step');
  return Object.fromEntries(
    steps.map(({ text, phases }) => {
      const [from, to] = [phases[0], phases.at(-1)].map(({ event }) => events[event].time);
      return [text.replace(/^srun -n1 |\.\//g, ''), to === 2000 ? 'ended' : to - from];
    }),
  );
}

describe('a duration and an End stay with their step', () => {
  const kept = { first: 60, second: 500, third: 'ended' };
  const SECOND = 'srun -n1 ./second\n';
  const typedOut = [...'srun -n1 ./second2'].map((letter) => [/\n(?=.*second\n.*third)/, `${letter}\n`]);
  it.each([
    ['lines are added above', [['bash\n', 'bash\n\nsrun -n1 ./new\n']], { ...kept, new: 60 }],
    ['a line above is removed', [[/.*first\n/, '']], { second: 500, third: 'ended' }],
    ['its flags change too', [[/.*first\nsrun -n1/, 'srun -n1 -l']], { '-l second': 500, third: 'ended' }],
    ['it is moved', [[/(.*first\n)(.*second\n)/, '$2$1']], kept],
    [
      'it is cut and pasted',
      [
        [SECOND, ''],
        ['bash\n', `bash\n${SECOND}`],
      ],
      kept,
    ],
    [
      'the whole script is cleared and pasted',
      [
        [/[^]*/, ''],
        ['', SCRIPT.replace('\n', '\n\n')],
      ],
      kept,
    ],
    ['a like line is typed above, letter by letter', [[SECOND, `\n${SECOND}`], ...typedOut], { ...kept, second2: 60 }],
  ])('when %s', (_, changes, expected) => {
    expect(lengths(rewritten(...changes))).toEqual(expected);
  });

  it('and go to no other when it is removed', () => {
    expect(lengths(rewritten([/.*third\n/, ''], [/$/, 'srun -n1 ./new\n']))).toEqual({
      first: 60,
      second: 500,
      new: 60,
    });
  });
});

describe('a new sleep takes the place of a duration', () => {
  it('in a script', () => {
    expect(lengths(rewritten(['./second', 'sleep 7']))['sleep 7']).toBe(7);
  });

  it.each([
    ['srun sleep 500', undefined],
    ['srun -n2 sleep 100', 42],
  ])('in %s', (text, duration) => {
    const dragged = { ...plan, commands: [{ kind: 'run', id: 'c1', text: 'srun sleep 100', duration: 42 }] };
    expect(editCommands(dragged, { kind: 'edit', id: 'c1', text }).value.plan.commands[0].duration).toBe(duration);
  });
});
