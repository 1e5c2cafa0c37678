import { groupBy, maxBy, sumBy, unique } from '../../base/lists';
import { parseDuration } from '../../base/quantities';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import type { Workload } from '../../plan/plan';
import { readSacctTable, SACCT_COMMAND, type SacctRow } from './sacct-rows';
import { WORKLOAD_LIMITS } from './workload';

export interface ImportedWorkload {
  readonly workload: Workload;
  /** What was left out or assumed. */
  readonly notes: readonly string[];
}

const MOST_KINDS = 40;
const MOST_JOBS = 1000;
const ASSUMED_MINUTES = 60;

/** sacct shortens large figures: "1.50K" CPUs, "62.50G" of memory. `unit` is what no suffix stands for. */
function amount(text: string | undefined, unit = ''): number {
  const [, digits, suffix] = /^(\d{1,12}(?:\.\d+)?)([kmgtp])?$/i.exec(text ?? '') ?? [];
  const power = (letter: string): number => (letter ? 'kmgtp'.indexOf(letter.toLowerCase()) + 1 : 0);
  return digits === undefined ? NaN : Math.round(Number(digits) * 1024 ** (power(suffix ?? unit) - power(unit)));
}

function tresOf(row: SacctRow): Map<string, string> {
  const items = row.get('reqtres', 'alloctres').toLowerCase().split(',');
  return new Map(items.map((item) => item.split('=')).map(([name = '', value = '']) => [name.trim(), value.trim()]));
}

function gresCount(row: SacctRow, name: string, nodes: number): number {
  const tres = tresOf(row);
  const typed = sumBy([...tres], ([key, value]) => (key.startsWith(`gres/${name}:`) ? amount(value) : 0));
  const perNode = new RegExp(`\\b${name}(?::[a-z][\\w.-]*)?:(\\d+)`, 'i').exec(row.get('reqgres', 'allocgres'))?.[1];
  return amount(tres.get(`gres/${name}`)) || typed || amount(perNode) * nodes || 0;
}

function memoryFlag(row: SacctRow, nodes: number): string[] {
  const [, size, per] = /^(.*?)([cn])?$/i.exec(row.get('reqmem')) ?? [];
  // Before Slurm 21.08 ReqMem was for each CPU or node; since then it is the job's total.
  const mebibytes = per ? amount(size, 'm') : Math.ceil(amount(tresOf(row).get('mem') ?? size, 'm') / nodes);
  return mebibytes > 0
    ? [
        `--mem${per?.toLowerCase() === 'c' ? '-per-cpu' : ''}=${mebibytes % 1024 === 0 ? `${mebibytes / 1024}G` : `${mebibytes}M`}`,
      ]
    : [];
}

const partitionOf = (row: SacctRow, partitions: readonly string[]): string | undefined =>
  partitions.find((name) => name === row.get('partition')) ??
  partitions.find((name) => name.toLowerCase() === row.get('partition').toLowerCase());

function flagsOf(row: SacctRow, stepTasks: number, partitions: readonly string[]): string | null {
  const tres = tresOf(row);
  const cpus = amount(tres.get('cpu')) || amount(row.get('reqcpus', 'ncpus', 'alloccpus'));
  const givenNodes = amount(tres.get('node')) || amount(row.get('reqnodes', 'nnodes', 'allocnodes').split('-')[0]);
  if (!(cpus > 0)) return null;
  const nodes = givenNodes || 1;
  const gpus = gresCount(row, 'gpu', nodes);
  const tasks =
    [amount(row.get('ntasks')), stepTasks, gpus, givenNodes].find((count) => count >= nodes && cpus % count === 0) ??
    cpus;
  const shared = ['shard', 'mps']
    .map((name) => ({ name, count: gresCount(row, name, nodes) }))
    .find(({ count }) => count > 0);
  const gres =
    gpus > 0
      ? gpus % tasks === 0
        ? `--gpus-per-task=${gpus / tasks}`
        : `--gpus=${gpus}`
      : shared
        ? `--gres=${shared.name}:${Math.ceil(shared.count / nodes)}`
        : '';
  const partition = partitionOf(row, partitions);
  return [
    partition && `-p ${partition}`,
    givenNodes > 0 && `-N${nodes}`,
    `-n${tasks}`,
    cpus > tasks && `-c${cpus / tasks}`,
    gres,
    ...memoryFlag(row, nodes),
  ]
    .filter(Boolean)
    .join(' ');
}

/** Only differences between times are used, so the time zone does not matter. */
// eslint-disable-next-line no-restricted-globals -- this reads a date, not the clock.
const secondsOfDate = (text: string): number => Date.parse(`${text.replace(/[t ]/, 'T')}Z`) / 1000;

const secondsAt = (text: string): number =>
  /^\d{9,10}$/.test(text) ? Number(text) : /^\d{4}-\d\d-\d\d[T ][\d:]{8}$/i.test(text) ? secondsOfDate(text) : NaN;

function secondsRun(row: SacctRow): number | null {
  const between = secondsAt(row.get('end')) - secondsAt(row.get('start'));
  if (row.get('elapsed')) return parseDuration(row.get('elapsed')) ?? NaN;
  return row.get('elapsedraw') ? Number(row.get('elapsedraw')) : Number.isNaN(between) ? null : between;
}

