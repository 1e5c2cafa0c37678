import type { Cluster } from '../../model/cluster';
import type { Files } from '../../plan/plan';
import { findPair, type Pair } from '../../syntax/config/statements';
import { replaceValue } from '../../syntax/config/text-edits';
import { fixWith, startOf, type Findings } from './findings';
import { appendTo } from './line-fixes';
import type { LoadedType } from './nodes';

function adviseOnMemory(
  cluster: Cluster,
  types: readonly LoadedType[],
  pairs: readonly Pair[],
  files: Files,
  findings: Findings,
): void {
  const { select, defaultMemory, maxMemory } = cluster.settings;
  if (!select.tracksMemory || select.plugin === 'linear') return;
  for (const { record } of types.flatMap(({ type, groups }) => (type.memory === 1 ? groups : []))) {
    findings.warn('memory-missing', record.head, 'Without RealMemory, Slurm counts 1 MiB on these nodes.');
  }
  const lacking = cluster.partitions.some(
    (partition) => !partition.defaultMemory && !partition.maxMemory && partition.oversubscribe.mode !== 'exclusive',
  );
  if (defaultMemory || maxMemory || !lacking || types.length === 0) return;
  const perCpu = types.reduce((least, { type }) => Math.min(least, Math.floor(type.memory / type.cpus)), Infinity);
  const zero = findPair(pairs, 'defmempercpu');
  const edit = zero ? replaceValue(zero, String(perCpu)) : appendTo(files, 'slurm.conf', `DefMemPerCPU=${perCpu}\n`);
  // DefMemPerNode would overrule it.
  const helps = perCpu > 0 && !findPair(pairs, 'defmempernode');
  findings.warn(
    'no-default-memory',
    findPair(pairs, 'selecttypeparameters') ?? startOf('slurm.conf'),
    'There is no default memory, so a job without --mem takes all of each node’s memory and keeps other jobs off it.',
    helps ? fixWith(`Set DefMemPerCPU=${perCpu}`, edit) : undefined,
  );
}

/** What Slurm accepts and an admin will regret. */
export function advise(
  cluster: Cluster,
  types: readonly LoadedType[],
  settings: readonly Pair[],
  files: Files,
  findings: Findings,
): void {
  adviseOnMemory(cluster, types, settings, files, findings);
  if (!cluster.partitions.some(({ isDefault }) => isDefault) && types.length > 0) {
    findings.warn(
      'no-default-partition',
      startOf('slurm.conf'),
      'No partition has Default=YES, so every job must name one with -p.',
    );
  }
}
