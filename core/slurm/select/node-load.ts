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
  /** A job that an admin has suspended gives up its cores, and keeps its memory and GRES. */
  readonly suspended: boolean;
  /** One that the gang scheduler has suspended keeps its cores too. */
  readonly awaitsTurn: boolean;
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
  /** Cores over which no job may be laid. Only a search for busy cores sees any. */
  readonly exempt?: Bits.Bitmap<CoreIndex>;
}

/** Past so many states of one kind of node, the rarer ones are forgotten, and only sharing is lost. */
const MOST_LOADS = 8192;

const MOST_GRANTS = 4096;

export const coresOf = (rows: readonly RowCores[]): Bits.Bitmap<CoreIndex> =>
  rows.length === 1 ? at(rows, 0).cores : Bits.unionAll(rows.map(({ cores }) => cores));

export const freeMemory = ({ type, memory }: NodeLoad): number =>
  Math.max(0, type.memory - type.reservedMemory - memory);

function withGrant(grants: readonly GresGrant[], grant: GresGrant): GresGrant[] {
  const sofar = grants.find(({ name, type }) => name === grant.name && type === grant.type);
  if (!sofar) return grants.concat(grant);
  const shares = grant.shares?.map((count, device) => count + (sofar.shares?.[device] ?? 0)) ?? null;
  const devices = Bits.union(sofar.devices, grant.devices);
  const total = { name: grant.name, type: grant.type, count: sofar.count + grant.count, devices, shares };
  return grants.map((other) => (other === sofar ? total : other));
}

function withCores(rows: readonly RowCores[], { partition, row, held }: Tenant): readonly RowCores[] {
  if (row === null) return rows;
  const own = rows.find((other) => other.partition === partition && other.row === row);
  if (!own) return rows.concat({ partition, row, cores: held.cores });
  return rows.map((other) => (other === own ? { partition, row, cores: Bits.union(own.cores, held.cores) } : other));
}

function joinedBy(before: NodeLoad, tenant: Tenant): NodeLoad {
  const { type, tenancies } = before;
  const { held, suspended, tenancy } = tenant;
  const runs = !suspended && !tenant.awaitsTurn;
  const consumed = ({ name }: GresGrant): boolean => !type.gres.some((own) => own.noConsume && own.name === name);
  return {
    type,
    idle: before.idle && !runs,
    closed: before.closed || (tenant.keepsOthersOff && runs),
    tenancies: suspended || tenancies.includes(tenancy) ? tenancies : tenancies.concat(tenancy),
    rows: withCores(before.rows, tenant),
    // A node on which the job has no CPU is not charged.
    memory: before.memory + (held.cpus > 0 ? held.memory : 0),
    gres: (held.lostGres ? [...held.gres, ...held.lostGres] : held.gres).reduce(
      (grants, grant) => (consumed(grant) ? withGrant(grants, grant) : grants),
      before.gres,
    ),
  };
}

function grantsKey(grants: readonly GresGrant[]): string {
  let key = '';
  for (const { name, type, count, devices, shares } of grants)
    key += ` ${name}:${type}:${count}:${Bits.toHex(devices)}:${shares?.join('+')}`;
  return key;
}

function keyOf({ idle, closed, tenancies, memory, rows, gres }: NodeLoad): string {
  let key = `${closed ? 'closed' : idle} ${tenancies.join()} ${memory}`;
  for (const { partition, row, cores } of rows) key += ` ${partition.name}:${row}:${Bits.toHex(cores)}`;
  return key + grantsKey(gres);
}

/** Keeps one object for each state of a node, and for each list of grants. */
export class NodeLoads {
  private readonly empty = new Map<NodeType, NodeLoad>();
  private readonly known = new Map<NodeType, Recent<string, NodeLoad>>();
  private readonly grants = new Recent<string, readonly GresGrant[]>(MOST_GRANTS);

  sharedGrants(grants: readonly GresGrant[]): readonly GresGrant[] {
    return cached(this.grants, grantsKey(grants), () => grants);
  }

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
    return this.shared(tenants.reduce(joinedBy, before));
  }

  /** The same, but for the cores that count as taken in one row. */
  withRow(load: NodeLoad, marked: RowCores): NodeLoad {
    const others = load.rows.filter(({ partition, row }) => partition !== marked.partition || row !== marked.row);
    return this.shared({ ...load, rows: Bits.isEmpty(marked.cores) ? others : others.concat(marked) });
  }

  private shared(load: NodeLoad): NodeLoad {
    return cached(
      cached(this.known, load.type, () => new Recent(MOST_LOADS)),
      keyOf(load),
      () => load,
    );
  }
}
