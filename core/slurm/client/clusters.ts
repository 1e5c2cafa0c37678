/** What `-M` makes of a list of clusters, each of which is asked when it would start the job. */

/** One cluster's answer to "when would this job start?". */
export interface ClusterAnswer {
  readonly start: number;
  /** How many jobs it would preempt. */
  readonly preempts: number;
  /** The job is submitted from this cluster. */
  readonly isLocal: boolean;
}

/** Why one answer comes before another. `order` is that in which the clusters were asked. */
export type ClusterGround = 'start' | 'preempts' | 'local' | 'order';

/** Less is better, and each counts only where those before it are equal. */
const GROUNDS: readonly (readonly [ClusterGround, (answer: ClusterAnswer) => number])[] = [
  ['start', ({ start }) => start],
  ['preempts', ({ preempts }) => preempts],
  ['local', ({ isLocal }) => Number(!isLocal)],
];

const decisive = (a: ClusterAnswer, b: ClusterAnswer): (typeof GROUNDS)[number] | undefined =>
  GROUNDS.find(([, measure]) => measure(a) !== measure(b));

export const groundBetween = (a: ClusterAnswer, b: ClusterAnswer): ClusterGround => decisive(a, b)?.[0] ?? 'order';

/** The job goes to the first of these: the earliest start, then the fewest jobs preempted, then the local cluster. */
export function byPreference<Answer extends ClusterAnswer>(answers: readonly Answer[]): Answer[] {
  return answers.toSorted((a, b) => {
    const measure = decisive(a, b)?.[1];
    return measure ? measure(a) - measure(b) : 0;
  });
}

/** Slurm keeps the names of clusters in lower case. */
export const isSameCluster = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const namesAllClusters = (names: readonly string[]): boolean =>
  names.length === 1 && names.some((name) => isSameCluster(name, 'all'));
