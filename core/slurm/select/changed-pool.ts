import type { NodeIndex } from '../../base/indexes';
import type { Cluster, Partition } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';
import type { NodeLoad, Tenant } from './node-load';
import type { ConfiguredNodes, NodePool, PoolState } from './node-pool';

/** By job: a job that is `suspended` gives up its cores alone. */
export type Evictions = ReadonlyMap<number, 'gone' | 'suspended'>;

export const NO_EVICTIONS: Evictions = new Map();

export function afterEvictions(tenants: readonly Tenant[], evictions: Evictions): readonly Tenant[] {
  if (!tenants.some(({ job }) => evictions.has(job))) return tenants;
  return tenants
    .filter(({ job }) => evictions.get(job) !== 'gone')
    .map((tenant) => (evictions.has(tenant.job) ? { ...tenant, suspended: true, row: null } : tenant));
}

/** A pool with other jobs on its nodes. Nothing is copied, so it costs only what is read of it. */
export class ChangedPool implements PoolState {
  readonly vacancies = null;
  readonly cluster: Cluster;
  readonly configured: ConfiguredNodes;

  constructor(
    private readonly pool: NodePool,
    readonly tenantsOn: (node: NodeIndex) => readonly Tenant[],
    readonly loadOn: (node: NodeIndex) => NodeLoad,
  ) {
    this.cluster = pool.cluster;
    this.configured = pool.configured;
  }

  static without(pool: NodePool, evictions: Evictions): ChangedPool {
    const tenantsOn = (node: NodeIndex): readonly Tenant[] => afterEvictions(pool.tenantsOn(node), evictions);
    return new ChangedPool(pool, tenantsOn, (node) => {
      const tenants = tenantsOn(node);
      return tenants === pool.tenantsOn(node) ? pool.loadOn(node) : pool.loadWith(node, tenants);
    });
  }

  hasRunJobs(partition: Partition): boolean {
    return this.pool.hasRunJobs(partition);
  }

  sortRows(partition: Partition): number[] {
    return this.pool.rowOrder(partition);
  }

  sharedGrants(grants: readonly GresGrant[]): readonly GresGrant[] {
    return this.pool.sharedGrants(grants);
  }
}
