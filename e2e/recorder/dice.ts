import { randomLcg } from 'd3';
import { at } from '../../core/base/lists';

/** Each row gives how often it is used, and the texts of which one is then taken. */
export type Choices = readonly (readonly [share: number, ...texts: string[]])[];

export const joined = (separator: string, ...parts: string[]): string => parts.filter(Boolean).join(separator);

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

  roll(choices: Choices): string[] {
    return choices.map((row) => this.maybe(...row)).filter(Boolean);
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const ranked = items.map((item) => ({ item, rank: this.next() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }
}
