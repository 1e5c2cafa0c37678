import type { NodeIndex } from '../../../base/indexes';
import { at } from '../../../base/lists';
import { emptySet, setMember, type PackedSet } from '../../../base/packed-set';
import type { RunningJobs } from '../../controller/running-jobs';
import type { NodeSet } from '../../select/node-set';

/** When nodes may be of use to jobs of one shape. No test can place such a job on a node before then. */
export interface Readiness {
  /** Once so many of the running jobs have ended. */
  after(gone: number): PackedSet;
}

const [UNKNOWN, NOBODY] = [-1, -2];

/** A node is of use from when it first has something to offer. */
export class OfferReadiness implements Readiness {
  private readonly now: PackedSet;
  /** For each node that is of no use now, the job with whose end it becomes so. */
  private readonly freedBy: Float64Array;
  /** How much of the running jobs' log it has taken in. */
  private logged = -1;
  /** What `after` has given since. */
  private readonly later = new Map<number, PackedSet>();

  constructor(
    nodes: number,
    private readonly running: RunningJobs,
    private readonly offersNow: (node: NodeIndex) => boolean,
    private readonly lastInTheWay: (node: NodeIndex) => number | null,
  ) {
    this.now = emptySet(nodes);
    this.freedBy = new Float64Array(nodes);
  }

  /** Looks again at the nodes that have changed, or at `all` if that is too long ago. */
  catchUp(all: NodeSet): void {
    const { running } = this;
    if (this.logged === running.logLength) return;
    for (const node of running.changedSince(this.logged) ?? all.members) {
      const isReady = this.offersNow(node);
      setMember(this.now, node, isReady);
      this.freedBy[node] = isReady ? NOBODY : UNKNOWN;
    }
    this.logged = running.logLength;
    if (this.later.size > 0) this.later.clear();
  }

  after(gone: number): PackedSet {
    const { later, freedBy } = this;
    const known = gone === 0 ? this.now : later.get(gone);
    if (known) return known;
    let from = 0;
    for (const earlier of later.keys()) if (earlier < gone && earlier > from) from = earlier;
    const ready = (later.get(from) ?? this.now).slice();
    const jobs = this.running.inOrder;
    for (let place = from; place < gone; place++) {
      const { id, nodes } = at(jobs, place);
      for (const node of nodes) {
        if (freedBy[node] === UNKNOWN) freedBy[node] = this.lastInTheWay(node) ?? NOBODY;
        if (freedBy[node] === id) setMember(ready, node, true);
      }
    }
    later.set(gone, ready);
    return ready;
  }
}
