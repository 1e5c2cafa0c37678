import * as Bits from '../../base/bitmap';
import { nodeIndex, type NodeIndex } from '../../base/indexes';
import { at, sumBy, upTo } from '../../base/lists';
import { addSpan, emptySet, isMember, setMember, type PackedSet } from '../../base/packed-set';
import { coreCount, cpusPerCore } from '../../model/cluster';
import { coresOf, type NodeLoad } from './node-load';
import { usedCount } from './cons-tres/offer/free-gres';

/** Nodes with more free GPUs than this are not told apart. */
const MOST_GPUS = 8;

interface Room {
  readonly load: NodeLoad;
  readonly cpus: number;
  readonly gpus: number;
}

function roomOn(load: NodeLoad): Room {
  const { type, rows } = load;
  const used = Bits.count(coresOf(rows));
  const gpus = sumBy(type.gres, ({ name, count }) => (name === 'gpu' ? count - usedCount(load, name) : 0));
  return { load, cpus: (coreCount(type) - used) * cpusPerCore(type), gpus };
}

/** Upper bounds on what each node has left, packed so that a search can pass over full nodes quickly. */
export class Vacancies {
  /** Nodes mostly change several at a time, and alike. */
  private last: Room | null = null;
  private constructor(
    readonly idle: PackedSet,
    /** Not kept to itself by a job on whole nodes. */
    readonly open: PackedSet,
    readonly withCpus: PackedSet,
    /** Under the same load as the node before. */
    readonly asBefore: PackedSet,
    /** With at least no free GPU, one, two and so on. */
    private readonly byGpus: readonly PackedSet[],
    readonly cpus: Uint32Array,
  ) {}

  static of(loads: readonly NodeLoad[]): Vacancies {
    const none = (): PackedSet => emptySet(loads.length);
    const byGpus = upTo(MOST_GPUS + 1).map((least) => none().fill(least === 0 ? -1 : 0));
    const vacancies = new Vacancies(none(), none(), none(), none(), byGpus, new Uint32Array(loads.length));
    for (let first = 0, end = 1; first < loads.length; first = end++) {
      while (end < loads.length && loads[end] === loads[first]) end++;
      vacancies.note(nodeIndex(first), loads);
      vacancies.repeat(first, end);
    }
    return vacancies;
  }

  /** The nodes after `first` and before `end` stand as it does. */
  private repeat(first: number, end: number): void {
    if (end === first + 1) return;
    for (const set of [this.idle, this.open, this.withCpus, ...this.byGpus])
      if (isMember(set, first)) addSpan(set, first, end);
    addSpan(this.asBefore, first + 1, end);
    this.cpus.fill(at(this.cpus, first), first, end);
  }

  clone(): Vacancies {
    const { idle, open, withCpus, asBefore, cpus } = this;
    const byGpus = this.byGpus.map((set) => set.slice());
    return new Vacancies(idle.slice(), open.slice(), withCpus.slice(), asBefore.slice(), byGpus, cpus.slice());
  }

  withGpus(least: number): PackedSet {
    return at(this.byGpus, Math.min(least, MOST_GPUS));
  }

  /** Takes in that one node's load has changed. */
  note(node: NodeIndex, loads: readonly NodeLoad[]): void {
    const load = at(loads, node);
    if (this.last?.load !== load) this.last = roomOn(load);
    const { cpus, gpus } = this.last;
    setMember(this.idle, node, load.idle);
    setMember(this.open, node, !load.closed);
    setMember(this.withCpus, node, cpus > 0);
    setMember(this.asBefore, node, node > 0 && loads[node - 1] === load);
    if (node + 1 < loads.length) setMember(this.asBefore, node + 1, loads[node + 1] === load);
    for (let least = 1; least <= MOST_GPUS; least++) {
      const stocked = at(this.byGpus, least);
      if (gpus < least && !isMember(stocked, node)) break;
      setMember(stocked, node, gpus >= least);
    }
    this.cpus[node] = cpus;
  }
}
