/** A cache of bounded size: when it fills, what has not been used since it last filled is forgotten. */
export class Recent<Key, Value> {
  private young = new Map<Key, Value>();
  private old = new Map<Key, Value>();

  constructor(private readonly capacity: number) {}

  get(key: Key): Value | undefined {
    const known = this.young.get(key);
    if (known !== undefined) return known;
    const older = this.old.get(key);
    if (older !== undefined) this.set(key, older);
    return older;
  }

  set(key: Key, value: Value): void {
    if (this.young.size >= this.capacity) [this.old, this.young] = [this.young, new Map<Key, Value>()];
    this.young.set(key, value);
  }
}
