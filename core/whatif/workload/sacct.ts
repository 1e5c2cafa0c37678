import { at, groupBy, maxBy, sumBy, unique } from '../../base/lists';
import { parseDuration } from '../../base/quantities';
import { fail, succeed, type Result } from '../../base/result';
import { quoted } from '../../base/spelling';
import { counted } from '../../base/units';
import type { Cluster } from '../../model/cluster';
import type { JobKind, Workload } from '../../plan/plan';
import { readSacctTable, SACCT_COMMAND, type SacctRow } from './sacct-rows';
import { amount, flagsOf, isSizedBySubmitLine, limitOf, partitionOf, tresOf } from './sacct-shapes';
import { withAssumedLimit } from './time-limits';
import { WORKLOAD_LIMITS } from './workload';

export interface ImportedWorkload {
  readonly workload: Workload;
  /** What was left out or assumed. */
  readonly notes: readonly string[];
}

const MOST_KINDS = 250;
const MOST_JOBS = 1000;
const ASSUMED_MINUTES = 60;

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
  if (Number.isNaN(limitOf(row))) return 'the time limit is not a time such as 1-02:03:04.';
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

interface ListedJob {
  readonly row: SacctRow;
  readonly seconds: number | null;
  readonly flags: string | null;
}

function kindOf(same: readonly ListedJob[]): JobKind {
  const { row, flags } = at(same, 0);
  const user = row.get('user');
  const mean = sumBy(same, ({ seconds }) => (seconds === null ? ASSUMED_MINUTES : seconds / 60)) / same.length;
  // A job that is ended at its limit shows a little more than that as elapsed.
  const minutes = Math.min(WORKLOAD_LIMITS.minutes, limitOf(row) || Infinity, Math.max(1, Math.round(mean)));
  return { flags: flags ?? '', weight: same.length, minutes, ...(user !== '' && { user }) };
}

/** Turns a site's history into a mix of its commonest job shapes, each with its user. */
export function importSacct(text: string, cluster: Cluster): Result<ImportedWorkload, string> {
  const partitions = cluster.partitions.map(({ name }) => name);
  const table = readSacctTable(text);
  if (!table.ok) return table;
  const idOf = (row: SacctRow): string => row.get('jobid', 'jobidraw');
  const rows = table.value.rows.filter((row) => /^\d[^.]*$/.test(idOf(row)));
  const steps = groupBy(
    table.value.rows.filter((row) => /\.\d+$/.test(idOf(row))),
    (row) => idOf(row).replace(/\..*/, ''),
  );
  const stepTasks = new Map([...steps].map(([id, own]) => [id, maxBy(own, (step) => amount(step.get('ntasks')) || 0)]));
  const sizes = new Map<string, string>();
  const read = rows.map((row) => ({
    row,
    seconds: secondsRun(row),
    flags: flagsOf(row, stepTasks.get(idOf(row)) ?? 0, partitions, sizes),
  }));
  for (const row of rows) {
    const problem = problemOf(row);
    if (problem !== null) return fail(`Line ${row.line}: ${problem}`);
  }
  const jobs = read.filter(({ seconds, flags }) => flags !== null && (seconds === null || seconds > 0));
  if (jobs.length === 0)
    return fail(`The listing has no job that ran and says how many CPUs it had. Use: ${SACCT_COMMAND}`);

  const shapes = [...groupBy(jobs, ({ row, flags }) => `${row.get('user')} ${flags}`).values()];
  const kept = shapes.sort((a, b) => b.length - a.length).slice(0, MOST_KINDS);
  const hasLimits = table.value.columns.some((name) => name.startsWith('timelimit'));
  const kinds = kept.map((same) => {
    const kind = kindOf(same);
    return hasLimits ? kind : withAssumedLimit(kind, cluster);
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
  const bySubmitLine = sumBy(jobs, ({ row }) => Number(isSizedBySubmitLine(row)));
  const notes = [
    `${counted(jobs.length, 'job')} in ${counted(shapes.length, 'shape')}.`,
    rows.length > jobs.length &&
      `Left out: ${counted(rows.length - jobs.length, 'job')} that never ran, or whose size is not listed.`,
    rare > 0 && `Left out: ${counted(rare, 'job')} outside the ${MOST_KINDS} commonest shapes.`,
    jobs.length > MOST_JOBS &&
      `Unless you ask for more, ${MOST_JOBS} jobs are drawn from the mix: too few to show a queue that takes long to build up.`,
    jobs.some(({ seconds }) => seconds === null) &&
      `With no Elapsed column, a job is taken to run for ${ASSUMED_MINUTES} minutes.`,
    times.length < 2 && 'With no submit times, the jobs all arrive at once.',
    !hasLimits &&
      'With no Timelimit column, a job is taken to ask for twice the mean run time of its shape, or its partition’s MaxTime. Real users ask for more, which backfill fits in less often.',
    !table.value.columns.includes('user') && 'With no User column, the jobs are all one user’s.',
    bySubmitLine > 0 &&
      `The size of ${counted(bySubmitLine, 'job')} comes from SubmitLine, which does not show a script’s #SBATCH lines.`,
    bySubmitLine < jobs.length &&
      !table.value.columns.some((name) => /(tres|gres)$/.test(name)) &&
      'With no ReqTRES column, GPUs are unknown.',
    lacking.length > 0 &&
      `Jobs of partitions that this cluster lacks go to its default one: ${lacking.slice(0, 8).map(quoted).join(', ')}.`,
    bySubmitLine < jobs.length &&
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
