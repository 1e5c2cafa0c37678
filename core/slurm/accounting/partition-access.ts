import type { Cluster, Partition } from '../../model/cluster';
import type { AccessRule, LimitDecision, LimitReason } from '../../model/decision/limit';
import type { JobRequest } from '../../model/request';
import { ERRORS } from '../errors';
import { lineageOf, type Owner } from './owner';

export interface Barred {
  readonly error: string;
  readonly reason: LimitReason;
  readonly decision: LimitDecision;
}

const CONSEQUENCES: Readonly<Record<AccessRule, readonly [error: string, reason: LimitReason]>> = {
  ReqResv: [ERRORS.accessDenied, 'PartitionConfig'],
  RootOnly: [ERRORS.accessDenied, 'PartitionConfig'],
  AllowQos: [ERRORS.qos, 'QOSNotAllowed'],
  DenyQos: [ERRORS.qos, 'QOSNotAllowed'],
  AllowAccounts: [ERRORS.account, 'PartitionConfig'],
  DenyAccounts: [ERRORS.account, 'PartitionConfig'],
};

function barredBy(
  rule: AccessRule,
  { name: partition }: Partition,
  name: string | null,
  listed: readonly string[] = [],
  byNameAlone = false,
): Barred {
  const [error, reason] = CONSEQUENCES[rule];
  return { error, reason, decision: { kind: 'partition-access', partition, rule, name, listed, byNameAlone } };
}

/** ReqResv and RootOnly, which hold whatever EnforcePartLimits says. */
export function closedTo({ reservation }: JobRequest, { user }: Owner, partition: Partition): Barred | null {
  if (partition.access.needsReservation && reservation === null) return barredBy('ReqResv', partition, null);
  return partition.access.rootOnly && user !== 'root' ? barredBy('RootOnly', partition, user) : null;
}

/** With no listing of users, the default QOS is unknown, and nothing is held against a job that relies on it. */
function unlistedQos(request: JobRequest, owner: Owner, partition: Partition, isListed: boolean): Barred | null {
  const { allowQos, denyQos } = partition.access;
  if (!allowQos && !denyQos) return null;
  const names = isListed ? [owner.qos?.name ?? ''] : (request.qos?.toLowerCase().split(',') ?? []);
  const barred = names.find((name) => (allowQos ? !allowQos.includes(name) : denyQos?.includes(name)));
  if (barred === undefined) return null;
  return barredBy(allowQos ? 'AllowQos' : 'DenyQos', partition, barred || null, allowQos ?? denyQos ?? []);
}

/** A list speaks for the accounts below those that it names too. */
function unlistedAccount({ account, association }: Owner, partition: Partition): Barred | null {
  const { allowAccounts, denyAccounts } = partition.access;
  const listed = allowAccounts ?? denyAccounts;
  if (!listed || account === null) return null;
  const above = association ? lineageOf(association).map((one) => one.account) : [account, 'root'];
  const isNamed = above.some((name) => listed.includes(name));
  if (allowAccounts) return isNamed ? null : barredBy('AllowAccounts', partition, account, listed, !association);
  return isNamed ? barredBy('DenyAccounts', partition, account, listed) : null;
}

/** AllowQos and DenyQos need slurmdbd. AllowAccounts and DenyAccounts count only where associations are enforced. */
export function unlistedIn(
  request: JobRequest,
  owner: Owner,
  partition: Partition,
  { accounting }: Cluster,
): Barred | null {
  if (!accounting.hasDaemon) return null;
  return (
    unlistedQos(request, owner, partition, accounting.database?.listsUsers ?? false) ??
    (accounting.enforces.associations ? unlistedAccount(owner, partition) : null)
  );
}

export type PartitionBounds = Pick<Partition, 'minNodes' | 'maxNodes' | 'maxTime'>;

/** MinNodes, MaxNodes and MaxTime, less those that a flag of the job's own QOS lifts. */
export function boundsFor({ qos }: Owner, partition: Partition): PartitionBounds {
  if (!qos) return partition;
  return {
    minNodes: qos.flags.includes('partitionminnodes') ? 0 : partition.minNodes,
    maxNodes: qos.flags.includes('partitionmaxnodes') ? null : partition.maxNodes,
    maxTime: qos.flags.includes('partitiontimelimit') ? null : partition.maxTime,
  };
}
