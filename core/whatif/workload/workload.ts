import { randomExponential, randomLcg } from 'd3-random';
import { at, sumBy, upTo } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import type { JobKind, RunCommand, Workload } from '../../plan/plan';
import { fitGpuRequest } from './gpu-shares';
import { commandOf, readKind } from './kinds';
import { sendToPreemptible } from './preemptible';
import { runTimesOf } from './time-limits';

export const WORKLOAD_LIMITS = { jobs: 100_000, kinds: 500, minutes: 525_600 } as const;

const within = (value: number, least: number, most: number): boolean => value >= least && value <= most;

/** What is wrong with a workload's figures; null where nothing is. */
export function workloadProblem({ seed, jobs, arrivalSeconds, kinds }: Workload): string | null {
  if (!Number.isSafeInteger(seed) || seed < 0) return 'The seed must be a whole number, zero or more.';
  if (!Number.isInteger(jobs) || !within(jobs, 1, WORKLOAD_LIMITS.jobs))
    return `A workload has from 1 to ${WORKLOAD_LIMITS.jobs} jobs.`;
  if (!within(arrivalSeconds, 0, WORKLOAD_LIMITS.minutes * 60))
    return 'The time between jobs must be from zero to a year.';
  if (!within(kinds.length, 1, WORKLOAD_LIMITS.kinds))
    return `A workload has from 1 to ${WORKLOAD_LIMITS.kinds} kinds of job.`;
  const odd = kinds.findIndex(
    ({ weight, minutes }) => !within(weight, 0, 1e9) || minutes === 0 || !within(minutes, 0, WORKLOAD_LIMITS.minutes),
  );
  if (odd >= 0) return `Kind ${odd + 1} needs a weight of zero or more, and a run time above zero and within a year.`;
  return kinds.some(({ weight }) => weight > 0) ? null : 'At least one kind of job needs a weight above zero.';
}

const SCRIPT = '#!/bin/bash\nsrun ./app\n';

/** What a kind's jobs are submitted with on `cluster`. */
function flagsOn(kind: JobKind, home: Cluster, cluster: Cluster): string {
  const flags = fitGpuRequest(readKind(kind.flags).flags, home, cluster);
  return kind.preemptible ? sendToPreemptible(flags, cluster) : flags;
}

/** A job of a workload, with the place of its kind. */
interface DrawnJob extends RunCommand {
  readonly jobKind: number;
}

/** Null for a command that no workload drew. */
export const kindPlaceOf = (command: RunCommand | DrawnJob): number | null =>
  'jobKind' in command ? command.jobKind : null;

/** The same jobs at the same times on any cluster. `home` is the one that the flags were written for. */
export function workloadCommands(
  { seed, jobs, arrivalSeconds, kinds }: Workload,
  home: Cluster,
  cluster = home,
): DrawnJob[] {
  // Seeds that are close together would start the generator with nearly the same numbers.
  const random = randomLcg((Math.imul(seed, 0x9e3779b1) >>> 0) / 2 ** 32);
  const gap = randomExponential.source(random)(1);
  const texts = kinds.map((kind) => commandOf({ ...kind, flags: flagsOn(kind, home, cluster) }));
  const runTimes = kinds.map(runTimesOf);
  const total = sumBy(kinds, ({ weight }) => weight);
  let time = 0;
  return upTo(jobs).map((place) => {
    let left = random() * total;
    const kind = Math.max(
      0,
      kinds.findIndex(({ weight }) => {
        left -= weight;
        return left < 0;
      }),
    );
    const seconds = at(runTimes, kind)(random());
    const command = {
      kind: 'run',
      id: `w${place + 1}`,
      text: at(texts, kind),
      at: Math.round(time),
      script: SCRIPT,
      durations: { 2: seconds },
      jobKind: kind,
    } as const;
    time += gap() * arrivalSeconds;
    return command;
  });
}
