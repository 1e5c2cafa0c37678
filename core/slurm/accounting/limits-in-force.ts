import type { Association, Qos } from '../../model/accounting';
import type { Cluster, Partition } from '../../model/cluster';
import type { LimitHolder, LimitName, LimitReached, LimitScope } from '../../model/decision/limit';
import type { Tres } from '../../model/tres';
import { partitionTres } from './job-tres';
import { reasonOf } from './limit-reasons';
import { FACTORED, LIMITS } from './limit-table';
import { lineageOf, qosInOrder, type Owner } from './owner';

/** One limit on one TRES, as it holds for the jobs of one owner in one partition. */
export interface Limit extends Omit<LimitReached, 'used' | 'asked'> {
  /** Names the jobs that count against it; null for a limit on each job. */
  readonly tally: string | null;
}

/** A QOS, or an association. */
export interface Source {
  readonly holder: LimitHolder;
  readonly limits: readonly Limit[];
}

export const enforcesLimits = ({ accounting }: Cluster): boolean =>
  accounting.enforces.limits && accounting.database !== null;

const BUILT_IN = ['cpu', 'mem', 'energy', 'node', 'billing'];

/** Slurm's own TRES come first, and the rest by name. */
function byTresOrder(a: string, b: string): number {
  const place = (name: string): number => (BUILT_IN.includes(name) ? BUILT_IN.indexOf(name) : BUILT_IN.length);
  return place(a) - place(b) || (a < b ? -1 : 1);
}

function amountsIn(setting: Tres | number | null | undefined, { accounting }: Cluster): [string | null, number][] {
  if (typeof setting === 'number') return [[null, setting]];
  return [...(setting ?? [])]
    .filter(([tres]) => accounting.trackedTres.includes(tres))
    .sort(([a], [b]) => byTresOrder(a, b));
}

function tallyName(holder: LimitHolder, scope: LimitScope, whose: string | null): string | null {
  if (scope === 'job') return null;
  return JSON.stringify(holder.kind === 'qos' ? [holder.name, scope, whose] : [holder]);
}

function limitsOf(
  holder: LimitHolder,
  owner: Owner,
  amounts: (limit: LimitName) => [tres: string | null, allowed: number][],
): Source {
  const limits = (Object.keys(LIMITS) as LimitName[]).flatMap((limit) =>
    amounts(limit).map(([tres, allowed]): Limit => {
      const { measure, scope, reason: pattern } = LIMITS[limit];
      const whose = scope === 'user' ? owner.user : scope === 'account' ? owner.account : null;
      const [reason, tally] = [reasonOf(pattern, holder.kind, tres), tallyName(holder, scope, whose)];
      return { kind: 'limit-reached', limit, measure, holder, scope, whose, tres, allowed, reason, tally };
    }),
  );
  return { holder, limits };
}

/** The whole cluster, as one partition. */
function allNodes(partition: Partition, { nodes }: Cluster): Partition {
  const nodesByType = new Map(nodes.map(({ type }) => [type, 0]));
  for (const { type } of nodes) nodesByType.set(type, (nodesByType.get(type) ?? 0) + 1);
  return { ...partition, nodes: nodes.map(({ index }) => index), nodesByType };
}

/** Under the `Relative` flag, limits on what jobs hold are percentages of the QOS's partition, or else of the cluster. */
function ofQos(qos: Qos, owner: Owner, partition: Partition, cluster: Cluster): Source {
  const isPartitions = partition.qos === qos.name;
  const whole = qos.flags.includes('relative')
    ? partitionTres(isPartitions ? partition : allNodes(partition, cluster), cluster)
    : null;
  const holder = { kind: 'qos', name: qos.name, partition: isPartitions ? partition.name : null } as const;
  return limitsOf(holder, owner, (limit) => {
    const amounts = amountsIn(LIMITS[limit].inQos?.(qos), cluster);
    if (!whole || !['tres', 'tres-per-node', 'least-tres'].includes(LIMITS[limit].measure)) return amounts;
    return amounts.map(([tres, percent]) => [tres, Math.floor(((whole.get(tres ?? '') ?? 0) * percent) / 100)]);
  });
}

function ofAssociation(association: Association, owner: Owner, factor: number, cluster: Cluster): Source {
  const { account, user, partition } = association;
  return limitsOf({ kind: 'association', account, user, partition }, owner, (limit) => {
    if (association !== owner.association && !limit.startsWith('Grp')) return [];
    const times = FACTORED.includes(limit) ? factor : 1;
    const amounts = amountsIn(LIMITS[limit].inAssociation?.(association), cluster);
    return amounts.map(([tres, allowed]) => [tres, Math.floor(allowed * times)]);
  });
}

/** Every limit that a job counts against: those of its QOS in their order, its association's, and those of the accounts above. */
export function limitsOver(owner: Owner, partition: Partition, cluster: Cluster): Source[] {
  if (!enforcesLimits(cluster)) return [];
  const qos = qosInOrder(owner, partition, cluster);
  const factor = qos.find(({ limitFactor }) => limitFactor !== null)?.limitFactor ?? 0;
  return [
    ...qos.map((one) => ofQos(one, owner, partition, cluster)),
    ...lineageOf(owner.association).map((one) => ofAssociation(one, owner, factor > 0 ? factor : 1, cluster)),
  ];
}

const replaces = (earlier: Limit, { limit, tres }: Limit): boolean =>
  earlier.holder.kind === 'qos' &&
  earlier.tres === tres &&
  (earlier.limit === limit || (LIMITS[limit].yieldsTo?.includes(earlier.limit) ?? false));

/**
 * The limits of some names that a job is held to, in the order in which they are tested. The first QOS to set a limit on a
 * TRES takes the place of the same limit further on, even where that is stricter.
 */
export function inForce(sources: readonly Source[], names: readonly LimitName[]): Limit[] {
  const all = sources.flatMap(({ limits }) => limits);
  const holding = all.filter((limit, place) => !all.slice(0, place).some((earlier) => replaces(earlier, limit)));
  return sources.flatMap(({ holder }) =>
    names.flatMap((name) => holding.filter((one) => one.holder === holder && one.limit === name)),
  );
}

const isGroupOrUserTres = ({ holder, limit }: Limit): boolean =>
  holder.kind === 'qos' && (limit === 'GrpTRES' || limit === 'MaxTRESPerUser');

/** At submission, either of `GrpTRES` and `MaxTRESPerUser` in a job's first QOS may hide both in its second. */
export function seenAtSubmission(sources: readonly Source[], { settings }: Cluster): readonly Source[] {
  if (settings.rules.submissionTestsBothQos) return sources;
  const hidden = sources[0]?.limits.filter(isGroupOrUserTres).map(({ tres }) => tres) ?? [];
  return sources.map(({ holder, limits }, place) => ({
    holder,
    limits: limits.filter((one) => place === 0 || !isGroupOrUserTres(one) || !hidden.includes(one.tres)),
  }));
}

/** Under `DenyOnLimit`, or with no QOS at all, a job that a limit would keep waiting for ever is refused. */
export function deniesOnLimit(owner: Owner, partition: Partition, cluster: Cluster): boolean {
  const qos = qosInOrder(owner, partition, cluster);
  return qos.length === 0 || qos.some(({ flags }) => flags.includes('denyonlimit'));
}
