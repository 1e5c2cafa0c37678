import type { Cluster, Partition } from '../../model/cluster';
import type { AccessRule, LimitHit, LimitReason } from '../../model/decision/limit';
import type { JobRequest } from '../../model/request';
import { ERRORS } from '../errors';
import { lineageOf, type Owner } from './owner';

export interface Barred extends LimitHit {
  readonly error: string;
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

function qosDetail({ name: partition, access: { allowQos, denyQos } }: Partition, qos: string): string {
  const list = (allowQos ?? denyQos ?? []).join(',');
  if (qos === '') return `Job's QOS not known, so it can't use this partition (${partition} allows ${list})`;
  const rule = allowQos ? `allows ${list} not` : `denies ${list} including`;
  return `Job's QOS not permitted to use this partition (${partition} ${rule} ${qos})`;
}

/** AllowQos and DenyQos. With no listing of users the default QOS is unknown, and a job that relies on it is let in. */
export function unlistedQos(
  request: JobRequest,
  owner: Owner,
  partition: Partition,
  { accounting }: Cluster,
): Barred | null {
  const { allowQos, denyQos } = partition.access;
  if ((!allowQos && !denyQos) || !accounting.hasDaemon) return null;
  const names = accounting.database?.listsUsers
    ? [owner.qos?.name ?? '']
    : (request.qos?.toLowerCase().split(',') ?? []);
  const qos = names.find((name) => (allowQos ? !allowQos.includes(name) : denyQos?.includes(name)));
  if (qos === undefined) return null;
  const barred = barredBy(allowQos ? 'AllowQos' : 'DenyQos', partition, qos || null, allowQos ?? denyQos ?? []);
  return { ...barred, reasonDetail: qosDetail(partition, qos) };
}

/** AllowAccounts and DenyAccounts count only where associations are enforced, and speak for sub-accounts too. */
function unlistedAccount(
  { account, association }: Owner,
  partition: Partition,
  { accounting }: Cluster,
): Barred | null {
  const { allowAccounts, denyAccounts } = partition.access;
  const listed = allowAccounts ?? denyAccounts;
  if (!listed || account === null || !accounting.hasDaemon || !accounting.enforces.associations) return null;
  const above = association ? lineageOf(association).map((one) => one.account) : [account, 'root'];
  const isNamed = above.some((name) => listed.includes(name));
  if (allowAccounts) return isNamed ? null : barredBy('AllowAccounts', partition, account, listed, !association);
  return isNamed ? barredBy('DenyAccounts', partition, account, listed) : null;
}

export const unlistedIn = (request: JobRequest, owner: Owner, partition: Partition, cluster: Cluster): Barred | null =>
  unlistedQos(request, owner, partition, cluster) ?? unlistedAccount(owner, partition, cluster);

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
