import { cached } from '../../core';

type Run = [first: number, count: number];

const known = new WeakMap<readonly number[], Map<number, Run[]>>();

/** Cores as unbroken runs that stay within a socket. Nodes that are held alike share one list, and so one answer. */
export const toRuns = (cores: readonly number[], coresPerSocket: number): readonly Run[] =>
  cached(
    cached(known, cores, () => new Map<number, Run[]>()),
    coresPerSocket,
    () => {
      const runs: Run[] = [];
      for (const core of cores.toSorted((a, b) => a - b)) {
        const open = runs.at(-1);
        if (open && core === open[0] + open[1] && core % coresPerSocket !== 0) open[1]++;
        else runs.push([core, 1]);
      }
      return runs;
    },
  );
