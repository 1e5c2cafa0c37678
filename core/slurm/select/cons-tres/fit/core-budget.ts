import * as Bits from '../../../../base/bitmap';
import type { CoreIndex } from '../../../../base/indexes';
import { at, sum, sumBy } from '../../../../base/lists';
import type { Offer } from '../offer/offer';

/** A node's offered cores while they are cut down. A socket's limit can fall without saying which of its cores go. */
export class CoreBudget {
  readonly cores: CoreIndex[][];
  readonly limits: number[];

  constructor(
    offer: Pick<Offer, 'cores'>,
    public cpus: number,
    readonly threads: number,
    limits?: readonly number[],
  ) {
    this.cores = offer.cores.map((cores) => [...cores]);
    this.limits = limits ? [...limits] : this.cores.map(({ length }) => length);
  }

  get total(): number {
    return sum(this.limits);
  }

  limitOf(socket: number): number {
    return at(this.limits, socket);
  }

  /** Gives up the highest cores of a socket. */
  dropCores(socket: number, count: number): void {
    const cores = at(this.cores, socket);
    const dropped = Math.min(count, cores.length);
    cores.length -= dropped;
    this.lowerLimit(socket, dropped);
  }

  lowerLimit(socket: number, by: number): void {
    if (by <= 0) return;
    this.limits[socket] = Math.max(0, this.limitOf(socket) - by);
    if (this.limits[socket] === 0) this.cores[socket] = [];
    this.cpus = Math.min(this.cpus, this.total * this.threads);
  }

  countIn(among: Bits.Bitmap<CoreIndex>): number {
    return sumBy(this.cores, (cores) => cores.filter((core) => Bits.has(among, core)).length);
  }

  /** A job keeps only the restricted cores of the GPUs that it gets. These go lowest first, from the sockets given. */
  shedLowest(restricted: Bits.Bitmap<CoreIndex>, keep: number, sockets: readonly number[]): void {
    let excess = this.countIn(restricted) - keep;
    for (const socket of sockets) {
      const kept = at(this.cores, socket).filter((core) => !Bits.has(restricted, core) || excess-- <= 0);
      this.limits[socket] = this.limitOf(socket) - (at(this.cores, socket).length - kept.length);
      this.cores[socket] = kept;
    }
    this.cpus = Math.max(this.cpus, this.total * this.threads);
  }

  /** As `shedLowest`, but from the top of the node. */
  shedHighest(restricted: Bits.Bitmap<CoreIndex>, keep: number): void {
    const shed = new Set(
      this.cores
        .flat()
        .filter((core) => Bits.has(restricted, core))
        .slice(keep),
    );
    this.cores.forEach((cores, socket) => {
      const kept = (this.cores[socket] = cores.filter((core) => !shed.has(core)));
      this.lowerLimit(socket, this.limitOf(socket) - kept.length);
    });
  }
}
