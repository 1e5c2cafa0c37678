import * as Bits from '../../base/bitmap';
import { formatHostlist } from '../../base/hostlist';
import { at, unique } from '../../base/lists';
import { formatRanges } from '../../base/ranges';
import type { Cluster } from '../../model/cluster';
import { parseGresList } from '../../syntax/config/gres-list';
import { findPair, type Pair } from '../../syntax/config/statements';
import { insertAt, replaceValue, setPairs, writeLine } from '../../syntax/config/text-edits';
import { fixWith, startOf, type Findings } from './findings';
import { widenToSocket } from './gres-affinity';
import type { LoadedType } from './nodes';

function adviseOnGresTypes(
  { record }: LoadedType,
  { settings }: Cluster,
  pairs: readonly Pair[],
  findings: Findings,
): void {
  const declaration = findPair(record.pairs, 'gres');
  const missing = unique(parseGresList(declaration?.value ?? '').map(({ name }) => name)).filter(
    (name) => !settings.gresTypes.includes(name),
  );
  if (!declaration || missing.length === 0) return;
  const [setting, all] = [findPair(pairs, 'grestypes'), [...settings.gresTypes, ...missing].join(',')];
  const edit = setting ? replaceValue(setting, all) : insertAt('slurm.conf', 0, writeLine({ GresTypes: all }));
  findings.warn(
    'grestypes-missing',
    declaration,
    `GresTypes does not list ${missing.join(' or ')}, so no job can ask for it.`,
    fixWith(`Set GresTypes=${all}`, edit),
  );
}

function adviseOnAffinity({ type, names, gresLines }: LoadedType, findings: Findings): void {
  const gpus = type.gres.find(({ name }) => name === 'gpu')?.devices ?? [];
  for (const { statement } of type.sockets > 1 ? gresLines : []) {
    const own = gpus.filter(({ line }) => line?.file === statement.file && line.line === statement.line);
    if (own.length === 0) continue;
    const real = unique(
      own.flatMap(({ index }) => type.hardware.gpuCores[index] ?? []).map((near) => widenToSocket(near, type)),
    );
    const range = real.length === 1 ? formatRanges(Bits.members(at(real, 0))) : null;
    const fix =
      range === null ? undefined : fixWith(`Set Cores=${range}`, ...setPairs(statement, { Cores: range, CPUs: null }));
    const { cores } = at(own, 0);
    if (cores === null && !gresLines.some(({ autoDetect }) => autoDetect !== null && autoDetect !== 'off')) {
      findings.warn(
        'affinity-missing',
        statement,
        'Without Cores=, Slurm does not know which socket these GPUs sit on, and gives a job any cores.',
        fix,
      );
    } else if (cores !== null && cores !== Bits.EMPTY && real.some((near) => !Bits.overlaps(near, cores))) {
      findings.warn(
        'affinity-wrong',
        statement,
        `On ${formatHostlist(names)} a GPU of this line sits on another socket than Cores= says.`,
        fix,
      );
    }
  }
}

function adviseOnMemory(
  cluster: Cluster,
  types: readonly LoadedType[],
  pairs: readonly Pair[],
  findings: Findings,
): void {
  const { select, defaultMemory, maxMemory } = cluster.settings;
  if (!select.tracksMemory || select.plugin === 'linear') return;
  for (const { record } of types.filter(({ type }) => type.memory === 1)) {
    findings.warn('memory-missing', record.head, 'Without RealMemory, Slurm counts 1 MiB on these nodes.');
  }
  const lacking = cluster.partitions.some(
    (partition) => !partition.defaultMemory && !partition.maxMemory && partition.oversubscribe.mode !== 'exclusive',
  );
  if (defaultMemory || maxMemory || !lacking || types.length === 0) return;
  const perCpu = types.reduce((least, { type }) => Math.min(least, Math.floor(type.memory / type.cpus)), Infinity);
  const fix =
    perCpu > 0
      ? fixWith(`Set DefMemPerCPU=${perCpu}`, insertAt('slurm.conf', 0, `DefMemPerCPU=${perCpu}\n`))
      : undefined;
  const place = findPair(pairs, 'selecttypeparameters') ?? startOf('slurm.conf');
  findings.warn(
    'no-default-memory',
    place,
    'There is no default memory, so a job without --mem takes all of each node’s memory and keeps other jobs off it.',
    fix,
  );
}

/** What Slurm accepts and an admin will regret. */
export function advise(
  cluster: Cluster,
  types: readonly LoadedType[],
  settings: readonly Pair[],
  findings: Findings,
): void {
  for (const type of types) {
    adviseOnGresTypes(type, cluster, settings, findings);
    adviseOnAffinity(type, findings);
  }
  adviseOnMemory(cluster, types, settings, findings);
  if (!cluster.partitions.some(({ isDefault }) => isDefault) && types.length > 0) {
    findings.warn(
      'no-default-partition',
      startOf('slurm.conf'),
      'No partition has Default=YES, so every job must name one with -p.',
    );
  }
}
