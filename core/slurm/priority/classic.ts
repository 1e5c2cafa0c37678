import { bisectRight, cumsum } from 'd3-array';
import { cached, groupBy, sumBy } from '../../base/lists';
import type { Shareholder } from '../../model/priority';
import type { PrioritySettings } from '../../model/scheduling';
import type { ShareAlgorithm, Standing } from './share-algorithm';
import { shareParent, type ShareTree } from './share-tree';
import type { Charge, Usage } from './usage';

/** The charges of a pass, in the order of ids, to be asked what came after a job. */
class Charges {
  private readonly ids: readonly number[];
  private readonly fromEnd: Float64Array;
  private readonly byHolder: ReadonlyMap<Shareholder, readonly Charge[]>;

  constructor(charges: readonly Charge[]) {
    this.ids = charges.map(({ id }) => id);
    this.fromEnd = cumsum(charges.toReversed(), ({ amount }) => amount).reverse();
    this.byHolder = groupBy(charges, ({ holder }) => holder);
  }

  allAfter(id: number): number {
    return this.fromEnd[bisectRight(this.ids, id)] ?? 0;
  }

  after(id: number, user: Shareholder): number {
    return sumBy(this.byHolder.get(user) ?? [], (charge) => (charge.id > id ? charge.amount : 0));
  }
}

/** What is left of usage after charges are taken off again, below which it is only rounding. */
const NOTHING = 1e-6;

/** Slurm's mark for "no value", which `DEPTH_OBLIVIOUS` adds in as the usage of a user that no job has needed yet. */
const NEVER_WORKED_OUT = 0xffff_fffe;

/**
 * The classic algorithm, and `DEPTH_OBLIVIOUS`: the factor is 2 to the power of minus effective usage over shares.
 * Accounts are worked out as a pass begins. A user is worked out once until the next, when a job first needs it, and by
 * then the pass has charged only the jobs before that one.
 */
export class Classic implements ShareAlgorithm {
  private charges: Charges;
  private effective: Map<Shareholder, number>;
  /** As each was last worked out. */
  private readonly normUsage: Map<Shareholder, number>;

  constructor(
    private readonly settings: PrioritySettings,
    private tree: ShareTree,
    original?: Classic,
  ) {
    this.charges = original?.charges ?? new Charges([]);
    this.effective = new Map(original?.effective);
    this.normUsage = new Map(original?.normUsage);
  }

  pass(tree: ShareTree, usage: Usage, now: number): this {
    const { root } = tree;
    this.tree = tree;
    this.effective = new Map([[root, 1]]);
    for (const holder of tree.holders)
      if (holder.user === null && holder !== root)
        this.effective.set(holder, this.workOut(holder, usage.partOf(holder, root).high));
    this.charges = new Charges(usage.pass(now));
    return this;
  }

  factor(user: Shareholder, id: number, usage: Usage): number {
    cached(this.effective, user, () => {
      const own = usage.of(user) - this.charges.after(id, user);
      const all = usage.of(this.tree.root) - this.charges.allAfter(id);
      return this.workOut(user, own < NOTHING ? 0 : Math.min(1, own / all));
    });
    const judged = (user.shares === 'parent' && shareParent(user)) || user;
    const shares = this.normShares(judged);
    return shares && 2 ** -(this.effectiveOf(judged) / shares / this.settings.dampeningFactor);
  }

  standing(holder: Shareholder, usage: Usage): Standing {
    const fairShare = holder.user === null ? null : this.factor(holder, Infinity, usage);
    return {
      normShares: this.normShares(holder),
      normUsage: this.normUsage.get(holder) ?? null,
      effectvUsage: this.effectiveOf(holder),
      fairShare,
      levelFs: null,
    };
  }

  copy(): Classic {
    return new Classic(this.settings, this.tree, this);
  }

  private effectiveOf(holder: Shareholder): number {
    return this.effective.get(holder) ?? 0;
  }

  /** Its part of the whole cluster. */
  private normShares(holder: Shareholder): number {
    const parent = shareParent(holder);
    if (!parent) return 1;
    if (holder.shares === 'parent') return this.normShares(parent);
    return (this.tree.partOf(holder) ?? 0) * this.normShares(parent);
  }

  /** Effective usage lies between its own and its parent's, the nearer to the parent's the more of its shares it has. */
  private workOut(holder: Shareholder, own: number): number {
    this.normUsage.set(holder, own);
    const parent = shareParent(holder);
    if (!parent?.parent) return own;
    if (holder.shares === 'parent') return this.effectiveOf(parent);
    if (this.settings.flags.includes('depth_oblivious')) return this.depthOblivious(holder, parent, own);
    return own + (this.effectiveOf(parent) - own) * (this.tree.partOf(holder) ?? 1);
  }

  /** The manual's R = Rparent × rl^k, where k damps a local ratio that pulls against the parent's. */
  private depthOblivious(holder: Shareholder, parent: Shareholder, own: number): number {
    const [shares, parentShares] = [this.normShares(holder), this.normShares(parent)];
    if (!shares || !own || !this.effectiveOf(parent)) return own;
    const siblings = this.tree.childrenOf(parent).filter((sibling) => sibling.shares !== 'parent');
    const inherited = this.effectiveOf(parent) / parentShares;
    const local =
      own / shares / (sumBy(siblings, (sibling) => this.normUsage.get(sibling) ?? NEVER_WORKED_OUT) / parentShares);
    const pullsBack = Math.log(inherited) * Math.log(local) < 0;
    return inherited * local ** (pullsBack ? 1 / (1 + (5 * Math.log(inherited)) ** 2) : 1) * shares;
  }
}
