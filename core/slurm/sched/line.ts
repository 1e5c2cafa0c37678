import { bisector } from 'd3-array';

export interface Arrival {
  /** Rises with each that joins. */
  readonly arrival: number;
}

const byArrival = bisector(({ arrival }: Arrival) => arrival);

/** Items in order of arrival, which can leave from anywhere. A Set would do, but finding its first slows as the front leaves. */
export class Line<Item extends Arrival> {
  private items: Item[];
  private readonly present: Set<Item>;
  private front = 0;
  /** How many that had left were stepped over since the list was last tidied. */
  private wasted = 0;

  constructor(items: Iterable<Item> = []) {
    this.present = new Set(items);
    this.items = [...this.present];
  }

  clone(): Line<Item> {
    return new Line(this.present);
  }

  add(item: Item): void {
    this.items.push(item);
    this.present.add(item);
  }

  delete(item: Item): void {
    this.present.delete(item);
  }

  /** The first that arrived at or after `arrival`. */
  firstFrom(arrival: number): Item | undefined {
    if (this.wasted > this.items.length) [this.items, this.front, this.wasted] = [[...this.present], 0, 0];
    const isFront = (this.items[this.front]?.arrival ?? Infinity) >= arrival;
    const start = isFront ? this.front : byArrival.left(this.items, arrival, this.front);
    let place = start;
    while (place < this.items.length && !this.present.has(this.items[place] as Item)) place++;
    if (start === this.front) this.front = place;
    this.wasted += place - start;
    return this.items[place];
  }
}
