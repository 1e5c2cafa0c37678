import { at } from './lists';

interface Entry<Item> {
  readonly time: number;
  readonly order: number;
  readonly item: Item;
}

const AFTER_ALL = 2 ** 40;

const before = <Item>(a: Entry<Item>, b: Entry<Item>): boolean =>
  a.time < b.time || (a.time === b.time && a.order < b.order);

/** A heap of things due at some time. Those due together come out in the order in which they went in. */
export class TimeQueue<Item> {
  constructor(
    private readonly heap: Entry<Item>[] = [],
    private added = 0,
  ) {}

  clone(): TimeQueue<Item> {
    return new TimeQueue([...this.heap], this.added);
  }

  get nextTime(): number {
    return this.heap[0]?.time ?? Infinity;
  }

  /** One that `yields` comes after all that do not, even those that go in later. */
  add(time: number, item: Item, yields = false): void {
    const { heap } = this;
    const entry = { time, item, order: this.added++ + (yields ? AFTER_ALL : 0) };
    let place = heap.length;
    for (let parent = (place - 1) >> 1; place > 0 && before(entry, at(heap, parent)); parent = (place - 1) >> 1) {
      heap[place] = at(heap, parent);
      place = parent;
    }
    heap[place] = entry;
  }

  take(): Item | undefined {
    const { heap } = this;
    const [first, last] = [heap[0], heap.pop()];
    if (!last || heap.length === 0) return first?.item;
    let place = 0;
    for (let child = 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && before(at(heap, child + 1), at(heap, child))) child++;
      if (!before(at(heap, child), last)) break;
      heap[place] = at(heap, child);
      place = child;
    }
    heap[place] = last;
    return first?.item;
  }
}
