import * as Bits from '../../base/bitmap';
import type { NodeIndex } from '../../base/indexes';
import { at, cached, filled } from '../../base/lists';
import { nodesOf, type Allocation, type NodeAllocation } from '../../model/allocation';
import type { Cluster, NodeState, NodeType, Partition } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';
import type { Topology } from '../../model/topology';
import { Units } from '../topology/units';
import { NodeLoads, type NodeLoad, type Tenant } from './node-load';
import {
  emptyRows,
  fullestFirst,
  openedOver,
  repacked,
  rowCount,
  withJob,
  withoutJob,
  type Row,
} from './partition-rows';
import { admitsOthers, takesWholeTopo, tenancyOf } from './shape';
import { Vacancies } from './vacancies';

/** The nodes with no job on them. It is replaced when an admin changes one, so it can key a cache. */
export interface ConfiguredNodes {
  readonly states: readonly NodeState[];
  readonly loads: readonly NodeLoad[];
}

/** What node selection reads: the nodes as they are, or as they will be once some jobs have gone. */
export interface PoolState {
  readonly cluster: Cluster;
  readonly configured: ConfiguredNodes;
  /** Null where every node is to be asked, however full. */
  readonly vacancies: Vacancies | null;
  /** Those under `--exclusive=topo` that run now, each with all the nodes of its blocks. */
  readonly wholeTopoJobs: ReadonlyMap<number, readonly NodeIndex[]>;
  loadOn(node: NodeIndex): NodeLoad;
  tenantsOn(node: NodeIndex): readonly Tenant[];
  hasRunJobs(partition: Partition): boolean;
  /** The ids of a partition's rows, in the order in which a job tries them. */
  rowOrder(partition: Partition): number[];
  unitsIn(partition: Partition): Units;
  sharedGrants(grants: readonly GresGrant[]): readonly GresGrant[];
}

const holdsAlike = (a: NodeAllocation, b: NodeAllocation): boolean =>
  a.cores === b.cores && a.cpus === b.cpus && a.memory === b.memory && a.gres === b.gres && a.lostGres === b.lostGres;

/** What the jobs hold of a cluster's nodes. */
export class NodePool implements PoolState {
  private constructor(
    readonly cluster: Cluster,
    private readonly interned: NodeLoads,
    private readonly tenants: (readonly Tenant[])[],
    private readonly nodeLoads: NodeLoad[],
    readonly vacancies: Vacancies,
    /** Has every partition that has ever run a job. With one job to a core, no rows are kept. */
    private readonly rows: Map<Partition, readonly Row[]>,
    /** The partitions in which a row has marks. */
    private readonly marked: Set<Partition>,
    public configured: ConfiguredNodes,
    readonly wholeTopoJobs = new Map<number, readonly NodeIndex[]>(),
    private readonly units = new Map<Topology, Units>(),
  ) {}

  static empty(cluster: Cluster): NodePool {
    const { nodes } = cluster;
    const interned = new NodeLoads();
    const idle = new Map(cluster.nodeTypes.map((type) => [type, interned.of(type, [])]));
    const loads = nodes.map(({ type }) => idle.get(type) ?? interned.of(type, []));
    const vacancies = Vacancies.of(loads);
    const configured = { loads, states: nodes.map(({ initialState }) => initialState) };
    const tenants = filled<readonly Tenant[]>(nodes.length, []);
    return new NodePool(cluster, interned, tenants, [...loads], vacancies, new Map(), new Set(), configured);
  }

  clone(): NodePool {
    const { cluster, interned, tenants, nodeLoads, vacancies, rows, marked, configured } = this;
    return new NodePool(
      cluster,
      interned,
      tenants.slice(),
      nodeLoads.slice(),
      vacancies.clone(),
      new Map(rows),
      new Set(marked),
      configured,
      new Map(this.wholeTopoJobs),
      this.units,
    );
  }

  get loads(): readonly NodeLoad[] {
    return this.nodeLoads;
  }

  loadOn(node: NodeIndex): NodeLoad {
    return at(this.nodeLoads, node);
  }

  /** The load that a node would have with these jobs on it. */
  loadWith(node: NodeIndex, tenants: readonly Tenant[]): NodeLoad {
    return this.interned.of(at(this.configured.loads, node).type, tenants);
  }

  get states(): readonly NodeState[] {
    return this.configured.states;
  }

  setStates(nodes: readonly NodeIndex[], state: (before: NodeState) => NodeState): void {
    const states = [...this.states];
    for (const node of nodes) states[node] = state(at(states, node));
    this.configured = { ...this.configured, states };
  }

  /** From now on the node is a type of its own. */
  setGres(node: NodeIndex, gres: NodeType['gres']): void {
    const type = { ...at(this.nodeLoads, node).type, gres };
    this.configured = { ...this.configured, loads: this.configured.loads.with(node, this.interned.of(type, [])) };
    this.settle(node, this.tenantsOn(node));
  }

  /** A long run keeps every allocation, and few of their grants differ. */
  sharedGrants(grants: readonly GresGrant[]): readonly GresGrant[] {
    return this.interned.sharedGrants(grants);
  }

  hasRunJobs(partition: Partition): boolean {
    return this.rows.has(partition);
  }

  tenantsOn(node: NodeIndex): readonly Tenant[] {
    return at(this.tenants, node);
  }

  unitsIn({ topology }: Partition): Units {
    return cached(this.units, topology, () => new Units(topology, this.cluster.settings.rules));
  }

  jobsOn(node: NodeIndex): number[] {
    return this.tenantsOn(node).map(({ job }) => job);
  }

