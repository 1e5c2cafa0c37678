import type { Workload } from '../../plan/plan';
import { settingsOf } from '../../site/load/config-files';
import type { LoadedCluster } from '../../site/load/load-cluster';
import { recordsOf, type ConfigRecord } from '../../site/load/records';
import { findPair } from '../../syntax/config/statements';
import { partitionsUsedBy } from '../workload/kinds';
import type { Candidate } from './choices';

/** A default that a candidate sets, and where it has to stand for the workload's jobs to get it. */
export interface DefaultChange {
  readonly key: string;
  /** Null takes it away. */
  readonly value: string | null;
  /** The key that Slurm allows only in its place, where that is set. */
  readonly replaces: string | null;
  /** None where it is the cluster's. */
  readonly partitions: readonly ConfigRecord[];
}

/** A partition's own default wins over the cluster's. Where the workload meets one, only its partitions are changed. */
export function defaultsOf(loaded: LoadedCluster, workload: Workload, candidate: Candidate): DefaultChange[] {
  const { cpusPerGpu, defaultMemory } = candidate;
  const names = partitionsUsedBy(workload.kinds, loaded.cluster).map(({ name }) => name);
  const used = recordsOf(loaded.statements, 'partitionname').filter(({ head }) => names.includes(head.value));
  function placed(key: string, value: number, rival?: string): DefaultChange {
    const keys = (rival ? [key, rival] : [key]).map((name) => name.toLowerCase());
    const partitions = used.some(({ pairs }) => findPair(pairs, ...keys)) ? used : [];
    const pairs = partitions.length > 0 ? partitions.flatMap((record) => record.pairs) : settingsOf(loaded.statements);
    const replaces = rival && findPair(pairs, rival.toLowerCase()) ? rival : null;
    return { key, value: value > 0 ? String(value) : null, replaces, partitions };
  }
  const changes = cpusPerGpu === undefined ? [] : [placed('DefCpuPerGPU', cpusPerGpu)];
  if (defaultMemory?.per === 'GPU') changes.push(placed('DefMemPerGPU', defaultMemory.mebibytes));
  if (defaultMemory?.per === 'CPU') changes.push(placed('DefMemPerCPU', defaultMemory.mebibytes, 'DefMemPerNode'));
  return changes;
}
