import * as Bits from '../../base/bitmap';
import type { CoreIndex, NodeIndex } from '../../base/indexes';
import { at, sumBy, upTo } from '../../base/lists';
import type { Allocation } from '../../model/allocation';

/** An oversubscribed partition stacks its jobs in rows, within each of which no core is shared. */
export interface Row {
  /** Stays with the row when the rows change places. */
  readonly id: number;
  readonly jobs: readonly RowJob[];
  readonly cores: number;
}

export interface RowJob {
  readonly job: number;
  readonly allocation: Allocation;
}

const coresOf = ({ allocation }: RowJob): number => sumBy(allocation.nodes, ({ cores }) => Bits.count(cores));

export const emptyRows = (count: number): Row[] => upTo(count).map((id) => ({ id, jobs: [], cores: 0 }));

export const withJob = (row: Row, entry: RowJob): Row => ({
  id: row.id,
  jobs: [...row.jobs, entry],
  cores: row.cores + coresOf(entry),
});

export function withoutJob(row: Row, job: number): Row {
  const entry = row.jobs.find((other) => other.job === job);
  return entry
    ? { id: row.id, jobs: row.jobs.filter((other) => other !== entry), cores: row.cores - coresOf(entry) }
    : row;
}

/** Slurm sorts by exchanges, which can reorder rows of one size. */
export function fullestFirst<Some extends { readonly cores: number }>(rows: readonly Some[]): Some[] {
  const sorted = [...rows];
  for (const place of sorted.keys()) {
    for (let other = place + 1; other < sorted.length; other++) {
      const [here, there] = [at(sorted, place), at(sorted, other)];
      if (there.cores > here.cores) [sorted[place], sorted[other]] = [there, here];
    }
  }
  return sorted;
}

function byFirstCore({ allocation: a }: RowJob, { allocation: b }: RowJob): number {
  const [left, right] = [at(a.nodes, 0), at(b.nodes, 0)];
  return (
    left.node.index - right.node.index ||
    (Bits.first(left.cores) ?? 0) - (Bits.first(right.cores) ?? 0) ||
    a.cpus - b.cpus
  );
}

/** Once a job has left, the others are dealt out afresh. If one then finds no row, all stay where they were. */
export function repacked(rows: readonly Row[]): readonly Row[] {
  let fresh = rows.map(({ id }) => ({
    id,
    jobs: [] as RowJob[],
    cores: 0,
    used: new Map<NodeIndex, Bits.Bitmap<CoreIndex>>(),
  }));
  for (const entry of rows.flatMap(({ jobs }) => jobs).sort(byFirstCore)) {
    const { nodes } = entry.allocation;
    const row = fresh.find(({ used }) =>
      nodes.every(({ node, cores }) => !Bits.overlaps(used.get(node.index) ?? Bits.EMPTY, cores)),
    );
    if (!row) return rows;
    row.jobs.push(entry);
    row.cores += coresOf(entry);
    for (const { node, cores } of nodes)
      row.used.set(node.index, Bits.union(row.used.get(node.index) ?? Bits.EMPTY, cores));
    fresh = fullestFirst(fresh);
  }
  return fresh.map(({ id, jobs, cores }) => ({ id, jobs, cores }));
}
