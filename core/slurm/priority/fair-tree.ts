import { at } from '../../base/lists';
import type { Shareholder } from '../../model/priority';
import { compare, longDouble, over, type LongDouble } from './long-double';
import type { ShareAlgorithm, Standing } from './share-algorithm';
import { shareParent, type ShareTree } from './share-tree';
import type { Usage } from './usage';

interface Sibling {
  readonly holder: Shareholder;
  readonly level: LongDouble;
}

/** A user in the order of rank. */
interface Place {
  readonly user: Shareholder;
  readonly tiesWithLast: boolean;
}

const AT_ROOT: Standing = { normShares: 0, normUsage: null, effectvUsage: 1, fairShare: null, levelFs: null };

/** The highest Level FS first, and in a tie users before accounts. */
const byLevel = (a: Sibling, b: Sibling): number =>
  compare(b.level, a.level) || Number(a.holder.user === null) - Number(b.holder.user === null);

/**
 * Level FS is the part of the siblings' shares over the part of their usage. With `Fairshare=parent` a user leads its
 * account, and an account follows only those that have used nothing.
 */
function levelOf(holder: Shareholder, parent: Shareholder, tree: ShareTree, usage: Usage): LongDouble {
  if (holder.shares === 'parent') return longDouble(holder.user === null ? Number.MAX_VALUE : Infinity);
  const shares = longDouble(tree.partOf(holder) ?? 0);
  return shares.high === 0 ? shares : over(shares, usage.partOf(holder, parent));
}

/**
 * Depth first, siblings by Level FS. The manual merges the children of accounts that tie, but Slurm does not: it keeps
 * them in the database's order, and only the first user of one shares the rank of the last user before it.
 */
function* placesIn(account: Shareholder, isTied: boolean, tree: ShareTree, usage: Usage): Generator<Place> {
  const siblings = tree
    .childrenOf(account)
    .map((holder) => ({ holder, level: levelOf(holder, account, tree, usage) }))
    .sort(byLevel);
  for (const [index, { holder, level }] of siblings.entries()) {
    const tiesWithLast = index === 0 ? isTied : compare(level, at(siblings, index - 1).level) === 0;
    if (holder.user === null) yield* placesIn(holder, tiesWithLast, tree, usage);
    else yield { user: holder, tiesWithLast };
  }
}

/** A user's factor is its rank from the bottom, over the number of users. */
function factorsOf(tree: ShareTree, usage: Usage): Map<Shareholder, number> {
  const factors = new Map<Shareholder, number>();
  let ahead = 0;
  for (const { user, tiesWithLast } of placesIn(tree.root, false, tree, usage)) {
    if (!tiesWithLast) ahead = factors.size;
    factors.set(user, (tree.users - ahead) / tree.users);
  }
  return factors;
}

/** Fair Tree. Factors change only at a pass, and are worked out from the usage as it was then, once somebody asks. */
export class FairTree implements ShareAlgorithm {
  private factors: ReadonlyMap<Shareholder, number> | null = null;

  constructor(
    private readonly tree: ShareTree,
    private readonly usage: Usage,
  ) {}

  pass(tree: ShareTree, usage: Usage, now: number): FairTree {
    usage.pass(now);
    return new FairTree(tree, usage.settled());
  }

  factor(user: Shareholder): number {
    this.factors ??= factorsOf(this.tree, this.usage);
    return this.factors.get(user) ?? 0;
  }

  standing(holder: Shareholder): Standing {
    const { tree, usage } = this;
    const parent = shareParent(holder);
    if (!parent) return AT_ROOT;
    return {
      normShares: tree.partOf(holder.shares === 'parent' ? parent : holder) ?? 0,
      normUsage: usage.partOf(holder, tree.root).high,
      effectvUsage: usage.partOf(holder, parent).high,
      fairShare: holder.user === null ? null : this.factor(holder),
      levelFs: holder.shares === 'parent' ? null : levelOf(holder, parent, tree, usage).high,
    };
  }

  /** It never changes, so copies can share it. */
  copy(): this {
    return this;
  }
}
