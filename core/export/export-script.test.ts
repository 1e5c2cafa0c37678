import { describe, expect, it } from 'vitest';
import { commandsOf, explained, planOf, scripted, site, typed } from '../explain/testing/play';
import type { PlanCommand } from '../plan/plan';
import { exportScript } from './export-script';

it('keeps setup lines and arguments in the user’s own script, and in no other', () => {
  const script = '#!/bin/bash\n#SBATCH -n2\nmodule load mpi\n\n\nsrun /opt/bin/solve --steps 5\n';
  const plan = planOf(site(), scripted(script, 'sbatch job.sh'));
  expect(exportScript(plan, false)).toBe(script);
  expect(exportScript(plan, true)).toBe('#!/bin/bash\n#SBATCH -n2\nsrun ./solve\n');
});

describe.each([false, true])('an exported script, for others: %s', (forOthers) => {
  const exported = (commands: PlanCommand[]) => exportScript(planOf(site(), commands), forOthers);

  it('is a batch script where the plan has one job', () => {
    const entries = [
      { run: '$ salloc -n8 --mem 16G' },
      { run: 'srun -n2 ./a', in: 0 },
      { end: 1 },
      { run: 'srun -n4', in: 0 },
    ];
    expect(exported(commandsOf(entries))).toBe(`#!/bin/bash
# Test. Submit this with sbatch.
#SBATCH --ntasks=8
#SBATCH --mem=16G

srun -n2 ./a & step1=$!
sleep 1
wait "$step1"
srun -n4 sleep 60 &
sleep 1
wait
`);
  });

  it('places its steps as the plan did', () => {
    const commands = typed(
      'salloc -n8 --mem=16G --gres=gpu:4',
      'srun -n2 -c2 --mem=4G --gpus=2 ./a',
      'srun -n1 -c3 --mem=4G --gpus=1 ./b',
    );
    const headlines = (played: PlanCommand[]) =>
      explained(planOf(site(), played)).map(({ account }) => account.reasons.filter(({ cores }) => cores));
    expect(headlines(scripted(exported(commands)))).toEqual(headlines(commands));
  });

  it('keeps a pasted script, with typed options after its own', () => {
    const script = '#!/bin/bash\r\n#SBATCH -n2\r\nsrun ./a\r\n';
    expect(exported(scripted(script, 'sbatch -n4 job.sh'))).toBe(
      '#!/bin/bash\n#SBATCH -n2\n#SBATCH --ntasks=4\nsrun ./a\n',
    );
  });

  it('submits each of several jobs, and cancels nobody else’s', () => {
    const script = exported(typed('sbatch -n1 --wrap "sleep 5"', 'salloc -n2', 'scancel 1'));
    expect(script).toContain("sbatch <<'JOB'\n#!/bin/bash\n#SBATCH --ntasks=1\n\nsleep 5\nJOB\n");
    expect(script).toContain('\n# scancel 1\n');
  });

  it.each(['$(x)', '$(x y)', '`x`', '=1+1', '<script>alert(1)</script>'])('keeps the name %s as text', (name) => {
    const script = exported(typed(`salloc -n2 -J '${name}'`, `srun -J "${name}" ./a`));
    expect(explained(planOf(site(), scripted(script))).map(({ record }) => record.name)).toEqual([name, name]);
    expect(script).not.toMatch(/^srun.*"[$`]/m);
  });
});
