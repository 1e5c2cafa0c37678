import { ascending } from 'd3-array';
import { at, groupBy, sumBy } from '../../base/lists';
import type { Shareholder } from '../../model/priority';

/** The path by which slurmdbd orders associations. A user's name follows `0-`, so users come before most accounts. */
function lineage({ account, user, partition, parent }: Shareholder): string {
  if (!parent) return '/';
  return `${lineage(parent)}${user === null ? account : `0-${user}`}/${partition === null ? '' : `${partition}/`}`;
}

/** The nearest account above that has shares of its own: one with `Fairshare=parent` hands its children up. */
export function shareParent({ parent }: Shareholder): Shareholder | null {
  return parent?.shares === 'parent' && parent.parent ? shareParent(parent) : parent;
}

const ownShares = ({ shares }: Shareholder): number => (shares === 'parent' ? 0 : shares);

/** The associations, as they compete for shares. */
export class ShareTree {
  /** In sshare's order, which puts the root first and each account before all that is in it. */
  readonly holders: readonly Shareholder[];
  readonly root: Shareholder;
  readonly users: number;
  private readonly children: ReadonlyMap<Shareholder | null, readonly Shareholder[]>;
  private readonly sharesIn: ReadonlyMap<Shareholder | null, number>;

  constructor(holders: readonly Shareholder[]) {
    const paths = holders.map((holder) => ({ holder, path: lineage(holder) }));
    const inOrder = (compare: (a: string, b: string) => number): Shareholder[] =>
      paths.toSorted((a, b) => compare(a.path, b.path)).map(({ holder }) => holder);
    this.holders = inOrder(ascending);
    this.root = at(this.holders, 0);
    this.users = holders.filter(({ user }) => user !== null).length;
    // Siblings keep the order of the database's Unicode collation, in which `_` comes before `-`, and both before digits.
    this.children = groupBy(inOrder(new Intl.Collator('en').compare), shareParent);
    this.sharesIn = new Map([...this.children].map(([parent, children]) => [parent, sumBy(children, ownShares)]));
  }

  childrenOf(account: Shareholder): readonly Shareholder[] {
    return this.children.get(account) ?? [];
  }

  /** Its part of the shares that it and its siblings have together; null where they have none. */
  partOf(holder: Shareholder): number | null {
    const all = holder.parent && this.sharesIn.get(shareParent(holder));
    return all ? ownShares(holder) / all : null;
  }
}
