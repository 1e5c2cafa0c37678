import { expect, it } from 'vitest';
import { readDirectives } from './directives';
import { interpret } from './interpret';
import { Scope } from './scope';
import { readTypedLine } from './typed-line';

it.each(['for node in $(scontrol show hostnames); do all+=($node); done', 'all=($(scontrol show hostnames))'])(
  'reads a step for each of 10,000 nodes after: %s',
  (listing) => {
    const script = `${listing}\nfor ((i = 0; i < \${#all[@]}; i++)); do srun -w \${all[$i]} a & done`;
    const { actions, error } = interpret(script, Scope.of({ SLURM_JOB_NODELIST: 'nid[000001-010000]' }, {}));
    expect([actions.length, error]).toEqual([10_000, null]);
  },
);

it.each([
  ['[me@login ~]$ cat job.sh\n', '[me@login ~]$ '],
  ['```bash\n', '```\n'],
])('reads a script that was pasted under %j, with its lines as they are', (above, below) => {
  const script = `${above}#!/bin/bash\n#SBATCH -n2\nsrun a\n${below}`;
  expect(readDirectives(script)).toMatchObject({ components: [[{ line: 3, value: '2' }]], diagnostics: [] });
  expect(interpret(script, Scope.of({}, {}))).toMatchObject({ actions: [{ line: 4 }], others: [], error: null });
});

it('refuses a typed line that goes over the limit of work', () => {
  const { diagnostics } = readTypedLine('x=$(seq 99999); while :; do y=$x; done', { environment: {}, locals: {} }, {});
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining('limit') }]);
});
