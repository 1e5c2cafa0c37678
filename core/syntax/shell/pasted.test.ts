import { describe, expect, it } from 'vitest';
import { readPasted } from './pasted';

const linesOf = (text) => readPasted(text).lines.map((line) => line.text);

describe('a pasted session', () => {
  it.each([
    '$',
    '>',
    '%',
    '[me@login1 ~]$',
    'me@login1:~/work$',
    'me@login1:/scratch>',
    '(base) [me@login1 run]$',
    '[root@head ~]#',
    'bash-5.1$',
    'login2.site(1042)$',
    '[login ~]$',
    'b-an01 [~]$',
    'me@login01:~ $',
    '$>',
    'adev0:',
    '\u001b[32mme@login1\u001b[0m:~$',
  ])('is read after the prompt %j', (prompt) => {
    const session = `\uFEFF${prompt} salloc -N1\r\nsalloc: Granted job allocation 4711\r\n${prompt} srun -n2 hostname\r\nn1\r\nn1\r\n${prompt} `;
    expect(readPasted(session)).toEqual({
      kind: 'lines',
      lines: [{ text: 'salloc -N1', job: '4711' }, { text: 'srun -n2 hostname' }],
      others: [],
      prompted: true,
    });
  });

  it('keeps background steps and wait as lines, with or without prompts', () => {
    const lines = ['salloc -N1', 'srun -n1 a &', 'srun -n1 b &', 'wait'];
    expect(linesOf(lines.join('\n'))).toEqual(lines);
    expect(linesOf(lines.map((line) => `$ ${line}\n[1] 1234`).join('\n'))).toEqual(lines);
    expect(linesOf(lines.with(0, 'salloc -N1\nsalloc: Granted job allocation 7').join('\n'))).toEqual(lines);
  });

  it('joins continued lines and loops', () => {
    expect(linesOf('$ salloc -N1 \\\n>  --exclusive\n$ for i in 1 2; do\n> srun a &\n> srun b\n> done\n')).toEqual([
      'salloc -N1 --exclusive',
      'for i in 1 2; do srun a & srun b; done',
    ]);
  });

  it('submits the script that cat showed, and names what it leaves out', () => {
    const session =
      '$ cat job.sh\n#!/bin/bash\n#SBATCH -n2\nsrun a\n\n$ module load mpi\n$ sbatch ./job.sh\nSubmitted batch job 12\n';
    expect(readPasted(session)).toMatchObject({
      lines: [{ text: 'sbatch ./job.sh', script: '#!/bin/bash\n#SBATCH -n2\nsrun a\n', job: '12' }],
      others: ['module'],
    });
  });
});

it.each([
  ['me@login:~$ cat job.sh\n#!/bin/bash\nsrun a\n', '#!/bin/bash\nsrun a\n'],
  ['#!/bin/bash\ncat <<E\nusage: sbatch job.sh\nE', '#!/bin/bash\ncat <<E\nusage: sbatch job.sh\nE'],
  ['#SBATCH -n2\nsrun a', '#!/bin/bash\n#SBATCH -n2\nsrun a'],
  ['srun a &\nwait', '#!/bin/bash\nsrun a &\nwait'],
  ['#!/bin/bash\n# $ sbatch job.sh\nsrun a', '#!/bin/bash\n# $ sbatch job.sh\nsrun a'],
])('takes %j for a script', (text, script) => {
  expect(readPasted(text)).toEqual({ kind: 'script', script });
});

it.each(['srun -n1 \\\n  a\n', 'Dear all,\nplease see below.'])('leaves %j to the command bar', (text) => {
  expect(readPasted(text)).toBeNull();
});
