import { cached } from '../base/lists';

type Stretch = [first: number, count: number];

const known = new WeakMap<readonly number[], Map<number, Stretch[]>>();

/** Cores as unbroken runs that stay within a socket. Nodes that are held alike share one list, and so one answer. */
export const toRuns = (cores: readonly number[], coresPerSocket: number): readonly Stretch[] =>
  cached(
    cached(known, cores, () => new Map<number, Stretch[]>()),
    coresPerSocket,
    () => {
      const runs: Stretch[] = [];
      for (const core of cores.toSorted((a, b) => a - b)) {
        const open = runs.at(-1);
        if (open && core === open[0] + open[1] && core % coresPerSocket !== 0) open[1]++;
        else runs.push([core, 1]);
      }
      return runs;
    },
  );
