import * as Bits from '../../base/bitmap';
import type { NodeIndex } from '../../base/indexes';
import { at, sumBy, upTo } from '../../base/lists';
import { emptySet, setMember, type PackedSet } from '../../base/packed-set';
import { coreCount, cpusPerCore } from '../../model/cluster';
import type { NodeLoad } from './node-load';
import { usedCount } from './offer/free-gres';

/** Nodes with more free GPUs than this are not told apart. */
const MOST_GPUS = 8;

interface Room {
  readonly load: NodeLoad;
  readonly cpus: number;
  readonly gpus: number;
}

function roomOn(load: NodeLoad): Room {
  const { type, rows } = load;
  const used = Bits.count(Bits.unionAll(rows.map(({ cores }) => cores)));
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
    /** With at least no free GPU, one, two and so on. */
    private readonly byGpus: readonly PackedSet[],
    readonly cpus: Uint32Array,
  ) {}

  static forNodes(count: number): Vacancies {
    const byGpus = upTo(MOST_GPUS + 1).map((least) => emptySet(count).fill(least === 0 ? -1 : 0));
    return new Vacancies(emptySet(count), emptySet(count), emptySet(count), byGpus, new Uint32Array(count));
  }

  clone(): Vacancies {
    const byGpus = this.byGpus.map((set) => set.slice());
    return new Vacancies(this.idle.slice(), this.open.slice(), this.withCpus.slice(), byGpus, this.cpus.slice());
  }

  withGpus(least: number): PackedSet {
    return at(this.byGpus, Math.min(least, MOST_GPUS));
  }

  note(node: NodeIndex, load: NodeLoad): void {
    if (this.last?.load !== load) this.last = roomOn(load);
    const { cpus, gpus } = this.last;
    setMember(this.idle, node, load.idle);
    setMember(this.open, node, !load.closed);
    setMember(this.withCpus, node, cpus > 0);
    for (let least = 1; least <= MOST_GPUS; least++) setMember(at(this.byGpus, least), node, gpus >= least);
    this.cpus[node] = cpus;
  }
}
