import { describe, expect, it } from 'vitest';
import { newPlan } from './catalogue';
import { editCommands } from './command-edits';

const plan = {
  ...newPlan(),
  commands: [
    { kind: 'run', id: 'c1', text: 'salloc' },
    { kind: 'run', id: 'c2', text: 'srun a', in: 'c1' },
    { kind: 'run', id: 'c7', text: 'sbatch' },
    { kind: 'end', id: 'c4', target: 'c2' },
  ],
};

describe('command edits', () => {
  it.each([
    [{ kind: 'add', text: 'sinfo' }, 'c1 c2 c7 c4 c8', []],
    [{ kind: 'add', text: 'srun', in: 'c7', position: 0 }, 'c1 c2 c7 c8 c4', []],
    [{ kind: 'end', target: 'c1', position: 2 }, 'c1 c2 c8 c7 c4', []],
    [{ kind: 'move', id: 'c7', position: 0 }, 'c7 c1 c2 c4', []],
    [{ kind: 'move', id: 'c4', position: 0 }, 'c1 c2 c4 c7', []],
    [{ kind: 'move', id: 'c1', position: 2 }, 'c7 c1 c2 c4', ['c2']],
    [{ kind: 'delete', id: 'c1' }, 'c7', ['c2', 'c4']],
    [{ kind: 'delete', id: 'c4' }, 'c1 c2 c7', []],
  ])('%j gives %s', (edit, order, carried) => {
    const { value } = editCommands(plan, edit);
    expect(value.plan.commands.map(({ id }) => id).join(' ')).toBe(order);
    expect(value.carried).toEqual(carried);
  });

  it('changes the text alone', () => {
    const { value } = editCommands(plan, { kind: 'edit', id: 'c2', text: 'srun b' });
    expect(value.plan.commands).toEqual(plan.commands.with(1, { kind: 'run', id: 'c2', text: 'srun b', in: 'c1' }));
  });

  it.each([
    { kind: 'delete', id: 'gone' },
    { kind: 'end', target: 'c4' },
    { kind: 'edit', id: 'c4', text: 'x' },
    { kind: 'add', text: 'x'.repeat(100_001) },
  ])('refuses impossible edit %#', (edit) => {
    expect(editCommands(plan, edit).ok).toBe(false);
  });
});
