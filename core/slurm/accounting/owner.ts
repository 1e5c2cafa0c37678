import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Accounting, AccountingDatabase, Association, Qos } from '../../model/accounting';
import type { Cluster, Partition } from '../../model/cluster';
import type { LimitDecision } from '../../model/decision/limit';
import type { JobRequest } from '../../model/request';
import type { ReleaseRules } from '../../releases/rules';
import { ERRORS } from '../errors';
import type { GresDemand } from '../gres/demand';

/** Whose a job is. Where the plan lists no users or no QOS, that part is null, and the names are those that the job gives. */
export interface Owner {
  readonly user: string | null;
  /** The command names no user, so one was taken from the database. */
  readonly isAssumed: boolean;
  readonly account: string | null;
  readonly association: Association | null;
  readonly qos: Qos | null;
  /** The rest of a list in `--qos`, by falling priority. */
  readonly otherQos: readonly Qos[];
}

/** As much of an admitted job as accounting looks at. */
export interface OwnedJob {
  readonly request: JobRequest;
  readonly demands: readonly GresDemand[];
  readonly partitions: readonly Partition[];
  readonly owner: Owner;
}

export interface PolicyRefusal {
  readonly error: string;
  readonly decisions: readonly LimitDecision[];
}

export const refusedFor = (error: string, decision: LimitDecision): PolicyRefusal => ({ error, decisions: [decision] });

/** All that is known of a job's owner without a database. */
export const ownerByName = ({ user, account }: JobRequest): Owner => ({
  user,
  isAssumed: false,
  account: account?.toLowerCase() ?? null,
  association: null,
  qos: null,
  otherQos: [],
});

/** The association and the accounts above it, up to root. */
export function lineageOf(association: Association | null): Association[] {
  return association ? [association, ...lineageOf(association.parent)] : [];
}

/** The QOS whose limits hold for a job. The partition's comes before the job's, unless that has `OverPartQOS`. */
export function qosInOrder({ qos }: Owner, partition: Partition, { accounting }: Cluster): Qos[] {
  const ofPartition = partition.qos === null ? null : accounting.database?.qos.get(partition.qos);
  const both = qos?.flags.includes('overpartqos') ? [qos, ofPartition] : [ofPartition, qos];
  return unique(both.flatMap((one) => one ?? []));
}

export interface Site extends Pick<Accounting, 'enforces'> {
  readonly database: AccountingDatabase;
  readonly partitions: readonly Partition[];
  readonly rules: ReleaseRules;
}

/** One that is tied to the partition comes before the user's general one. */
function associationIn(own: readonly Association[], account: string | null, partition: string): Association | null {
  const inAccount = own.filter((association) => association.account === account);
  const tiedTo = (name: string | null): Association | undefined =>
    inAccount.find((one) => (one.partition?.toLowerCase() ?? null) === name);
  return tiedTo(partition.toLowerCase()) ?? tiedTo(null) ?? null;
}

/** Where associations are not enforced, an account that the user lacks gives way to the user's default. */
function findAssociation(
  user: string,
  named: string | null,
  partitions: readonly string[],
  { database, enforces }: Site,
): Result<Association | null, PolicyRefusal> {
  const own = database.associationsOf.get(user.toLowerCase()) ?? [];
  const usual = database.defaultAccounts.get(user.toLowerCase()) ?? null;
  const [partition = ''] = partitions;
  const account = named ?? usual;
  const found =
    associationIn(own, account, partition) ?? (enforces.associations ? null : associationIn(own, usual, partition));
  if (!found && enforces.associations) {
    const accounts = unique(own.map((association) => association.account));
    return fail(refusedFor(ERRORS.account, { kind: 'no-association', user, account, partition, accounts }));
  }
  return found && partitions.some((name) => associationIn(own, found.account, name) !== found)
    ? fail(refusedFor(ERRORS.partitionAssociation, { kind: 'association-by-partition', user }))
    : succeed(found);
}

function defaultQos(association: Association | null, { associations: [root] }: AccountingDatabase): string {
  const onlyOne = association?.qos.length === 1 ? association.qos[0] : null;
  return association?.defaultQos ?? onlyOne ?? root?.defaultQos ?? 'normal';
}

/** Of a list in `--qos` each has to be valid. That of the highest priority comes first. */
function findQos(
  { qos: named, reservation }: JobRequest,
  association: Association | null,
  { database, enforces, partitions, rules }: Site,
): Result<Qos[], PolicyRefusal> {
  const text = named?.toLowerCase() || defaultQos(association, database);
  const written = rules.jobsListSeveralQos ? text.split(',') : [text];
  const names = unique(written.filter(Boolean));
  const isList = written.length > 1;
  const faultOf = (name: string): Extract<LimitDecision, { kind: 'qos-refused' }>['why'] | null => {
    const flags = database.qos.get(name)?.flags;
    if (!flags) return enforces.qos || isList ? 'unknown' : null;
    if (enforces.qos && association && !association.qos.includes(name)) return 'not-granted';
    if (flags.includes('relative') && partitions.some(({ qos }) => qos === name)) return 'relative';
    if (flags.includes('requiresreservation') && reservation === null) return 'needs-reservation';
    return isList && names.length === 1 ? 'repeated' : null;
  };
  for (const qos of names) {
    const why = faultOf(qos);
    const granted = association?.qos ?? [];
    if (why) return fail(refusedFor(ERRORS.qos, { kind: 'qos-refused', qos, isDefault: !named, why, granted }));
  }
  const found = names.flatMap((name) => database.qos.get(name) ?? []);
  return succeed(found.sort((a, b) => b.priority - a.priority));
}

/** The association and the QOS under which `user` would run a job. `partitions` are in the order in which they are tried. */
export function ownerAs(
  user: string | null,
  request: JobRequest,
  partitions: readonly Partition[],
  site: Site,
): Result<Owner, PolicyRefusal> {
  const named = request.account?.toLowerCase() ?? null;
  const names = partitions.map(({ name }) => name);
  const found = user !== null && site.database.listsUsers ? findAssociation(user, named, names, site) : succeed(null);
  if (!found.ok) return found;
  const association = found.value;
  const qos = findQos(request, association, site);
  if (!qos.ok) return qos;
  const account = association?.account ?? named;
  const [first = null, ...otherQos] = qos.value;
  return succeed({ user, isAssumed: user !== request.user, account, association, qos: first, otherQos });
}
