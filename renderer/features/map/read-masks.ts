import { parseRanges } from '../../../core/app';

/** Sets of the kernel's CPUs, as some tool printed them. */
export interface Masks {
  /** One, or one for each task. */
  readonly masks: readonly bigint[];
  /** The node that the text names. */
  readonly host: string | null;
  /** Plain hex digits, which may as well be a job's number or part of a node's name. */
  readonly bare: boolean;
}

/** More than any kernel numbers. */
const MOST_CPUS = 65_536;

const HEX = String.raw`(?:0x)?[\da-f]+(?:\*\d+)?`;
const HEX_LIST = String.raw`(${HEX}(?:,[,\s]*${HEX})*)`;

/** What `taskset -cp` and /proc print. A pasted pair of lines ends with the newer. */
const CPU_LIST = /.*(?:affinity list:|cpus_allowed_list:|taskset\s+(?:-a?p?cp?|--cpu-list))\s*(\d[\d,-]*)/s;
const ONE_FOR_EACH_TASK = new RegExp(String.raw`(?:mask_cpu:|cpu_bind_list=)["']?${HEX_LIST}`);
const LABELLED = new RegExp(
  String.raw`.*(?:\bmask:?\s|\bmask:|cpus_allowed:|\btaskset\s+(?:-[ap]+\s+)*)\s*${HEX_LIST}(?![\w-])`,
  's',
);
const ALONE = new RegExp(String.raw`^["']?${HEX_LIST}["',]?$`);
/** srun --cpu-bind=verbose: "cpu-bind=MASK - n1, task 0 0 [123]: mask 0x3 set". */
const VERBOSE_HOST = /cpu[-_]bind\S*\s+-\s+([^\s,]+),\s+task/;

const digitsOf = (word: string): string => word.replace(/^0x|\*\d+$/g, '');

const maskOf = (digits: string): bigint => BigInt(`0x${digits}`);

/**
 * /proc parts one mask into words of eight digits, and hwloc does so with 0x on each and zeros left out. Slurm's masks
 * for several tasks look like hwloc's only on a node of at most 32 CPUs, which needs no second word.
 */
function areWordsOfOne(words: readonly string[], cpus: number): boolean {
  const [first = '', ...rest] = words;
  if (digitsOf(first).length > 8) return false;
  if (rest.every((word) => /^[\da-f]{8}$/.test(word))) return true;
  return cpus > 32 && /^0x[\da-f]{8}$/.test(first) && rest.every((word) => /^(0x[\da-f]{8}|0x0|)$/.test(word));
}

function masksIn(list: string, cpus: number, forTasks: boolean): bigint[] {
  const words = list.split(',').map((word) => word.trim());
  if (!forTasks && areWordsOfOne(words, cpus))
    return [maskOf(words.map((word) => digitsOf(word).padStart(8, '0')).join(''))];
  return words.filter((word) => word !== '').map((word) => maskOf(digitsOf(word)));
}

/** `cpus` is how many the node has that it is meant for. Null where the text holds no mask. */
export function readMasks(typed: string, cpus: number): Masks | null {
  const text = typed.trim().toLowerCase();
  const host = VERBOSE_HOST.exec(text)?.[1] ?? null;
  const forTasks = ONE_FOR_EACH_TASK.exec(text)?.[1];
  const list = forTasks ?? LABELLED.exec(text)?.[1] ?? ALONE.exec(text)?.[1];
  if (list !== undefined)
    return { masks: masksIn(list, cpus, forTasks !== undefined), host, bare: /^[\da-f]+$/.test(text) };
  const listed = parseRanges(CPU_LIST.exec(text)?.[1] ?? '', MOST_CPUS);
  if (!listed?.length) return null;
  return { masks: [listed.reduce((mask, cpu) => mask | (1n << BigInt(cpu)), 0n)], host, bare: false };
}
