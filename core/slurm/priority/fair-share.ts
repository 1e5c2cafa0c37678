import { cached } from '../../base/lists';
import type { Cluster } from '../../model/cluster';
import type { ShareRow, Shareholder } from '../../model/priority';
import type { Owner } from '../accounting/owner';
import { Classic } from './classic';
import { FairTree } from './fair-tree';
import type { ShareAlgorithm } from './share-algorithm';
import { ShareTree } from './share-tree';
import { Usage } from './usage';

const ROOT: Shareholder = { account: 'root', user: null, partition: null, parent: null, shares: 1 };

/** Each user's fair-share factor, from the shares in the database and the usage of the jobs that have run here. */
export class FairShare {
  private readonly usage: Usage;
  private algorithm: ShareAlgorithm;
  private tree: ShareTree;
  /** With no database, the accounts and users that jobs have named, each with one share. */
  private readonly assumed: Map<string, Shareholder>;
  /** Those of them that were first named since the last pass. */
  private readonly newcomers: Set<Shareholder>;
  /** Since the last pass. */
  private factors = new WeakMap<Owner, number>();

  constructor(
    private readonly cluster: Cluster,
    original?: FairShare,
  ) {
    const settings = cluster.settings.scheduling.priority;
    const isClassic = settings.flags.includes('no_fair_tree') || settings.flags.includes('depth_oblivious');
    this.usage = new Usage(settings.decayHalfLife, original?.usage);
    this.tree = original?.tree ?? new ShareTree(cluster.accounting.database?.associations ?? [ROOT]);
    this.algorithm =
      original?.algorithm.copy() ??
      (isClassic ? new Classic(settings, this.tree) : new FairTree(this.tree, this.usage));
    this.assumed = new Map(original?.assumed);
    this.newcomers = new Set(original?.newcomers);
    if (!original) this.pass(0);
  }

  pass(now: number): void {
    if (this.newcomers.size > 0) this.tree = new ShareTree([...this.tree.holders, ...this.newcomers]);
    this.newcomers.clear();
    this.factors = new WeakMap();
    this.algorithm = this.algorithm.pass(this.tree, this.usage, now);
  }

  /** A newcomer has used nothing, and so has the highest factor. */
  factor(id: number, owner: Owner): number {
    return cached(this.factors, owner, () => {
      const user = this.holderOf(owner);
      if (!user) return 0;
      return this.newcomers.has(user) ? 1 : this.algorithm.factor(user, id, this.usage);
    });
  }

  started(id: number, owner: Owner, billing: number, now: number): void {
    const holder = this.holderOf(owner);
    if (!holder) return;
    const lastDue = now - (now % this.cluster.settings.scheduling.priority.calcPeriod);
    this.usage.start(id, { holder, billing, usageFactor: owner.qos?.usageFactor ?? 1, start: now }, lastDue);
  }

  /** Slurm charges for a job's last minutes only where it enforces limits. */
  stopped(id: number, now: number): void {
    this.usage.stop(id, now, this.cluster.accounting.enforces.limits);
  }

  /** Asking changes nothing, although under the classic algorithm a real `sshare` settles the users that it lists. */
  rows(): ShareRow[] {
    const algorithm = this.algorithm.copy();
    return this.tree.holders.map((holder) => ({
      holder,
      rawUsage: this.usage.of(holder),
      ...algorithm.standing(holder, this.usage),
    }));
  }

  private holderOf({ association, account, user }: Owner): Shareholder | null {
    if (this.cluster.accounting.database) return association;
    const parent = account === null ? ROOT : this.assume(account, null, ROOT);
    return this.assume(parent.account, user ?? '', parent);
  }

  private assume(account: string, user: string | null, parent: Shareholder): Shareholder {
    return cached(this.assumed, user === null ? account : `${account} ${user}`, () => {
      const holder = { account, user, partition: null, parent, shares: 1 };
      this.newcomers.add(holder);
      return holder;
    });
  }
}
