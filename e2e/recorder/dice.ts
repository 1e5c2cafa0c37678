import { randomLcg } from 'd3';
import { at } from '../../core/base/lists';

/** Chance from a seed. */
export class Dice {
  private readonly next: () => number;

  constructor(seed: number) {
    this.next = randomLcg(Math.imul(seed, 0x9e3779b1) >>> 0);
    // Close seeds start alike.
    for (let turn = 0; turn < 4; turn++) this.next();
  }

  between(least: number, most: number): number {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  oneOf<Item>(...items: Item[]): Item {
    return at(items, this.between(0, items.length - 1));
  }

  chance(share: number): boolean {
    return this.next() < share;
  }

  /** One of the texts, or more often than `share` says, none. */
  maybe(share: number, ...texts: string[]): string {
    return this.chance(share) ? this.oneOf(...texts) : '';
  }
}
