import { describe, expect, it } from 'vitest';
import { editCommands, restoreCommands } from '../plan/command-edits';
import { tieJobNumbers } from '../plan/job-names';
import { createService } from '../service/service';
import { jobNumbersIn } from '../syntax/command/job-numbers';

const service = createService();
const example = service.newPlan({ from: 'example' });
const WHOLE = 'salloc -N2 --exclusive';

const typed = (...lines) => ({
  ...example,
  commands: lines.map((line, place) => ({
    kind: 'run',
    id: `c${place + 1}`,
    follows: true,
    ...(typeof line === 'string' ? { text: line } : line),
  })),
});
const edited = (plan, edit) => editCommands(plan, edit).value.plan;
const texts = ({ commands }) => commands.map(({ text }) => text);

/** How everything stands after the last command. */
function outcome(plan) {
  const { work, restPosition } = service.simulate({ plan });
  return work.map(({ text, phases }) => {
    const { label, state } = phases.findLast(({ event }) => event < restPosition);
    return `${label} ${state}: ${text}`;
  });
}
const reportOf = (plan, id) => service.simulate({ plan }).reports.get(id);

describe('a line that follows the newest job', () => {
  it('is in a salloc that is dragged above it', () => {
    const moved = edited(typed('srun -n1 a', 'salloc -n2'), { kind: 'move', id: 'c2', position: 0 });
    expect(outcome(moved)).toEqual(['1 running: salloc -n2', '1.0 running: srun -n1 a']);
  });

  it('is in a salloc once that is no longer refused', () => {
    const refused = typed('salloc -p none', 'srun -n1 a');
    expect(reportOf(refused, 'c2').typed.in).toBeUndefined();
    expect(reportOf(edited(refused, { kind: 'edit', id: 'c1', text: 'salloc -N1' }), 'c2').typed.in).toBe('c1');
  });

  it('goes back to an older shell when the newest job ends', () => {
    expect(reportOf(typed('salloc -n1', 'salloc -n1', 'scancel 2', 'srun a'), 'c4').typed.in).toBe('c1');
  });
});

describe('in the shell of a pending job', () => {
  const pending = (...lines) => typed(WHOLE, WHOLE, ...lines.map((text) => ({ text, in: 'c2', follows: undefined })));

  it.each([
    ['squeue', /PD/],
    ['sinfo', /alloc/],
    ['scontrol show job $SLURM_JOB_ID', /JobId=2/],
  ])('%s answers at once', (line, answer) => {
    expect(reportOf(pending(line), 'c3').output.join('\n')).toMatch(answer);
  });

  it.each(['garbage', 'srun --garbage', 'srun "'])('%s is an error at once', (line) => {
    expect(reportOf(pending(line), 'c3').diagnostics).toMatchObject([{ severity: 'error' }]);
    expect(outcome(pending(line))).toHaveLength(2);
  });

  it('steps wait in sight, and start with the job and its variables', () => {
    const lines = [
      'export N=1',
      'srun -N1 -n1 --exact a & srun -N1 -n1 --exact b & wait',
      'srun --overlap -n$SLURM_NNODES c',
    ];
    expect(outcome(pending(...lines.slice(0, 2))).slice(2)).toEqual([
      'null waiting: srun -N1 -n1 --exact a',
      'null waiting: srun -N1 -n1 --exact b',
    ]);
    const started = pending(...lines, 'scancel 1');
    expect(outcome(started).filter((line) => /^2\.\d running/.test(line))).toHaveLength(3);
    expect(outcome(started)).toHaveLength(5);
  });

  it.each(['srun --overlap -n$SLURM_NNODES c', 'srun -n$N c', 'N=1 srun -n1 c'])('%s is listed as waiting', (line) => {
    expect(outcome(pending('export N=1', line)).slice(2)).toEqual([expect.stringContaining('waiting')]);
  });
});

describe('a job number', () => {
  const JOBS = ['sbatch -n1 -J a', 'sbatch -n1 -J b', 'sbatch -n1 -J c'];
  function tied(...lines) {
    return tieJobNumbers(typed(...JOBS, ...lines), (number) => (number <= 3 ? `c${number}` : undefined));
  }

  it.each([
    ['scancel 7 8.0,9_[1,2] 10+1', '7 8 9 10'],
    ['scancel -s 9 --signal=10 -p 3 -n 4 7 2>/dev/null', '7'],
    ['scontrol update JobId=7 NumNodes=1 TimeLimit=30', '7'],
    ['scontrol update jobid=7 Dependency=afterok:5:6', '7 5 6'],
    ['scontrol -d show job 7', '7'],
    ['scontrol suspend 7,8; squeue -h -j 9 -o %10i', '7 8 9'],
    ['scontrol update NodeName=gpu1 State=DOWN Reason=job7', ''],
    ['sbatch -n 4 -d afterok:7+10,afterany:8 job.sh 9', '7 8'],
    ['salloc -N1 --dependency=expand:7', '7'],
    ['srun --jobid 7 -n 2 sleep 5', '7'],
  ])('stands in %s as %j', (line, numbers) => {
    expect(
      jobNumbersIn(line)
        .map(({ start, end }) => line.slice(start, end))
        .join(' '),
    ).toBe(numbers);
  });

  it.each([
    [{ kind: 'delete', id: 'c1' }, 'scancel 1'],
    [{ kind: 'move', id: 'c3', position: 0 }, 'scancel 3'],
    [{ kind: 'edit', id: 'c1', text: 'sbatch --array=1-3 -n1' }, 'scancel 4'],
  ])('still names its job after %j', (edit, line) => {
    const plan = edited(tied('scancel 2'), edit);
    expect(reportOf(plan, 'c4').typed.text).toBe(line);
    expect(outcome(plan).filter((one) => one.includes('ended'))).toEqual([expect.stringContaining('-J b')]);
  });

  it('names no other job when its own comes later or has gone', () => {
    const early = edited(tied('scancel 2'), { kind: 'move', id: 'c2', position: 9 });
    expect(reportOf(early, 'c4').diagnostics[0].message).toContain('no longer submitted before');
    expect(outcome(early).join()).not.toContain('ended');
    const orphan = edited(tied('sbatch -d afterok:2'), { kind: 'delete', id: 'c2' });
    expect(reportOf(orphan, 'c4').diagnostics).toMatchObject([{ code: 'no-such-job' }]);
  });

  it('goes with its job, as its steps do, and nothing else does', () => {
    const drain = { text: 'scontrol update NodeName=gpu1 State=DRAIN Reason=x', in: 'c3', follows: undefined };
    const plan = tied('srun a', 'scancel 1', drain, 'scontrol suspend 3', 'srun --jobid=3 b', 'squeue');
    const left = edited(plan, { kind: 'delete', id: 'c3', shells: { c4: 'c3' } });
    expect(texts(left)).toEqual([JOBS[0], JOBS[1], 'scancel 1', drain.text, 'squeue']);
    const later = edited(left, { kind: 'add', text: 'sinfo' });
    expect(texts(restoreCommands(later, plan, left))).toEqual([...texts(plan), 'sinfo']);
  });
});
