import { at, upTo } from '../../base/lists';
import type { Environment } from '../../model/request';
import type { LaunchCall, LaunchedWorker } from './launch';

/** One node's share of a PyTorch job. */
export interface WorkerGroup {
  readonly host: number;
  readonly size: number;
  readonly nodeRank: number;
  readonly firstRank: number;
  readonly worldSize: number;
  readonly words: readonly string[];
  readonly variables: Environment;
}

/** None is bound. Each sees every GPU of its launcher, and by convention opens the one that LOCAL_RANK numbers. */
export function localWorkers({ hosts }: LaunchCall, group: WorkerGroup): LaunchedWorker[] {
  const { host, size, nodeRank, firstRank, worldSize, words, variables } = group;
  return upTo(size).map((localRank) => ({
    host,
    rank: firstRank + localRank,
    localRank,
    words,
    variables: {
      ...variables,
      LOCAL_RANK: String(localRank),
      RANK: String(firstRank + localRank),
      GROUP_RANK: String(nodeRank),
      LOCAL_WORLD_SIZE: String(size),
      WORLD_SIZE: String(worldSize),
    },
    cpus: null,
    device: at(hosts, host).gpus === 0 ? null : localRank,
  }));
}

export const conventionNotes = (launcher: string, workers: readonly LaunchedWorker[]): string[] =>
  workers.length > 1 && workers.some(({ device }) => device !== null)
    ? [`Each worker of ${launcher} is taken to open the GPU that its LOCAL_RANK numbers, as is usual.`]
    : [];

/** Where numbers are handed out as the copies meet, they usually follow Slurm's order. */
export function likelyNodeRank({ environment, here }: LaunchCall, nodes: number): number {
  // A batch script's own step has a negative id, or none.
  const inStep = Number(environment.SLURM_STEP_ID) >= 0 ? Number(environment.SLURM_PROCID) : NaN;
  return (Number.isInteger(inStep) ? inStep : here) % Math.max(1, nodes);
}
