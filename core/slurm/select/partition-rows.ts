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

type Sized = Pick<Row, 'cores'>;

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

/** The places of the rows that are fuller than all before them. */
function leaders(rows: readonly Sized[]): number[] {
  const places: number[] = [];
  for (const [place, { cores }] of rows.entries())
    if (place === 0 || cores > at(rows, at(places, places.length - 1)).cores) places.push(place);
  return places;
}

/**
 * Slurm's order of rows of one size is not their earlier one. As the first of the fullest comes to the front, each row
 * before it that led so far moves back to the place of the next that did.
 */
export function fullestFirst<Some extends Sized>(rows: readonly Some[]): readonly Some[] {
  if (rows.every(({ cores }, place) => place === 0 || cores <= at(rows, place - 1).cores)) return rows;
  const places = leaders(rows);
  const moved = rows.map((row, place) =>
    places.includes(place) ? at(rows, places.at(places.indexOf(place) - 1) ?? place) : row,
  );
  return [at(moved, 0), ...fullestFirst(moved.slice(1))];
}

function byFirstCore({ allocation: a }: RowJob, { allocation: b }: RowJob): number {
  const [left, right] = [at(a.nodes, 0), at(b.nodes, 0)];
  return (
    left.node.index - right.node.index ||
    (Bits.first(left.cores) ?? 0) - (Bits.first(right.cores) ?? 0) ||
    a.cpus - b.cpus
  );
}

/** A row while it is being filled. */
class OpenRow {
  readonly jobs: RowJob[] = [];
  cores = 0;
  private readonly used = new Map<NodeIndex, Bits.Bitmap<CoreIndex>>();

  constructor(readonly id: number) {}

  hasRoomFor({ allocation }: RowJob): boolean {
    return allocation.nodes.every(({ node, cores }) => !Bits.overlaps(this.usedOn(node.index), cores));
  }

  add(entry: RowJob): void {
    this.jobs.push(entry);
    this.cores += coresOf(entry);
    for (const { node, cores } of entry.allocation.nodes)
      this.used.set(node.index, Bits.union(this.usedOn(node.index), cores));
  }

  private usedOn(node: NodeIndex): Bits.Bitmap<CoreIndex> {
    return this.used.get(node) ?? Bits.EMPTY;
  }
}

/**
 * Once a job has left, the others are dealt out afresh from the lowest core up, each to the fullest row that has room.
 * If one then finds no row, all stay where they were.
 */
export function repacked(rows: readonly Row[]): readonly Row[] {
  let open: readonly OpenRow[] = rows.map(({ id }) => new OpenRow(id));
  for (const entry of rows.flatMap(({ jobs }) => jobs).sort(byFirstCore)) {
    const row = open.find((candidate) => candidate.hasRoomFor(entry));
    if (!row) return rows;
    row.add(entry);
    open = fullestFirst(open);
  }
  return open.map(({ id, jobs, cores }) => ({ id, jobs, cores }));
}
