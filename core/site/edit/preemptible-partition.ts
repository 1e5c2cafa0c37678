import { unique } from '../../base/lists';
import { fail, succeed, type Result } from '../../base/result';
import type { Partition } from '../../model/cluster';
import type { TextEdit } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import { liesOver } from '../../slurm/controller/preemption';
import { findPair } from '../../syntax/config/statements';
import { copyLine, insertAfter, setPairs } from '../../syntax/config/text-edits';
import { recordsOf, type ConfigRecord } from '../load/records';
import { setSetting, setWords } from './set-setting';
import { withEdits, type Site } from './site';

/** A change to how the queue is run, with what an admin has to know of it. */
export interface QueueChange {
  readonly source: ClusterSource;
  /** Everything that it changes, in one line. */
  readonly words: string;
  /** What else follows from it on a real cluster. */
  readonly cautions: readonly string[];
}

export const recordOf = ({ statements }: Site, { name }: Partition): ConfigRecord[] =>
  recordsOf(statements, 'partitionname').filter(({ head }) => head.value === name);

function nameUnder({ cluster }: Site, { name }: Partition): string {
  let lower = `${name}-preempt`;
  for (let count = 2; cluster.partitions.some((other) => other.name === lower); count++)
    lower = `${name}-preempt${count}`;
  return lower;
}

/** It stands right after its model, so that the same DEFAULT lines hold for it. Limits and access are the model's too. */
function lowerLine(site: Site, partition: Partition, { statement, pairs }: ConfigRecord): TextEdit {
  const inherited = pairs.filter((pair) => !statement.pairs.includes(pair));
  const line = copyLine(site.source.files, statement, {
    PartitionName: nameUnder(site, partition),
    Default: findPair(inherited, 'default') ? 'NO' : null,
    Alternate: null,
    Priority: null,
    PriorityTier: '0',
    PreemptMode: 'REQUEUE',
  });
  return insertAfter(statement, line);
}

/** Those whose jobs would begin to be preempted, were preemption turned on. */
const exposedPartitions = ({ cluster: { partitions } }: Site): Partition[] =>
  partitions.filter((own) => own.preemptMode !== 'off' && partitions.some((other) => liesOver(other, own)));

function obstacleTo({ cluster }: Site, partitions: readonly Partition[]): string | null {
  if (cluster.settings.scheduling.preempt.plugin === 'qos')
    return 'This cluster preempts by QOS, and Slurm takes only one PreemptType.';
  const lowest = partitions.find(({ priorityTier }) => priorityTier === 0);
  if (lowest) return `Partition ${lowest.name} has PriorityTier=0, so none can lie below it.`;
  const relative = partitions.find(({ qos }) =>
    cluster.accounting.database?.qos.get(qos ?? '')?.flags.includes('relative'),
  );
  return relative
    ? `The QOS of partition ${relative.name} has the flag Relative, so no other partition may have it.`
    : null;
}

/** Gives each of `partitions` a twin of the lowest tier, whose jobs are requeued to make room. No other job becomes preemptible. */
export function addPreemptiblePartitions(site: Site, partitions: readonly Partition[]): Result<QueueChange, string> {
  const obstacle = obstacleTo(site, partitions);
  if (obstacle !== null) return fail(obstacle);
  const isOff = site.cluster.settings.scheduling.preempt.plugin === 'none';
  const spared = isOff ? exposedPartitions(site) : [];
  const source = withEdits(site.source, [
    ...spared
      .flatMap((own) => recordOf(site, own))
      .flatMap(({ statement }) => setPairs(statement, { PreemptMode: 'OFF' })),
    ...partitions.flatMap((own) => recordOf(site, own).map((record) => lowerLine(site, own, record))),
  ]);
  let { files } = source;
  if (isOff) {
    files = setSetting(files, 'slurm.conf', 'PreemptType', 'preempt/partition_prio');
    files = setWords(files, 'PreemptMode', /^(off|cancel|suspend)$/i, ['REQUEUE']);
  }
  const names = partitions.map((own) => nameUnder(site, own));
  const words = [
    `Preemptible ${names.length > 1 ? 'partitions' : 'partition'} ${names.join(', ')}`,
    ...(isOff ? ['with PreemptType=preempt/partition_prio and PreemptMode=REQUEUE'] : []),
    ...(spared.length > 0 ? [`but PreemptMode=OFF in ${spared.map(({ name }) => name).join(', ')}`] : []),
  ].join(' ');
  const cautions = [
    `Users have to send their preemptible jobs to ${names.join(' or ')} themselves, with -p and --requeue.`,
    ...unique(partitions.flatMap(({ qos }) => qos ?? [])).map(
      (qos) => `Preemptible jobs count against the limits of QOS ${qos}, as the others do.`,
    ),
  ];
  return succeed({ source: { ...source, files }, words, cautions });
}
