import { succeed, type Result } from '../../base/result';
import type { Cluster, Partition } from '../../model/cluster';
import type { JobRequest } from '../../model/request';
import { ownerAs, ownerByName, type Owner, type PolicyRefusal } from './owner';
import { closedTo, unlistedIn } from './partition-access';

/**
 * A command that names no user is taken to be typed by the first user other than root who may use the account, the QOS
 * and the partitions that it names. It is root's only where the database has no other user.
 */
export function findOwner(
  request: JobRequest,
  partitions: readonly Partition[],
  cluster: Cluster,
): Result<Owner, PolicyRefusal> {
  const { database } = cluster.accounting;
  const account = request.account?.toLowerCase() ?? null;
  if (!database) return succeed(ownerByName(request));
  const site = {
    database,
    enforces: cluster.accounting.enforces,
    partitions: cluster.partitions,
    rules: cluster.settings.rules,
  };
  if (request.user !== null || !database.listsUsers) return ownerAs(request.user, request, partitions, site);

  const suits = (owner: Owner): boolean =>
    (account === null || owner.account === account) &&
    partitions.every((one) => !closedTo(request, owner, one) && !unlistedIn(request, owner, one, cluster));
  let nearest: Result<Owner, PolicyRefusal> | null = null;
  for (const user of database.associationsOf.keys()) {
    if (user === 'root') continue;
    const found = ownerAs(user, request, partitions, site);
    if (found.ok && suits(found.value)) return found;
    if (!nearest || progress(found) > progress(nearest)) nearest = found;
  }
  return nearest ?? ownerAs('root', request, partitions, site);
}

/** Where nobody suits, the job is told what stops the user who gets furthest. */
function progress(found: Result<Owner, PolicyRefusal>): number {
  if (found.ok) return 2;
  return found.problem.decisions.some(({ kind }) => kind === 'qos-refused') ? 1 : 0;
}
