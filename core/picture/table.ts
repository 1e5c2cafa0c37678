/** Gives each of a fixed set of keys a place in a list. */
export type Numbering<Key> = (key: Key) => number;

export const BY_NUMBER: Numbering<number> = (key) => key;

/** A read-only map kept as a list, so that a changed copy of ten thousand entries costs microseconds. */
export class Table<Key, Value> {
  constructor(
    private readonly placeOf: Numbering<Key>,
    readonly list: readonly (Value | undefined)[],
  ) {}

  get size(): number {
    return this.values().length;
  }

  /** Other values for the same keys. */
  with(list: readonly (Value | undefined)[]): Table<Key, Value> {
    return new Table(this.placeOf, list);
  }

  get(key: Key): Value | undefined {
    const place = this.placeOf(key);
    return place < 0 ? undefined : this.list[place];
  }

  has(key: Key): boolean {
    return this.get(key) !== undefined;
  }

  values(): Value[] {
    return this.list.filter((value) => value !== undefined);
  }

  findLast(test: (value: Value) => boolean): Value | undefined {
    return this.list.findLast((value) => value !== undefined && test(value));
  }
}
