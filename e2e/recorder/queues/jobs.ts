import { joined, type Dice } from '../dice';
import type { Partition, QueueSite } from './site';

/** An sbatch line, in parts. */
export interface Job {
  /** Empty for root. */
  readonly user: string;
  readonly options: readonly string[];
  /** The seconds after which its user ends it. Without them it runs into its time limit. */
  readonly lasts?: number;
}

/** How much a job asks for, in one of the ways that users write it. It fits the partition when that is idle. */
export function sizeIn(dice: Dice, { kinds }: Partition): string {
  const { count, cores, gibibytes, gpus, gpuType } = dice.oneOf(...kinds, ...kinds.slice(0, 1));
  const nodes = Math.min(count, dice.oneOf(1, 1, 1, 1, 2, 2, 3, 4));
  if (dice.chance(0.2)) return joined(' ', `-N${nodes} --exclusive`, gpus > 0 ? `--gpus-per-node=${gpus}` : '');
  const memory = dice.maybe(0.3, `--mem=${gibibytes / 4}G`, `--mem=${gibibytes / 2}G`, '--mem-per-cpu=2G');
  const part = cores / dice.oneOf(1, 2, 2, 4);
  if (gpus === 0 || dice.chance(0.12))
    return joined(
      ' ',
      dice.oneOf(`-N${nodes} --ntasks-per-node=${part}`, `-n${nodes * part}`, `-c${part}`, `-N${nodes} -c${part}`),
      memory,
    );
  const each = Math.min(gpus, dice.oneOf(1, 2, 2, 4, 4, gpus));
  const cpus = dice.oneOf(1, cores / gpus, cores / gpus);
  const devices = joined(':', dice.maybe(0.25, gpuType), String(each));
  const size = dice.oneOf(
    `-N${nodes} --gres=gpu:${devices} -c${each * cpus}`,
    `-N${nodes} --gres=gpu:${devices} --ntasks-per-node=${each} -c${cpus}`,
    `-N${nodes} --gpus-per-node=${devices} --ntasks-per-node=${each} -c${cpus}`,
    `-n${nodes * each} --gpus-per-task=1 -c${cpus}`,
    `--gpus=${devices} -c${cpus}`,
  );
  return joined(' ', size, memory);
}

/** Most jobs end well before their limit, and some run into it. */
export function timeOf(dice: Dice, minutes: number): Pick<Job, 'options' | 'lasts'> {
  const lasts = dice.chance(0.85) ? dice.between(minutes * 12, minutes * 58) : undefined;
  return { options: [`-t${minutes}`], lasts };
}

export const MINUTES = [10, 15, 20, 30, 30, 45, 60, 60, 90, 120];

/** A job with a partition, a size and a time limit that suit each other. */
export function plainJob(
  dice: Dice,
  { partitions }: QueueSite,
  user: string,
  partition = dice.oneOf(...partitions, ...partitions.slice(0, 1)),
): Job {
  const { options, lasts } = timeOf(dice, Math.min(dice.oneOf(...MINUTES), partition.longest ?? Infinity));
  const named = partition === partitions[0] ? '' : `-p ${partition.name}`;
  return { user, options: [named, sizeIn(dice, partition), ...options], lasts };
}

export const withOptions = (job: Job, ...options: string[]): Job => ({ ...job, options: [...job.options, ...options] });

export const withoutLimit = (job: Job): Job => ({
  ...job,
  options: job.options.filter((option) => !/^-t\d/.test(option)),
  lasts: job.lasts ?? 1800,
});

/** Its tasks run into their limit, since `end` would cancel them all at once. */
export const asArray = (dice: Dice, job: Job): Job => ({
  user: job.user,
  options: [
    ...withoutLimit(job).options,
    `-t${dice.oneOf(5, 10, 15)}`,
    `--array=${dice.oneOf('0-2', '1-4', '1-4%2', '0-5%3')}`,
  ],
});

export const lineOf = ({ user, options }: Job, ...first: string[]): string =>
  joined(' ', user && `sudo -u ${user}`, 'sbatch', ...first, ...options);
