import { groupBy, maxBy, sum, unique } from '../../base/lists';
import type { JobKind } from '../../plan/plan';
import { kindLine } from '../workload/kinds';
import { kindPlaceOf } from '../workload/workload';
import type { JobCourse } from './job-runs';

/** The waits of some of a run's jobs, in seconds. */
export interface Waits {
  readonly mean: number;
  readonly longest: number;
}

export interface WaitRow {
  readonly name: string;
  readonly jobs: number;
  /** For each variant; null where none of these jobs starts. */
  readonly waits: readonly (Waits | null)[];
}

export interface WaitTable {
  readonly by: 'user' | 'kind';
  /** Those with the most jobs come first. */
  readonly rows: readonly WaitRow[];
}

export const meanOf = (values: readonly number[]): number | null =>
  values.length > 0 ? sum(values) / values.length : null;

const waitsOf = (courses: readonly JobCourse[]): number[] => courses.flatMap(({ wait }) => wait ?? []);

function summaryOf(courses: readonly JobCourse[] = []): Waits | null {
  const waits = waitsOf(courses);
  const mean = meanOf(waits);
  return mean === null ? null : { mean, longest: maxBy(waits, (wait) => wait) };
}

/** Jobs that name no user are all those of whoever types. Null for a job that its command refused. */
const userOf = ({ job }: JobCourse): string | null => job.submission && (job.submission.sent.user ?? 'No user named');

type Variants = readonly (readonly JobCourse[])[];

function rowsBy(variants: Variants, nameOf: (course: JobCourse) => string | null): WaitRow[] {
  const grouped = variants.map((courses) => groupBy(courses, nameOf));
  return unique(grouped.flatMap((groups) => [...groups.keys()]))
    .filter((name) => name !== null)
    .map((name) => ({
      name,
      jobs: maxBy(grouped, (groups) => groups.get(name)?.length ?? 0),
      waits: grouped.map((groups) => summaryOf(groups.get(name))),
    }))
    .sort((a, b) => b.jobs - a.jobs);
}

export function waitTables(variants: Variants, kinds: readonly JobKind[]): WaitTable[] {
  const names = kinds.map((kind, place) => `${place + 1}: ${kindLine(kind)}`);
  const tables: WaitTable[] = [
    { by: 'user', rows: rowsBy(variants, userOf) },
    { by: 'kind', rows: rowsBy(variants, ({ job }) => names[kindPlaceOf(job.origin.command) ?? -1] ?? null) },
  ];
  return tables.filter(({ rows }) => rows.length > 1 && rows.some(({ waits }) => waits.some((own) => own?.longest)));
}

/** Each user's own mean counts once, so that one who floods the queue does not hide the others. Null for one user. */
export function meanOverUsers(courses: readonly JobCourse[]): number | null {
  const means = [...groupBy(courses, userOf).values()].flatMap((own) => meanOf(waitsOf(own)) ?? []);
  return means.length > 1 ? meanOf(means) : null;
}

/** Of the jobs whose kind is not marked as preemptible; null where no kind is. */
export function meanOfUnmarked(courses: readonly JobCourse[], kinds: readonly JobKind[]): number | null {
  if (!kinds.some(({ preemptible }) => preemptible)) return null;
  return meanOf(waitsOf(courses.filter(({ job }) => !kinds[kindPlaceOf(job.origin.command) ?? -1]?.preemptible)));
}
