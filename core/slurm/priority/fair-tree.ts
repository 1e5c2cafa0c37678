import { at } from '../../base/lists';
import type { Shareholder } from '../../model/priority';
import type { ShareAlgorithm, Standing } from './share-algorithm';
import { shareParent, type ShareTree } from './share-tree';
import type { Usage } from './usage';

interface Sibling {
  readonly holder: Shareholder;
  readonly level: number;
}

/** A user in the order of rank. */
interface Place {
  readonly user: Shareholder;
  readonly tiesWithLast: boolean;
}

const UNUSED: Standing = { normShares: 0, normUsage: null, effectvUsage: 1, fairShare: null, levelFs: null };

/** Slurm adds usage up with more digits than we have, so that the order of the jobs does not break a tie. */
const SAME_WITHIN = 1e-13;

const isTie = (a: number, b: number): boolean => a === b || Math.abs(a - b) < SAME_WITHIN * Math.min(a, b);

/** The highest Level FS first, and in a tie users before accounts. */
const byLevel = (a: Sibling, b: Sibling): number =>
  isTie(a.level, b.level) ? Number(a.holder.user === null) - Number(b.holder.user === null) : b.level - a.level;

/** Level FS is the part of the siblings' shares over the part of their usage. */
function levelStanding(holder: Shareholder, tree: ShareTree, usage: Usage): Standing {
  const parent = shareParent(holder);
  if (!parent) return UNUSED;
  const normShares = tree.partOf(holder.shares === 'parent' ? parent : holder) ?? 0;
  const effectvUsage = usage.partOf(holder, parent);
  return {
    normShares,
    normUsage: usage.partOf(holder, at(tree.holders, 0)),
    effectvUsage,
    fairShare: null,
    levelFs: holder.shares === 'parent' ? null : normShares && normShares / effectvUsage,
  };
}

/** With `Fairshare=parent` a user leads its account, and an account follows only those that have used nothing. */
const levelOf = ({ user }: Shareholder, levelFs: number | null | undefined): number =>
  levelFs ?? (user === null ? Number.MAX_VALUE : Infinity);

/**
 * Depth first, siblings by Level FS. The manual merges the children of accounts that tie, but Slurm does not: it keeps
 * them in the database's order, and only the first user of one shares the rank of the last user before it.
 */
function* placesIn(
  account: Shareholder,
  isTied: boolean,
  tree: ShareTree,
  standings: ReadonlyMap<Shareholder, Standing>,
): Generator<Place> {
  const siblings = tree
    .childrenOf(account)
    .map((holder) => ({ holder, level: levelOf(holder, standings.get(holder)?.levelFs) }))
    .sort(byLevel);
  for (const [index, { holder, level }] of siblings.entries()) {
    const tiesWithLast = index === 0 ? isTied : isTie(level, at(siblings, index - 1).level);
    if (holder.user === null) yield* placesIn(holder, tiesWithLast, tree, standings);
    else yield { user: holder, tiesWithLast };
  }
}

/** Fair Tree: a user's factor is its rank from the bottom, over the number of users. It changes only at a pass. */
export class FairTree implements ShareAlgorithm {
  constructor(private standings: ReadonlyMap<Shareholder, Standing> = new Map()) {}

  pass(tree: ShareTree, usage: Usage, now: number): void {
    usage.pass(now);
    const standings = new Map(tree.holders.map((holder) => [holder, levelStanding(holder, tree, usage)]));
    const places = [...placesIn(at(tree.holders, 0), false, tree, standings)];
    let ahead = 0;
    for (const [index, { user, tiesWithLast }] of places.entries()) {
      if (!tiesWithLast) ahead = index;
      standings.set(user, { ...(standings.get(user) ?? UNUSED), fairShare: (tree.users - ahead) / tree.users });
    }
    this.standings = standings;
  }

  factor(user: Shareholder): number {
    return this.standing(user).fairShare ?? 0;
  }

  standing(holder: Shareholder): Standing {
    return this.standings.get(holder) ?? UNUSED;
  }

  copy(): FairTree {
    return new FairTree(this.standings);
  }
}
