import { describe, expect, it } from 'vitest';
import { groupBy, sumBy } from '../../core/base/lists';
import { propose, tryCandidate } from '../../core/whatif/advise/advisor';
import { caseOfQueue, runStudy, sure, TICK } from '../../core/whatif/testing/cases';
import { QUEUE_RUNS } from '../../core/whatif/testing/queue-studies';
import { readCases, type Recording } from '../recorder/cases';

// The figures of Compare and the advisor, against the same figures worked out from what real Slurm did.

const recordings = readCases(new URL('../cases/whatif-queue.jsonl', import.meta.url).pathname);

interface Seen {
  user: string;
  state: string;
  cpus: number;
  /** The CPU seconds of its present run. */
  work: number;
  wait: number;
  wasPreempted: boolean;
  endedBySlurm: boolean;
}

function figuresOf({ commands }: Recording) {
  const jobs = new Map<number, Seen>();
  let [finish, allWork, lostWork] = [0, 0, 0];
  for (const [index, command] of commands.entries()) {
    const seconds = 'wait' in command ? command.wait : 0;
    finish += seconds;
    for (const job of jobs.values()) {
      if (job.state === 'pending' || job.state === 'suspended') job.wait += seconds;
      if (job.state !== 'running') continue;
      job.work += job.cpus * seconds;
      allWork += job.cpus * seconds;
    }
    if ('run' in command) {
      const user = /^sudo -u (\w+)/.exec(command.run)?.[1] ?? '';
      jobs.set(index, { user, state: 'pending', cpus: 0, work: 0, wait: 0, wasPreempted: false, endedBySlurm: false });
    }
    const own = 'end' in command ? command.end : index;
    for (const [place, { job: now }] of Object.entries({ ...command.expect.changed, [own]: command.expect })) {
      const job = jobs.get(Number(place));
      if (!job) continue;
      const state = now?.state ?? 'ended';
      const isStopped = job.state === 'running' && state !== 'running' && !('end' in command && own === Number(place));
      // In these studies only jobs of a preemptible partition are preempted, and those never reach their limits.
      const { run } = commands[Number(place)] as { run: string };
      if (isStopped && /-p low|-preempt/.test(run)) {
        job.wasPreempted = true;
        if (state !== 'suspended') [lostWork, job.work] = [lostWork + job.work, 0];
      }
      job.endedBySlurm ||= isStopped && state === 'ended';
      Object.assign(job, { state, cpus: now?.cpus ?? job.cpus });
    }
  }
  const all = [...jobs.values()];
  const meanWait = (some: Seen[]) => sumBy(some, ({ wait }) => wait) / some.length;
  const users = [...groupBy(all, ({ user }) => user).values()];
  return {
    left: all.filter(({ state }) => state !== 'ended').length,
    finish,
    meanWait: meanWait(all),
    userWait: sumBy(users, meanWait) / users.length,
    longestWait: Math.max(...all.map(({ wait }) => wait)),
    preempted: all.filter(({ wasPreempted }) => wasPreempted).length,
    cutShort: all.filter(({ endedBySlurm }) => endedBySlurm).length,
    lostWork: lostWork / allWork,
    cpu: allWork / finish / 16,
  };
}

const withoutComments = (files: Recording['files']) =>
  Object.entries(files).map(([name, text]) => [name, text.replace(/^#.*\n/gm, '')]);

describe.each(Object.entries(QUEUE_RUNS))('the %s run, in real Slurm', (name, [study, candidate]) => {
  const recording = recordings.find(({ id }) => id === `whatif-queue/${name}`) as Recording;

  it('was recorded with the files that are proposed, and the times that are predicted', () => {
    const { files, commands } = caseOfQueue('', runStudy(study, sure(propose(study, candidate)).cluster));
    expect(recording.config ?? 'accepted').toBe('accepted');
    expect(withoutComments(recording.files)).toEqual(withoutComments(files));
    expect(recording.commands.map((command) => ({ ...command, expect: undefined }))).toEqual(commands);
  });

  it('has the figures that are predicted, to a tick of the clock', () => {
    const [metrics, real] = [tryCandidate(study, candidate).metrics, figuresOf(recording)];
    expect(metrics).toMatchObject({ notRun: real.left, preempted: real.preempted, cutShort: real.cutShort });
    for (const key of ['finish', 'meanWait', 'longestWait'] as const)
      expect(Math.abs(metrics[key] - real[key]), key).toBeLessThanOrEqual(TICK);
    expect(Math.abs((metrics.userWait ?? metrics.meanWait) - real.userWait)).toBeLessThanOrEqual(TICK);
    for (const key of ['lostWork', 'cpu'] as const) expect(Math.abs(metrics[key] - real[key]), key).toBeLessThan(0.01);
  });
});
