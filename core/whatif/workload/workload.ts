import { randomExponential, randomLcg } from 'd3-random';
import { at, sumBy, unique, upTo } from '../../base/lists';
import { commaList } from '../../base/spelling';
import type { Cluster } from '../../model/cluster';
import type { RunCommand, Workload } from '../../plan/plan';
import { findCommand } from '../../syntax/command/edit-flags';
import { fitGpuRequest } from './gpu-shares';

export const WORKLOAD_LIMITS = { jobs: 100_000, kinds: 100, minutes: 525_600 } as const;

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

const withoutCommand = (flags: string): string => flags.trim().replace(/^sbatch\b\s*/, '');

/** The same jobs at the same times on any cluster. `home` is the one that the flags were written for. */
export function workloadCommands(
  { seed, jobs, arrivalSeconds, kinds }: Workload,
  home: Cluster,
  cluster = home,
): RunCommand[] {
  // Seeds that are close together would start the generator with nearly the same numbers.
  const random = randomLcg((Math.imul(seed, 0x9e3779b1) >>> 0) / 2 ** 32);
  const gap = randomExponential.source(random)(1);
  const texts = kinds.map(({ flags }) => `sbatch ${fitGpuRequest(withoutCommand(flags), home, cluster)}`);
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
    const seconds = Math.max(1, Math.round(at(kinds, kind).minutes * 60 * (0.5 + random())));
    const command = {
      kind: 'run',
      id: `w${place + 1}`,
      text: at(texts, kind),
      at: Math.round(time),
      script: SCRIPT,
      durations: { 2: seconds },
    } as const;
    time += gap() * arrivalSeconds;
    return command;
  });
}

/** The partitions that a workload's jobs are sent to. */
export function partitionsUsedBy({ kinds }: Workload, { partitions }: Cluster): string[] {
  const home = partitions.find(({ isDefault }) => isDefault)?.name;
  const used = kinds.flatMap(({ flags }) => {
    const given = findCommand(`sbatch ${withoutCommand(flags)}`)?.flags;
    return commaList(given?.findLast(({ spec }) => spec.name === 'partition')?.value ?? home);
  });
  return unique(used);
}