const COUNTS = ['reqcpus', 'ncpus', 'alloccpus', 'nnodes', 'allocnodes', 'ntasks'];

/** A figure that cannot be read would otherwise change the mix without a word. */
function problemOf(row: SacctRow): string | null {
  const seconds = secondsRun(row);
  if (seconds !== null && !(seconds >= 0 && seconds < Infinity))
    return 'the elapsed time is not a time such as 1-02:03:04.';
  const date = ['submit', 'start', 'end']
    .map((name) => row.get(name))
    .find((text) => /\d/.test(text) && Number.isNaN(secondsAt(text)));
  if (date !== undefined)
    return `${quoted(date)} is not a time such as 2026-03-01T08:00:00. Run sacct without SLURM_TIME_FORMAT, and let no spreadsheet rewrite its times.`;
  const counts = [
    ...COUNTS.map((name) => row.get(name).replace(/(?<=\d)-\d+$/, '')),
    ...[...tresOf(row)].flatMap(([name, value]) => (/^(cpu|node|mem|gres\/.*)$/.test(name) ? value : [])),
  ];
  const count = counts.find((text) => text !== '' && Number.isNaN(amount(text)));
  return count === undefined ? null : `${quoted(count)} is not an amount.`;
}

/** Turns a site's history into a mix of its commonest job shapes. `partitions` are the ones that the cluster has. */
export function importSacct(text: string, partitions: readonly string[]): Result<ImportedWorkload, string> {
  const table = readSacctTable(text);
  if (!table.ok) return table;
  const idOf = (row: SacctRow): string => row.get('jobid', 'jobidraw');
  const rows = table.value.rows.filter((row) => /^\d[^.]*$/.test(idOf(row)));
  const steps = groupBy(
    table.value.rows.filter((row) => /\.\d+$/.test(idOf(row))),
    (row) => idOf(row).replace(/\..*/, ''),
  );
  const stepTasks = new Map([...steps].map(([id, own]) => [id, maxBy(own, (step) => amount(step.get('ntasks')) || 0)]));
  const read = rows.map((row) => ({
    row,
    seconds: secondsRun(row),
    flags: flagsOf(row, stepTasks.get(idOf(row)) ?? 0, partitions),
  }));
  for (const row of rows) {
    const problem = problemOf(row);
    if (problem !== null) return fail(`Line ${row.line}: ${problem}`);
  }
  const jobs = read.filter(({ seconds, flags }) => flags !== null && (seconds === null || seconds > 0));
  if (jobs.length === 0)
    return fail(`The listing has no job that ran and says how many CPUs it had. Use: ${SACCT_COMMAND}`);

  const shapes = [...groupBy(jobs, ({ flags }) => flags ?? '')].sort(([, a], [, b]) => b.length - a.length);
  const kinds = shapes.slice(0, MOST_KINDS).map(([flags, same]) => {
    const minutes = sumBy(same, ({ seconds }) => (seconds === null ? ASSUMED_MINUTES : seconds / 60)) / same.length;
    return { flags, weight: same.length, minutes: Math.min(WORKLOAD_LIMITS.minutes, Math.max(1, Math.round(minutes))) };
  });
  const times = jobs
    .map(({ row }) => secondsAt(row.get('submit')))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const arrivalSeconds =
    times.length > 1 ? Math.round(((times.at(-1) ?? 0) - (times[0] ?? 0)) / (times.length - 1)) : 0;
  const rare = jobs.length - sumBy(kinds, ({ weight }) => weight);
  const lacking = unique(jobs.map(({ row }) => (partitionOf(row, partitions) ? '' : row.get('partition')))).filter(
    Boolean,
  );
  const notes = [
    `${counted(jobs.length, 'job')} in ${counted(shapes.length, 'shape')}.`,
    rows.length > jobs.length && `Left out: ${counted(rows.length - jobs.length, 'job')} that never ran.`,
    rare > 0 && `Left out: ${counted(rare, 'job')} outside the ${MOST_KINDS} commonest shapes.`,
    jobs.length > MOST_JOBS && `${MOST_JOBS} jobs are drawn from the mix.`,
    jobs.some(({ seconds }) => seconds === null) &&
      `With no Elapsed column, a job is taken to run for ${ASSUMED_MINUTES} minutes.`,
    times.length < 2 && 'With no submit times, the jobs all arrive at once.',
    !table.value.columns.some((name) => /(tres|gres)$/.test(name)) && 'With no ReqTRES column, GPUs are unknown.',
    lacking.length > 0 &&
      `Jobs of partitions that this cluster lacks go to its default one: ${lacking.slice(0, 8).map(quoted).join(', ')}.`,
    'sacct keeps totals, so GPU types and binding flags are not carried over, and task counts come from steps where it lists them.',
  ].filter((note) => note !== false);
  return succeed({
    workload: {
      seed: 1,
      jobs: Math.min(jobs.length, MOST_JOBS),
      arrivalSeconds: Math.min(arrivalSeconds, WORKLOAD_LIMITS.minutes * 60),
      kinds,
    },
    notes,
  });
}
