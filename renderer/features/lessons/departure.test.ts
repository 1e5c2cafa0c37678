import { expect, test } from 'vitest';
import { createService, editCommands, type CommandEdit, type Plan } from '../../../core/app';
import { asPublished, departureFrom } from './departure';

const service = createService();
const { plan: lesson } = service.listLessons({}).find(({ id }) => id === 'memory-serialises');
const [job, first, second] = lesson.commands;
const length = lesson.commands.length;

function edited(...edits: CommandEdit[]): Plan {
  return edits.reduce((plan, edit) => {
    const result = editCommands(plan, edit);
    if (!result.ok) throw new Error(result.problem);
    return result.value.plan;
  }, lesson);
}

const typed = (text: string, position?: number): CommandEdit => ({ kind: 'add', text, in: job.id, position });

test.each([
  ['a step of their own', [typed('srun -n1 sleep 9', 2)], { at: 2, slide: 2 }],
  ['one after a look', [typed('squeue', 1), typed('srun hostname', 3)], { at: 3, slide: 2 }],
  ['one at the end', [typed('srun hostname')], { at: length, slide: length }],
  ['a variable', [typed('export SLURM_EXACT=1', 1)], { at: 1, slide: 1 }],
  ['a node drained', [typed('scontrol update nodename=n1 state=drain reason=x', 1)], { at: 1, slide: 1 }],
  ['other flags', [{ kind: 'edit', id: first.id, text: 'srun -n2 a' }], { at: 1, slide: 1 }],
  ['a duration', [{ kind: 'edit', id: first.id, duration: 5 }], { at: 1, slide: 1 }],
  ['a deletion', [{ kind: 'delete', id: second.id }], { at: 2, slide: 2 }],
  ['looking', [typed('squeue -s', 2), typed('scontrol -d show job', 2), typed('sinfo')], null],
] as const)('a student departs from a lesson, or does not, by %s', (_name, edits, departure) => {
  expect(departureFrom(lesson, edited(...edits))).toEqual(departure);
});

test('another cluster leaves none of the words standing, and another title all of them', () => {
  const { cluster } = service.newPlan({ from: 'example' });
  expect(departureFrom(lesson, { ...lesson, cluster })).toEqual({ at: -1, slide: 0 });
  expect(departureFrom(lesson, { ...structuredClone(lesson), title: 'Mine' })).toBeNull();
});

test('tying a job number to its job is no departure', () => {
  const written = edited(typed('scancel 1'));
  const commands = written.commands.with(-1, { ...written.commands.at(-1), jobs: { 1: job.id } });
  expect(departureFrom(written, { ...written, commands })).toBeNull();
});

test('a saved file is a student’s where it only adds commands to one of the app’s lessons', () => {
  const lessons = service.listLessons({});
  for (const { plan } of lessons) {
    const saved: Plan = { ...plan, commands: [...plan.commands, { kind: 'run', id: 'own', text: 'srun hostname' }] };
    expect(asPublished(saved, lessons)).toBe(plan);
  }
  const rewritten = edited({ kind: 'edit', id: first.id, text: 'srun -n2 a' });
  expect(asPublished(rewritten, lessons)).toBe(rewritten);
});
