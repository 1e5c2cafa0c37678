import { assert, describe, expect, it } from 'vitest';
import { createSimulationService } from '../../service/simulation-service';
import { commandsOf, planOf, readCases } from '../testing/play';

interface Answer {
  job: { state: string };
  changed: object;
  reasons: object;
  starts: Record<number, number | null>;
}

// Each plan is that of a recording from real Slurm, which the conformance tests hold the simulation to.
const recordings = new Map(readCases('pending').map((recording) => [recording.id, recording]));
const service = createSimulationService();

function found<Value>(value: Value | null | undefined): Value {
  assert(value);
  return value;
}

function played(id: string, change = (commands: ReturnType<typeof commandsOf>) => commands) {
  const recording = found(recordings.get(`pending/${id}`));
  const plan = planOf(recording, change(commandsOf(recording.commands)));
  const report = service.reportPlan({ plan });
  const job = (command: number) => found(report.work.find(({ key }) => key === `j:${command}`));
  const problems = (command: number) => report.diagnoses.filter(({ work }) => work.includes(`j:${command}`));
  return { plan, job, problems, slurm: (command: number) => recording.commands[command]?.expect as unknown as Answer };
}

describe('a job behind another', () => {
  const { plan, job, problems, slurm } = played('gap');

  it.each([1, 2, 4])('is expected when squeue --start says (%i)', (command) => {
    expect(job(command).wait?.standing?.expected?.start).toBe(slurm(6).starts[command]);
  });

  it('is told whose plan it would delay, and the longest limit with which Slurm starts it', () => {
    expect(Object.keys(slurm(5).changed)).toEqual(['3']);
    expect(job(2).wait?.standing).toMatchObject({
      place: 2,
      queued: 4,
      gapMinutes: 599,
      waitsFor: [expect.stringMatching(/^n1 has room .* delay job 2, which is planned on n\[1-2] from 10:00:00/)],
    });
    expect(job(2).fixes.slice(0, 2)).toMatchObject([
      { label: 'Use --time=09:59:00 on this job', outcome: expect.stringContaining('09:59:00 in place of 10:00:00') },
      { label: expect.stringContaining('--time-min') },
    ]);
  });

  it('is no problem where the next pass starts it', () => {
    expect(job(3).wait?.standing?.expected).toEqual({ start: 30, nodes: 'n1', atNextPass: true });
    expect(job(3).account?.summary).toContain('Backfill started it');
    expect(problems(3)).toEqual([]);
    expect(service.suggestFixes({ plan, key: 'j:3' })).toEqual([]);
  });

  it('is told what the nodes lack, though the scheduler never tried it', () => {
    const { plan: larger } = played('gap', (commands) =>
      commands.map((one) => (one.id === '4' ? { ...one, text: 'sbatch -t 600 --gres=gpu:3' } : one)),
    );
    const { standing } = found(service.inspect({ plan: larger, key: 'j:4', position: 5 })).account;
    expect(standing?.gapMinutes).toBeNull();
    expect(standing?.waitsFor[0]).toMatch(/n\[1-2].* needs 3 GPUs on a node/);
  });

  it('is told the same in the inspector after the playhead has gone back', () => {
    const at = (position: number) => service.inspect({ plan, key: 'j:2', position })?.account.standing;
    const first = at(3);
    expect([first?.queued, at(5)?.queued]).toEqual([2, 4]);
    expect(at(3)).toEqual(first);
  });

  it.each([
    [{ duration: 35_950 }, 'sbatch -t 600 -G1'],
    [{}, 'sbatch -t 600 -G1 --wrap "sleep 35950"'],
    [{ script: '#!/bin/bash\n./prepare\nsleep 35950\n' }, 'sbatch -t 600 -G1 job.sh'],
  ])('is never offered a limit that kills it in silence (%j, %s)', (more, text) => {
    const { job: long } = played('gap', (commands) =>
      commands.map((one) => (one.id === '2' ? { ...one, ...more, text } : one)),
    );
    const cuts = long(2).fixes.filter(({ label }) => /--time.* on this job/.test(label));
    expect(cuts.length).toBeGreaterThan(0);
    for (const { outcome } of cuts) expect(outcome).toContain('which kills it: it runs for at least 09:59:');
  });

  it('has no expected start past a limit of backfill', () => {
    const { job: of, slurm: real } = played('not-planned');
    expect(of(2).wait?.standing).toMatchObject({ expected: real(4).starts[2], unplanned: 'maxJobUser' });
    expect(of(2).wait?.standing?.forecast).toContain('bf_max_job_user');
  });

  it('is offered no shorter limit under sched/builtin', () => {
    const { wait, fixes } = played('builtin').job(2);
    expect(wait?.standing).toMatchObject({
      unplanned: 'no-backfill',
      waitsFor: [expect.stringContaining('on n1 now')],
    });
    expect(fixes.filter(({ label }) => label.includes('--time'))).toEqual([]);
  });
});

