import type { NodeIndex } from '../../base/indexes';
import type { PackedSet } from '../../base/packed-set';
import type { Tres } from '../../model/tres';

function addTo<Key>(counts: Map<Key, number>, key: Key, amount: number): void {
  const total = (counts.get(key) ?? 0) + amount;
  if (total > 0) counts.set(key, total);
  else counts.delete(key);
}

function addAll(counts: Map<string, number>, tres: Tres, times: number): void {
  for (const [name, count] of tres) addTo(counts, name, count * times);
}

/** What the jobs under one limit's holder, or one user's or account's jobs in a QOS, hold and have spent. */
export class Tally {
  /** Jobs that wait or run. */
  submitted: number;
  running: number;
  /** The time for which jobs have run, less its decay. */
  secondsSpent: number;
  private readonly held: Map<string, number>;
  /** A node counts once, however many of the jobs are on it. */
  private readonly jobsOnNode: Map<NodeIndex, number>;
  /** The same nodes, 32 to a word. */
  private readonly nodeWords: number[];
  private readonly tresSecondsLeft: Map<string, number>;
  /** What jobs that have ended were promised, and never gave back. */
  private readonly tresSecondsStranded: Map<string, number>;
  private readonly tresSecondsSpent: Map<string, number>;

  constructor(original?: Tally) {
    this.submitted = original?.submitted ?? 0;
    this.running = original?.running ?? 0;
    this.secondsSpent = original?.secondsSpent ?? 0;
    this.held = new Map(original?.held);
    this.jobsOnNode = new Map(original?.jobsOnNode);
    this.nodeWords = original?.nodeWords.slice() ?? [];
    this.tresSecondsLeft = new Map(original?.tresSecondsLeft);
    this.tresSecondsStranded = new Map(original?.tresSecondsStranded);
    this.tresSecondsSpent = new Map(original?.tresSecondsSpent);
  }

  holds(tres: string): number {
    return tres === 'node' && this.jobsOnNode.size > 0 ? this.jobsOnNode.size : (this.held.get(tres) ?? 0);
  }

  /** How many of `nodes` it has already. */
  shares(nodes: readonly NodeIndex[]): number {
    return nodes.filter((node) => this.jobsOnNode.has(node)).length;
  }

  addNodesTo(set: PackedSet): void {
    this.nodeWords.forEach((word, place) => {
      set[place] = (set[place] ?? 0) | word;
    });
  }

  minutesLeft(tres: string): number {
    return Math.floor(((this.tresSecondsLeft.get(tres) ?? 0) + (this.tresSecondsStranded.get(tres) ?? 0)) / 60);
  }

  minutesSpent(tres: string | null): number {
    return Math.floor((tres === null ? this.secondsSpent : (this.tresSecondsSpent.get(tres) ?? 0)) / 60);
  }

  /** A job starts, or with a sign of -1 stops. */
  hold(tres: Tres, nodes: readonly NodeIndex[], sign: 1 | -1): void {
    this.running += sign;
    addAll(this.held, tres, sign);
    for (const node of nodes) {
      addTo(this.jobsOnNode, node, sign);
      const [word, bit] = [this.nodeWords[node >> 5] ?? 0, 1 << node];
      this.nodeWords[node >> 5] = this.jobsOnNode.has(node) ? word | bit : word & ~bit;
    }
    // A job with no time limit is promised more than a double can count exactly.
    if (this.running === 0) this.tresSecondsLeft.clear();
  }

  promise(tres: Tres, seconds: number): void {
    addAll(this.tresSecondsLeft, tres, seconds);
  }

  strand(tres: Tres, seconds: number): void {
    addAll(this.tresSecondsStranded, tres, seconds);
  }

  spend(tres: Tres, seconds: number): void {
    this.secondsSpent += seconds;
    addAll(this.tresSecondsSpent, tres, seconds);
  }

  decay(factor: number): void {
    this.secondsSpent *= factor;
    for (const [name, seconds] of this.tresSecondsSpent) this.tresSecondsSpent.set(name, seconds * factor);
  }
}
