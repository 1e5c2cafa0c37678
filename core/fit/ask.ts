import { maxBy, sumBy } from '../base/lists';
import { isTyped, type Options } from '../model/options';
import type { GresAmount } from '../model/request';
import { parseFeatures } from '../slurm/features';

/** What one job, or one component of a heterogeneous job, asks of a cluster. */
export interface Ask {
  readonly options: Options;
  /** How many of it run at once: the tasks of an array. */
  readonly copies: number;
  /** A script submitted it, as against a line typed at the prompt. */
  readonly scripted: boolean;
  readonly script: string;
  readonly steps: Options[];
  /** What its steps and its script run, with the variables filled in. */
  readonly programs: string[];
  /** How many workers each call of torchrun or its kin starts on its node, wherever in a wrapper it stands. */
  readonly workers: number[];
}

export const everyLine = ({ options, steps }: Ask): Options[] => [options, ...steps];

const listed = (gres: Options['gres']): readonly GresAmount[] => (!gres || gres.value === 'none' ? [] : gres.value);

export const gresPerNode = (options: Options): GresAmount[] => [
  ...listed(options.gres),
  ...(options['gpus-per-node']?.value ?? []),
];

export const gresPerTask = (options: Options): GresAmount[] => [
  ...(options['gpus-per-task']?.value ?? options['tres-per-task']?.value.gres ?? []),
];

export const gresOf = (options: Options): GresAmount[] =>
  [
    ...gresPerNode(options),
    ...gresPerTask(options),
    ...(options.gpus?.value ?? []),
    ...(options['gpus-per-socket']?.value ?? []),
  ].filter(({ count }) => count > 0);

export const countOf = (amounts: readonly GresAmount[] | undefined, name = 'gpu'): number =>
  sumBy(amounts ?? [], (amount) => (amount.name === name ? amount.count : 0));

export const asksForGpus = (options: Options): boolean =>
  countOf(gresOf(options)) > 0 || options['ntasks-per-gpu'] !== undefined;

export const gpuTypesOf = (options: Options): string[] =>
  gresOf(options).flatMap(({ name, type }) => (name === 'gpu' && type !== null ? [type] : []));

/** A step's own options say more than what it inherits, which the guessed cluster may have put there. */
export const typesGpus = (options: Options): boolean =>
  asksForGpus(Object.fromEntries(Object.entries(options).filter(([, setting]) => isTyped(setting))));

/** The lines that tell which type of GPU a job is after. A step that names another type than its job's is a mistake. */
export const typingLines = ({ options, steps }: Ask): Options[] => (gpuTypesOf(options).length > 0 ? [options] : steps);

/** `--gres=gpus:2` is a mistake, and no site's own GRES. */
export const isMeantForGpu = (name: string): boolean => /^gpus?$/i.test(name);

export const typesMemory = (options: Options): boolean =>
  [options.mem, options['mem-per-cpu'], options['mem-per-gpu']].some(isTyped);

export function featuresIn(text: string | undefined): string[] {
  return [...(parseFeatures(text ?? '')?.names ?? [])];
}

export const featuresOf = ({ constraint, prefer, batch }: Options): string[] =>
  [constraint, prefer, batch].flatMap((setting) => featuresIn(setting?.value));

export const cpusPerTask = (options: Options): number | undefined =>
  options['cpus-per-task']?.value ?? options['tres-per-task']?.value.cpus ?? undefined;

export const usesOneThread = (options: Options): boolean =>
  options['threads-per-core']?.value === 1 ||
  options['extra-node-info']?.value[2] === 1 ||
  (options.hint?.value.some((hint) => hint !== 'multithread') ?? false);

export const isExclusive = ({ exclusive }: Options): boolean => exclusive?.value === 'exclusive';

/** The most nodes that it may have; null where it leaves that to Slurm. */
export function statedNodes(options: Options): number | null {
  const { nodes, nodelist, gpus } = options;
  const [inAll, onNode] = [countOf(gpus?.value), countOf(gresPerNode(options))];
  if (nodes) return nodes.value.max || nodes.value.min;
  if (nodelist) return new Set(nodelist.value).size;
  return inAll > 0 && onNode > 0 ? Math.ceil(inAll / onNode) : null;
}

/** What must fit on one node. */
export interface NodeLoad {
  readonly tasks: number;
  readonly cpus: number;
  readonly gpus: number;
  readonly memory: number;
}

/** With no count of nodes the tasks can spread, so that only one of them need fit. */
export function loadOnNode(options: Options, nodes = statedNodes(options)): NodeLoad {
  const share = (total: number): number => (nodes ? Math.ceil(total / nodes) : Math.min(total, 1));
  const sockets = options['sockets-per-node']?.value ?? 2;
  const [gpusOfTask, tasksOfGpu] = [countOf(gresPerTask(options)), options['ntasks-per-gpu']?.value];
  const statedGpus = Math.max(
    countOf(gresPerNode(options)),
    countOf(options['gpus-per-socket']?.value) * sockets,
    share(countOf(options.gpus?.value)),
  );
  const inAll = options.ntasks?.value;
  const byGpus = gpusOfTask > 0 ? Math.floor(statedGpus / gpusOfTask) : statedGpus * (tasksOfGpu ?? 0);
  const tasks = Math.min(inAll ?? Infinity, options['ntasks-per-node']?.value ?? Math.max(share(inAll ?? 1), byGpus));
  const gpus = Math.max(statedGpus, gpusOfTask * tasks, tasksOfGpu ? Math.ceil(tasks / tasksOfGpu) : 0);
  const cpus = Math.max(
    (options.overcommit ? 1 : tasks) * (cpusPerTask(options) ?? 1),
    gpus * (options['cpus-per-gpu']?.value ?? 0),
    options.mincpus?.value ?? 0,
  );
  const memory = maxBy(
    [options.mem?.value, cpus * (options['mem-per-cpu']?.value ?? 0), gpus * (options['mem-per-gpu']?.value ?? 0)],
    (amount) => amount ?? 0,
  );
  return { tasks, cpus, gpus, memory };
}
