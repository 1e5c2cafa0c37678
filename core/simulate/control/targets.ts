import { SELF, type JobFilter, type WorkId } from '../../model/command';
import type { JobRecord, StepRecord } from '../records';
import type { World } from '../world';

/** The jobs that an id names: one, or with `whole` all the tasks of an array or components of a heterogeneous job. */
export function jobsNamed(world: World, { job: id, task, component }: WorkId): JobRecord[] {
  const job = world.jobWithId(id);
  if (!job) return [];
  if (job.array?.job === id)
    return world.tasksOf(job.array).filter(({ array }) => task === null || array?.index === task);
  const components = job.components[0] === job.key ? job.components : [job.key];
  return components.filter((_, place) => component === null || place === component).map((key) => world.job(key));
}

export const stepsNamed = (world: World, id: WorkId): StepRecord[] =>
  jobsNamed(world, id)
    .flatMap((job) => world.stepsOf(job))
    .filter((step) => id.step === null || step.id === id.step);

export const partitionNames = ({ allocation, submission }: JobRecord): string[] =>
  allocation ? [allocation.partition.name] : (submission?.admitted.partitions.map(({ name }) => name) ?? []);

export function passes(job: JobRecord, filter: JobFilter): boolean {
  const { nodes, partitions, names, states, users, accounts, qos, reservations } = filter;
  const { sent, admitted: { owner } = {} } = job.submission ?? {};
  const allows = (wanted: readonly string[], own: readonly string[]): boolean =>
    wanted.length === 0 || own.some((item) => wanted.includes(item));
  return (
    allows(nodes, job.allocation?.nodes.map(({ node }) => node.name) ?? []) &&
    allows(partitions, partitionNames(job)) &&
    allows(names, [job.name]) &&
    allows(users, [sent?.user ?? SELF, owner?.user ?? SELF]) &&
    allows(accounts, [owner?.account ?? '']) &&
    allows(qos, [owner?.qos?.name ?? sent?.qos ?? '']) &&
    allows(reservations, [job.reservation ?? sent?.reservation ?? '']) &&
    allows(states, [job.state.toUpperCase(), 'ALL'])
  );
}
