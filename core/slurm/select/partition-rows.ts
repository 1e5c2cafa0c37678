import * as Bits from '../../base/bitmap';
import type { CoreIndex, NodeIndex } from '../../base/indexes';
import { at, sumBy, upTo } from '../../base/lists';
import type { Allocation } from '../../model/allocation';
import type { Partition } from '../../model/cluster';
import type { Settings } from '../../model/settings';

/** An oversubscribed partition stacks its jobs in rows, within each of which no core is shared. */
export interface Row {
  /** Stays with the row when the rows change places. */
  readonly id: number;
  readonly jobs: readonly RowJob[];
  readonly cores: number;
  /** The cores that count as taken, where those are not its jobs' own. See `openedOver`. */
  readonly marks?: Marks;
}

type Marks = ReadonlyMap<NodeIndex, Bits.Bitmap<CoreIndex>>;

type Sized = Pick<Row, 'cores'>;

export interface RowJob {
  readonly job: number;
  readonly allocation: Allocation;
}

const coresIn = ({ nodes }: Allocation): number => sumBy(nodes, ({ cores }) => Bits.count(cores));

const coresOf = ({ allocation }: RowJob): number => coresIn(allocation);

/** Under `preempt/qos` there is one more, for jobs that suspend others. It is kept only where a job can get into it. */
export function rowCount({ oversubscribe: { mode, jobs } }: Partition, { scheduling: { preempt } }: Settings): number {
  const hasExtra = preempt.plugin === 'qos' && mode !== 'exclusive' && (preempt.gang || mode !== 'no');
  return jobs + Number(hasExtra);
}

function marksOf(allocations: readonly Allocation[], before?: Marks): Map<NodeIndex, Bits.Bitmap<CoreIndex>> {
  const marks = new Map(before);
  for (const { node, cores } of allocations.flatMap(({ nodes }) => nodes))
    marks.set(node.index, Bits.union(marks.get(node.index) ?? Bits.EMPTY, cores));
  return marks;
}

/**
 * To keep a job to the cores of those that it may suspend, Slurm marks every other taken core in the partition's last
 * row. It does so in the real row, even for a job that then fails, and takes the victims' cores off an unsigned count.
 * So the row may go on to be the fullest. It all stays until the rows are repacked or the row gets its first job.
 */
export function openedOver(rows: readonly Row[], victims: readonly Allocation[]): Row {
  const last = at(rows, rows.length - 1);
  const marks = marksOf(rows.flatMap((row) => (row.marks ? [] : row.jobs.map(({ allocation }) => allocation))));
  for (const [node, cores] of rows.flatMap((row) => [...(row.marks ?? [])]))
    marks.set(node, Bits.union(marks.get(node) ?? Bits.EMPTY, cores));
  for (const [node, cores] of marksOf(victims)) marks.set(node, Bits.without(marks.get(node) ?? Bits.EMPTY, cores));
  return { ...last, marks, cores: (last.cores - sumBy(victims, coresIn)) >>> 0 };
}

export const emptyRows = (count: number): Row[] => upTo(count).map((id) => ({ id, jobs: [], cores: 0 }));

export function withJob({ id, jobs, cores, marks }: Row, entry: RowJob): Row {
  if (jobs.length === 0) return { id, jobs: [entry], cores: coresOf(entry) };
  const grown = { id, jobs: [...jobs, entry], cores: (cores + coresOf(entry)) >>> 0 };
  return marks ? { ...grown, marks: marksOf([entry.allocation], marks) } : grown;
}

export function withoutJob(row: Row, job: number): Row {
  const entry = row.jobs.find((other) => other.job === job);
  if (!entry && !row.marks) return row;
  const jobs = row.jobs.filter((other) => other !== entry);
  return { id: row.id, jobs, cores: entry && !row.marks ? row.cores - coresOf(entry) : sumBy(jobs, coresOf) };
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
