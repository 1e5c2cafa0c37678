import { cached, unique } from '../../base/lists';
import type { Association, Qos } from '../../model/accounting';
import type { Cluster, Partition } from '../../model/cluster';
import { CAPPING_NODES, TESTED_AT, type Stage } from './limit-table';
import { deniesOnLimit, inForce, limitsOver, seenAtSubmission, type Limit } from './limits-in-force';
import type { Owner } from './owner';

/** All that limits mean for the jobs of one association and QOS in one partition. */
export interface Terms extends Readonly<Record<Stage, readonly Limit[]>> {
  /** The least limit on nodes. */
  readonly nodeCap: Limit | null;
  /** The limits that count nodes which jobs share: the nearest on a group's, and those on a user's and an account's. */
  readonly onSharedNodes: readonly Limit[];
  /** `GrpTRESMins` and `GrpWall`. */
  readonly budgets: readonly Limit[];
  /** Those in which the jobs are counted, also where another limit takes the place of the tally's own. */
  readonly tallies: readonly string[];
  /** Those of them that count time, and whether what is spent there decays. */
  readonly timed: ReadonlyMap<string, boolean>;
  /** The tallies to which a job never gives back the time that it was promised. */
  readonly unreturned: readonly string[];
}

/** A limit of a QOS on one job's, user's or account's nodes takes the place of the association's on one job's. */
function nodeCapOf(onNodes: readonly Limit[]): Limit | null {
  const ofQos = CAPPING_NODES.flatMap((name) =>
    onNodes.filter((one) => one.holder.kind === 'qos' && one.limit === name),
  );
  const isReplaced = ofQos.some(({ scope }) => scope !== 'group');
  const ofAssociations = onNodes.filter(
    ({ holder, scope }) => holder.kind !== 'qos' && !(isReplaced && scope === 'job'),
  );
  const nearest = ofAssociations.find(({ scope }) => scope === 'group');
  const caps = [...ofQos, ...(nearest ? [nearest] : []), ...ofAssociations.filter(({ scope }) => scope === 'job')];
  return caps.sort((a, b) => a.allowed - b.allowed)[0] ?? null;
}

/** priority/basic may settle an ended job's minutes with its own QOS and its associations, but not with its partition's QOS. */
function unreturnedOf(limits: readonly Limit[], { qos }: Owner, { settings }: Cluster): string[] {
  if (settings.scheduling.priority.plugin !== 'basic' || settings.rules.partitionQosGetsMinutesBack) return [];
  const ofPartition = limits.filter(({ holder }) => holder.kind === 'qos' && holder.name !== qos?.name);
  return unique(ofPartition.flatMap(({ tally }) => tally ?? []));
}

function termsOf(owner: Owner, partition: Partition, cluster: Cluster): Terms {
  const sources = limitsOver(owner, partition, cluster);
  const all = sources.flatMap(({ limits }) => limits);
  const onNodes = inForce(sources, CAPPING_NODES).filter(({ tres }) => tres === 'node');
  const onGroup = onNodes.find(({ scope }) => scope === 'group');
  const isStrict = deniesOnLimit(owner, partition, cluster);
  const decays = ({ holder }: Limit): boolean =>
    holder.kind !== 'qos' || !cluster.accounting.database?.qos.get(holder.name)?.flags.includes('nodecay');
  return {
    submission: inForce(seenAtSubmission(sources, cluster), TESTED_AT.submission).filter(
      ({ measure }) => isStrict || measure === 'submitted',
    ),
    beforeSelection: inForce(sources, TESTED_AT.beforeSelection),
    afterSelection: inForce(sources, TESTED_AT.afterSelection),
    nodeCap: nodeCapOf(onNodes),
    onSharedNodes: onNodes.filter((one) => one === onGroup || one.scope === 'user' || one.scope === 'account'),
    budgets: inForce(sources, ['GrpTRESMins', 'GrpWall']),
    tallies: unique(all.flatMap(({ tally }) => tally ?? [])),
    unreturned: unreturnedOf(all, owner, cluster),
    timed: new Map(
      all.flatMap((one) => (one.tally && one.measure.includes('minutes') ? [[one.tally, decays(one)]] : [])),
    ),
  };
}

/** Works out the terms once for each association, QOS and partition. It serves one cluster. */
export class LimitBook {
  private readonly known = new Map<Association | string, Map<Qos | null, Map<Partition, Terms>>>();

  constructor(private readonly cluster: Cluster) {}

  termsFor(owner: Owner, partition: Partition): Terms {
    const who = owner.association ?? `${owner.user} ${owner.account}`;
    const byQos = cached(this.known, who, () => new Map<Qos | null, Map<Partition, Terms>>());
    const byPartition = cached(byQos, owner.qos, () => new Map<Partition, Terms>());
    return cached(byPartition, partition, () => termsOf(owner, partition, this.cluster));
  }
}