describe('a job at a limit', () => {
  const { plan, job, slurm } = played('limits');

  it('can start where other jobs use the limit up, and never where it is past it alone', () => {
    expect(Object.keys(slurm(8).reasons)).toEqual(['2']);
    expect([job(1).wait?.never, job(2).wait?.never]).toEqual([false, true]);
  });

  it('is offered its association’s QOS where it names none and may not have the default', () => {
    const database = 'add qos long,short\nadd account a1 QOS=long,short\nadd user u1 Account=a1\n';
    const files = { ...plan.cluster.files, 'sacctmgr.txt': database };
    const { diagnoses, work } = service.reportPlan({ plan: planOf({ files }, commandsOf([{ run: 'sbatch -n1' }])) });
    expect(JSON.stringify(diagnoses)).toContain('It has no --qos, and so gets normal.');
    expect(work[0]?.fixes.map(({ label }) => label)).toEqual([
      'Use --qos=long on this job',
      'Use --qos=short on this job',
    ]);
  });

  it('is offered another QOS, or else the count of GPUs, with which Slurm starts it', () => {
    expect([slurm(5).job.state, slurm(6).job.state]).toEqual(['running', 'running']);
    expect(job(1).fixes.map(({ label }) => label)).toEqual(['Use --qos=wide on this job']);
    const { files } = plan.cluster;
    const oneQos = { ...files, 'sacctmgr.txt': found(files['sacctmgr.txt']).replace('normal,wide', 'normal') };
    const [fix] = service.suggestFixes({ plan: planOf({ files: oneQos }, plan.commands), key: 'j:1' });
    expect(fix?.outcome).toMatch(/^Starts at once.* 1 GPU in place of 2$/);
  });

  it('can start past the partition’s MaxTime with --time-min', () => {
    const { job: of } = played('short-partition');
    expect([of(0).wait?.never, of(1).wait?.never]).toEqual([true, false]);
    expect(of(1).ending).toContain('Backfill had cut that limit to 01:00:00');
  });
});

it('tells an end with a reservation, and a missed deadline, from a time limit', () => {
  const { job, problems } = played('reservation-ends');
  expect(job(1).ending).toMatch(/^Reservation class was over/);
  expect(job(2).ending).toBe('It reached its time limit and was killed.');
  expect(problems(3)[0]).toMatchObject({ title: 'The job misses its deadline', severity: 'error' });
});

describe('preemption', () => {
  it('names who suspended a job, and when it ran again', () => {
    const { job } = played('suspended');
    expect(job(0).preemptions).toEqual([
      expect.stringMatching(/^Job 2 preempted it at 00:01:00.* suspended.* 00:11:00\.$/),
    ]);
    expect(job(2).account?.summary).toContain('It preempted job 1.');
  });

  it('tells of the grace time, and of what follows it', () => {
    const lesson = found(readCases('lessons').find(({ id }) => id === 'lessons/preemption'));
    const { work } = service.reportPlan({ plan: planOf(lesson, commandsOf(lesson.commands)), fixes: false });
    const [requeued, cancelled, , urgent] = work;
    expect(urgent?.wait).toMatchObject({ headline: 'Waits for a grace time', holders: [cancelled?.key] });
    expect(urgent?.wait?.standing?.expected?.start).toBe(urgent?.started);
    expect(cancelled?.ending).toMatch(/^Job 4 preempted it at 00:10:00\. .* cancelled, as it may not be requeued/);
    expect(requeued?.preemptions).toEqual([expect.stringMatching(/^Job 5 preempted it .* requeued/)]);
  });
});
