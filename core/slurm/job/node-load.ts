import * as Bits from '../../base/bitmap';
import type { CoreIndex } from '../../base/indexes';
import { cached, sumBy } from '../../base/lists';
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
  /** An oversubscribed partition stacks its jobs in rows, within each of which no core is shared. */
  readonly row: number;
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
  /** The same node with no job on it; null where this is that load. */
  readonly emptied: NodeLoad | null;
  readonly idle: boolean;
  readonly closed: boolean;
  readonly tenancies: readonly Tenancy[];
  readonly rows: readonly RowCores[];
  readonly memory: number;
  readonly gres: readonly GresGrant[];
}

const describeGrant = ({ name, type, count, devices, shares }: GresGrant): string =>
  `${name}:${type}:${count}:${devices}:${shares?.join('+')}`;

function mergeGrants(grants: readonly GresGrant[]): GresGrant[] {
  const merged = new Map<string, GresGrant>();
  for (const grant of grants) {
    const key = `${grant.name}:${grant.type}`;
    const sofar = merged.get(key);
    const shares = grant.shares?.map((count, device) => count + (sofar?.shares?.[device] ?? 0)) ?? null;
    merged.set(
      key,
      sofar
        ? { ...grant, count: sofar.count + grant.count, devices: Bits.union(sofar.devices, grant.devices), shares }
        : grant,
    );
  }
  return [...merged.values()];
}

export class NodeLoads {
  private readonly known = new Map<NodeType, Map<string, NodeLoad>>();

  of(type: NodeType, tenants: readonly Tenant[]): NodeLoad {
    const running = tenants.filter(({ suspended }) => !suspended);
    const rows: RowCores[] = [];
    for (const { partition, row, held } of running) {
      const place = rows.findIndex((other) => other.partition === partition && other.row === row);
      rows[place < 0 ? rows.length : place] = {
        partition,
        row,
        cores: Bits.union(rows[place]?.cores ?? Bits.EMPTY, held.cores),
      };
    }
    const consumed = tenants
      .flatMap(({ held }) => held.gres)
      .filter((grant) => !type.gres.some(({ name, noConsume }) => noConsume && name === grant.name));
    const load: NodeLoad = {
      type,
      emptied: tenants.length > 0 ? this.of(type, []) : null,
      idle: running.length === 0,
      closed: running.some(({ keepsOthersOff }) => keepsOthersOff),
      tenancies: [...new Set(running.map(({ tenancy }) => tenancy))],
      rows,
      memory: sumBy(tenants, ({ held }) => held.memory),
      gres: mergeGrants(consumed),
    };
    const key = [
      tenants.length > 0,
      load.closed,
      load.tenancies,
      load.memory,
      rows.map(({ partition, row, cores }) => `${partition.name}:${row}:${cores}`),
      load.gres.map(describeGrant),
    ].join(' ');
    return cached(
      cached(this.known, type, () => new Map()),
      key,
      () => load,
    );
  }
}
