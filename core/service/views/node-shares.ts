import * as Bits from '../../base/bitmap';
import { maxBy, sumBy } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { Cluster } from '../../model/cluster';
import type { JobRecord, WorkKey } from '../../simulate/records';
import { Moment } from '../../simulate/playback';
import type { World } from '../../simulate/world';

/** A part of a node's row, from 0 to 1. It goes beyond 1 where jobs together have more than the whole of it. */
export interface Strip {
  readonly node: number;
  readonly from: number;
  readonly to: number;
}

/** A stretch of time for which a job has kept one allocation, running or suspended. */
export interface Stint {
  /** As it was when the stint began. */
  readonly job: JobRecord;
  readonly start: number;
  readonly strips: readonly Strip[];
}

export interface PastStint extends Stint {
  readonly end: number;
  /** The job as that left it. */
  readonly after: JobRecord;
}

/** Shares are multiples of a power of two, so that they add up exactly. */
const GRAIN = 2 ** -16;

const MOST_PAST = 2000;

/** The most that a job has of any one thing on a node: its cores, its memory or a GRES. */
function shareOf({ settings }: Cluster, { node: { type }, cores, cpus, memory, gres }: NodeAllocation): number {
  const forJobs = type.sockets * type.coresPerSocket - Bits.count(type.reservedCores);
  const ofGres = maxBy(type.gres, ({ name, count, noConsume }) =>
    noConsume || count === 0 ? 0 : sumBy(gres, (grant) => (grant.name === name ? grant.count : 0)) / count,
  );
  const ofMemory = settings.select.tracksMemory ? memory / Math.max(1, type.memory - type.reservedMemory) : 0;
  const ofCpus = settings.select.unit === 'cpu' ? cpus / type.cpus : Bits.count(cores) / forJobs;
  return Math.max(1, Math.floor(Math.min(1, Math.max(ofCpus, ofMemory, ofGres)) / GRAIN)) * GRAIN;
}

/** The first gap of the row that has room for the whole share, or else as many gaps as it takes. */
function stripsBeside(taken: readonly Strip[], node: number, share: number): Strip[] {
  const gaps = [0, ...taken.map(({ to }) => to)].map((from, place) => ({ from, to: taken[place]?.from ?? Infinity }));
  const roomy = gaps.find(({ from, to }) => from + share <= Math.min(1, to));
  const strips: Strip[] = [];
  let left = share;
  for (const { from, to } of roomy ? [roomy] : gaps) {
    const size = Math.min(left, to - from);
    if (size > 0) strips.push({ node, from, to: from + size });
    left -= size;
  }
  return strips;
}

const heldBy = ({ state, allocation }: JobRecord): Allocation | null =>
  state === 'running' || state === 'suspended' ? allocation : null;

/** Who has which part of each node's row. A job keeps its part while it runs, so that nothing in the picture jumps. */
export class NodeShares {
  readonly present: Map<WorkKey, Stint>;
  private readonly ended: PastStint[];
  /** By node, in order. */
  private readonly taken: (readonly Strip[] | undefined)[];
  private eventsSeen = 0;

  constructor(
    private readonly cluster: Cluster,
    original?: NodeShares,
  ) {
    this.present = new Map(original?.present);
    this.ended = original?.ended.slice(-MOST_PAST - 1) ?? [];
    this.taken = original?.taken.slice() ?? [];
  }

  /** The last to have ended, and the time before which there were others. */
  get past(): { readonly stints: readonly PastStint[]; readonly since: number } {
    return { stints: this.ended.slice(-MOST_PAST), since: this.ended.at(-MOST_PAST - 1)?.end ?? 0 };
  }

  /** Takes in the events that the world has had since the last call. */
  follow(world: World): void {
    for (const { time, changed } of world.events.slice(this.eventsSeen)) {
      const moment = new Moment(world, ++this.eventsSeen);
      this.note(
        changed.flatMap((key) => moment.job(key) ?? []),
        time,
      );
    }
  }

  /** A copy with all that has been tried on a clone of the world. */
  after({ history, records, now }: World): NodeShares {
    const copy = new NodeShares(this.cluster, this);
    const changed = [...history.keys()].flatMap((key) => records.get(key) ?? []);
    copy.note(
      changed.filter((record) => record.kind === 'job'),
      now,
    );
    return copy;
  }

  /** What ends makes room for what starts in the same event. */
  private note(jobs: readonly JobRecord[], time: number): void {
    for (const job of jobs) {
      const stint = this.present.get(job.key);
      const keepsNodes = stint?.job.allocation?.nodes === heldBy(job)?.nodes;
      if (!stint || (keepsNodes && stint.job.state === job.state)) continue;
      if (time > stint.start) this.ended.push({ ...stint, end: time, after: job });
      if (keepsNodes) this.present.set(job.key, { job, start: time, strips: stint.strips });
      else this.release(stint);
    }
    for (const job of jobs) {
      const allocation = heldBy(job);
      if (allocation && !this.present.has(job.key))
        this.present.set(job.key, { job, start: time, strips: this.take(allocation) });
    }
  }

  private release({ job, strips }: Stint): void {
    this.present.delete(job.key);
    for (const strip of strips) this.taken[strip.node] = this.taken[strip.node]?.filter((other) => other !== strip);
  }

  private take({ nodes, wholeNodes }: Allocation): Strip[] {
    return nodes.flatMap((part) => {
      const { index } = part.node;
      const others = this.taken[index] ?? [];
      const strips = stripsBeside(others, index, wholeNodes ? 1 : shareOf(this.cluster, part));
      this.taken[index] = [...others, ...strips].sort((a, b) => a.from - b.from);
      return strips;
    });
  }
}