  /** Says whether the job's cores are counted as in use. */
  hold(job: number, allocation: Allocation, suspended = false): boolean {
    const { partition, request, wholeNodes } = allocation;
    const row = suspended ? null : this.joinRow(job, allocation);
    const tenancy = tenancyOf(request, partition);
    const keepsOthersOff = wholeNodes && !admitsOthers(request, partition, this.cluster.settings);
    if (takesWholeTopo(allocation)) this.wholeTopoJobs.set(job, this.unitsIn(partition).around(nodesOf(allocation)));
    let last: { held: NodeAllocation; before: NodeLoad; after: NodeLoad } | undefined;
    for (const held of allocation.nodes) {
      const { index } = held.node;
      const before = at(this.nodeLoads, index);
      const joining = [{ job, held, partition, row, tenancy, keepsOthersOff, suspended, awaitsTurn: false }];
      if (last?.before !== before || !holdsAlike(last.held, held))
        last = { held, before, after: this.interned.adding(before, joining) };
      this.settle(index, this.tenantsOn(index).concat(joining), last.after);
    }
    return row !== null;
  }

  release(job: number, { nodes, partition }: Allocation): void {
    for (const { node } of nodes)
      this.settle(
        node.index,
        this.tenantsOn(node.index).filter((tenant) => tenant.job !== job),
      );
    this.wholeTopoJobs.delete(job);
    const before = this.rows.get(partition);
    if (before?.length) this.moveTo(partition, repacked(before.map((row) => withoutJob(row, job))));
  }

  setAwaitsTurn(job: number, { nodes }: Allocation, awaitsTurn: boolean): void {
    for (const { node } of nodes) this.changeTenant(node.index, job, { awaitsTurn });
  }

  /** Slurm puts the rows fullest first as it looks at them, and they stay so. Under `preempt/qos` it leaves them be. */
  rowOrder(partition: Partition): number[] {
    if (rowCount(partition, this.cluster.settings) === 1) return [0];
    const order = this.rowsAsTried(partition);
    if (this.hasRunJobs(partition)) this.rows.set(partition, order);
    return order.map(({ id }) => id);
  }

  /** In that order, with nothing changed. */
  rowsAsTried(partition: Partition): readonly Row[] {
    const rows = this.rowsOf(partition);
    return this.cluster.settings.scheduling.preempt.plugin === 'qos' ? rows : fullestFirst(rows);
  }

  /** Makes the partition's last row one in which only the victims' cores are free, beside the idle ones. */
  openExtraRow(partition: Partition, victims: readonly Allocation[]): void {
    if (!this.rows.get(partition)?.length) return;
    const rows = fullestFirst(this.rowsOf(partition));
    this.setRows(partition, rows.with(-1, openedOver(rows, victims)));
  }

  private rowsOf(partition: Partition): readonly Row[] {
    const rows = this.rows.get(partition);
    return rows?.length ? rows : emptyRows(rowCount(partition, this.cluster.settings));
  }

  private setRows(partition: Partition, rows: readonly Row[]): void {
    const before = this.marked.has(partition) ? this.rowsOf(partition) : [];
    this.rows.set(partition, rows);
    if (rows.some(({ marks }) => marks)) this.marked.add(partition);
    else if (!this.marked.delete(partition)) return;
    const nodes = new Set([...before, ...rows].flatMap(({ marks }) => [...(marks?.keys() ?? [])]));
    for (const node of nodes) this.settle(node, this.tenantsOn(node));
  }

  /** The first row in which the job's cores are free. One that resumes on cores since given away may find none. */
  private joinRow(job: number, allocation: Allocation): number | null {
    const { partition, nodes } = allocation;
    const isFree = (id: number): boolean =>
      nodes.every(({ node, cores }) =>
        at(this.nodeLoads, node.index).rows.every(
          (other) => other.partition !== partition || other.row !== id || !Bits.overlaps(other.cores, cores),
        ),
      );
    if (rowCount(partition, this.cluster.settings) === 1) {
      this.rows.set(partition, []);
      return isFree(0) ? 0 : null;
    }
    const rows = this.rowsOf(partition);
    const chosen = rows.find(({ id, jobs }) => jobs.length === 0 || isFree(id));
    this.setRows(
      partition,
      rows.map((row) => (row === chosen ? withJob(row, { job, allocation }) : row)),
    );
    return chosen?.id ?? null;
  }

  private moveTo(partition: Partition, rows: readonly Row[]): void {
    this.setRows(partition, rows);
    for (const { id: row, jobs } of rows)
      for (const { job, allocation } of jobs)
        for (const { node } of allocation.nodes)
          if (this.tenantsOn(node.index).some((tenant) => tenant.job === job && tenant.row !== row))
            this.changeTenant(node.index, job, { row });
  }

  private changeTenant(node: NodeIndex, job: number, change: Partial<Tenant>): void {
    this.settle(
      node,
      this.tenantsOn(node).map((tenant) => (tenant.job === job ? { ...tenant, ...change } : tenant)),
    );
  }

  private withMarks(node: NodeIndex, unmarked: NodeLoad): NodeLoad {
    let load = unmarked;
    for (const partition of this.marked)
      for (const { id: row, marks } of this.rowsOf(partition)) {
        const cores = marks?.get(node);
        if (cores !== undefined) load = this.interned.withRow(load, { partition, row, cores });
      }
    return load;
  }

  private settle(node: NodeIndex, tenants: readonly Tenant[], known?: NodeLoad): void {
    this.tenants[node] = tenants;
    this.nodeLoads[node] =
      this.marked.size > 0
        ? this.withMarks(node, this.loadWith(node, tenants))
        : (known ?? this.loadWith(node, tenants));
    this.vacancies.note(node, this.nodeLoads);
  }
}
