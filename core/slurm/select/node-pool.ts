import * as Bits from '../../base/bitmap';
import type { NodeIndex } from '../../base/indexes';
import { at, filled } from '../../base/lists';
import type { Allocation, NodeAllocation } from '../../model/allocation';
import type { Cluster, NodeState, NodeType, Partition } from '../../model/cluster';
import type { GresGrant } from '../../model/gres';
import { NodeLoads, type NodeLoad, type Tenant } from './node-load';
import { emptyRows, fullestFirst, repacked, withJob, withoutJob, type Row } from './partition-rows';
import { admitsOthers, tenancyOf } from './shape';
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
  loadOn(node: NodeIndex): NodeLoad;
  tenantsOn(node: NodeIndex): readonly Tenant[];
  hasRunJobs(partition: Partition): boolean;
  sortRows(partition: Partition): number[];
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
    public configured: ConfiguredNodes,
  ) {}

  static empty(cluster: Cluster): NodePool {
    const { nodes } = cluster;
    const interned = new NodeLoads();
    const idle = new Map(cluster.nodeTypes.map((type) => [type, interned.of(type, [])]));
    const loads = nodes.map(({ type }) => idle.get(type) ?? interned.of(type, []));
    const vacancies = Vacancies.of(loads);
    const configured = { loads, states: nodes.map(({ initialState }) => initialState) };
    return new NodePool(cluster, interned, filled(nodes.length, []), [...loads], vacancies, new Map(), configured);
  }

  clone(): NodePool {
    const { cluster, interned, tenants, nodeLoads, vacancies, rows, configured } = this;
    return new NodePool(
      cluster,
      interned,
      tenants.slice(),
      nodeLoads.slice(),
      vacancies.clone(),
      new Map(rows),
      configured,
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

  jobsOn(node: NodeIndex): number[] {
    return this.tenantsOn(node).map(({ job }) => job);
  }

  /** Says whether the job's cores are counted as in use. */
  hold(job: number, allocation: Allocation, suspended = false): boolean {
    const { partition, request, wholeNodes } = allocation;
    const row = suspended ? null : this.joinRow(job, allocation);
    const tenancy = tenancyOf(request, partition);
    const keepsOthersOff = wholeNodes && !admitsOthers(request, partition, this.cluster.settings);
    let last: { held: NodeAllocation; before: NodeLoad; after: NodeLoad } | undefined;
    for (const held of allocation.nodes) {
      const { index } = held.node;
      const before = at(this.nodeLoads, index);
      const joining = [{ job, held, partition, row, tenancy, keepsOthersOff, suspended }];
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
    const before = this.rows.get(partition);
    if (before?.length) this.moveTo(partition, repacked(before.map((row) => withoutJob(row, job))));
  }

  /** Puts a partition's rows fullest first. Slurm does so as it looks at them, and they stay so. */
  sortRows(partition: Partition): number[] {
    if (partition.oversubscribe.jobs === 1) return [0];
    const sorted = fullestFirst(this.rowsOf(partition));
    if (this.hasRunJobs(partition)) this.rows.set(partition, sorted);
    return sorted.map(({ id }) => id);
  }

  /** As `sortRows`, but they stay as they are. */
  rowOrder(partition: Partition): number[] {
    return fullestFirst(this.rowsOf(partition)).map(({ id }) => id);
  }

  private rowsOf(partition: Partition): readonly Row[] {
    return this.rows.get(partition) ?? emptyRows(partition.oversubscribe.jobs);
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
    if (partition.oversubscribe.jobs === 1) {
      this.rows.set(partition, []);
      return isFree(0) ? 0 : null;
    }
    const rows = this.rowsOf(partition);
    const chosen = rows.find(({ id }) => isFree(id));
    this.rows.set(
      partition,
      rows.map((row) => (row === chosen ? withJob(row, { job, allocation }) : row)),
    );
    return chosen?.id ?? null;
  }

  private moveTo(partition: Partition, rows: readonly Row[]): void {
    this.rows.set(partition, rows);
    for (const { id: row, jobs } of rows) {
      for (const { job, allocation } of jobs) {
        for (const { node } of allocation.nodes) {
          const tenants = this.tenantsOn(node.index);
          if (tenants.some((tenant) => tenant.job === job && tenant.row !== row))
            this.settle(
              node.index,
              tenants.map((tenant) => (tenant.job === job ? { ...tenant, row } : tenant)),
            );
        }
      }
    }
  }

  private settle(node: NodeIndex, tenants: readonly Tenant[], known?: NodeLoad): void {
    const load = known ?? this.loadWith(node, tenants);
    this.tenants[node] = tenants;
    this.nodeLoads[node] = load;
    this.vacancies.note(node, this.nodeLoads);
  }
}
