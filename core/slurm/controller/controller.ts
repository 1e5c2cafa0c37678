import type { Cluster } from '../../model/cluster';
import type { Policy } from '../accounting/policy';
import type { Reservations } from './reservations/reservations';
import type { NodePool } from '../select/node-pool';
import type { PartitionTable } from './partition-table';
import type { RunningJobs } from './running-jobs';

/** What a job is tested against. */
export interface Controller {
  readonly now: number;
  readonly cluster: Cluster;
  readonly partitions: PartitionTable;
  readonly pool: NodePool;
  readonly running: RunningJobs;
  readonly reservations: Reservations;
  readonly policy: Policy;
}
