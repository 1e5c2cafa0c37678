import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import { at, cached } from '../../base/lists';
import { Recent } from '../../base/recent';
import type { NodeAllocation } from '../../model/allocation';
import type { NodeType, Partition } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';

/** `reserved`: the partition gives whole nodes. `one-row`: no core is shared. `shared`: cores may be oversubscribed. */
export type Tenancy = 'reserved' | 'one-row' | 'shared';

/** One job on one node. */
export interface Tenant {
  readonly job: number;
  readonly held: NodeAllocation;
  readonly partition: Partition;
  /** Its row in the partition; null where its cores are not counted. */
  readonly row: number | null;
  readonly tenancy: Tenancy;
  readonly keepsOthersOff: boolean;
  /** A suspended job gives up its cores, and keeps its memory and GRES. */
  readonly suspended: boolean;
}

export interface RowCores {
  readonly partition: Partition;
  readonly row: number;
  readonly cores: Bits.Bitmap<CoreIndex>;
}

/** A node type with what jobs hold of it. Nodes in the same state share one object, and so every answer about it. */
export interface NodeLoad {
  readonly type: NodeType;
  readonly idle: boolean;
  readonly closed: boolean;
  readonly tenancies: readonly Tenancy[];
  readonly rows: readonly RowCores[];
  readonly memory: number;
  readonly gres: readonly GresGrant[];
}

/** Past so many states of one kind of node, the rarer ones are forgotten, and only sharing is lost. */
const MOST_LOADS = 8192;

function mergeGrant(merged: GresGrant[], grant: GresGrant): void {
  const place = merged.findIndex(({ name, type }) => name === grant.name && type === grant.type);
  const sofar = merged[place];
  if (!sofar) return void merged.push(grant);
  const shares = grant.shares?.map((count, device) => count + (sofar.shares?.[device] ?? 0)) ?? null;
  const devices = Bits.union(sofar.devices, grant.devices);
  merged[place] = { name: grant.name, type: grant.type, count: sofar.count + grant.count, devices, shares };
}

function joinedBy(before: NodeLoad, tenants: readonly Tenant[]): NodeLoad {
  const { type } = before;
  const rows = before.rows.slice();
  const gres = before.gres.slice();
  const tenancies = before.tenancies.slice();
  let { memory, closed } = before;
  for (const { partition, row, held, suspended, tenancy, keepsOthersOff } of tenants) {
    memory += held.memory;
    for (const grant of held.lostGres ? [...held.gres, ...held.lostGres] : held.gres)
      if (!type.gres.some(({ name, noConsume }) => noConsume && name === grant.name)) mergeGrant(gres, grant);
    if (suspended) continue;
    closed ||= keepsOthersOff;
    if (!tenancies.includes(tenancy)) tenancies.push(tenancy);
    if (row === null) continue;
    const place = rows.findIndex((other) => other.partition === partition && other.row === row);
    const cores = place < 0 ? held.cores : Bits.union(at(rows, place).cores, held.cores);
    rows[place < 0 ? rows.length : place] = { partition, row, cores };
  }
  return { type, idle: tenancies.length === 0, closed, tenancies, rows, memory, gres };
}

export function grantsKey(grants: readonly GresGrant[]): string {
  let key = '';
  for (const { name, type, count, devices, shares } of grants)
    key += ` ${name}:${type}:${count}:${Bits.toHex(devices)}:${shares?.join('+')}`;
  return key;
}

function keyOf({ closed, tenancies, memory, rows, gres }: NodeLoad): string {
  let key = `${closed} ${tenancies.join()} ${memory}`;
  for (const { partition, row, cores } of rows) key += ` ${partition.name}:${row}:${Bits.toHex(cores)}`;
  return key + grantsKey(gres);
}

export class NodeLoads {
  private readonly empty = new Map<NodeType, NodeLoad>();
  private readonly known = new Map<NodeType, Recent<string, NodeLoad>>();

  of(type: NodeType, tenants: readonly Tenant[]): NodeLoad {
    const idle = cached(this.empty, type, () => ({
      type,
      idle: true,
      closed: false,
      tenancies: [],
      rows: [],
      memory: 0,
      gres: [],
    }));
    return tenants.length === 0 ? idle : this.adding(idle, tenants);
  }

  adding(before: NodeLoad, tenants: readonly Tenant[]): NodeLoad {
    const load = joinedBy(before, tenants);
    return cached(
      cached(this.known, load.type, () => new Recent(MOST_LOADS)),
      keyOf(load),
      () => load,
    );
  }
}
