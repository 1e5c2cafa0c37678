import { counted, sumBy, type Holding, type OfflineNode } from '../../core';
import type { Held } from './picture';

/** What jobs hold. A core or a GPU counts once, however many jobs have it. */
export interface Totals {
  /** By jobs that run. */
  readonly cores: number;
  /** Those of `cores` that several jobs have. */
  readonly sharedCores: number;
  /** Those that suspended jobs will resume on. */
  readonly suspendedCores: number;
  readonly gpus: number;
  /** Those of `gpus` that are held as MPS or shards. */
  readonly sharedGpus: number;
  readonly memory: number;
}

export const NOTHING_HELD: Totals = { cores: 0, sharedCores: 0, suspendedCores: 0, gpus: 0, sharedGpus: 0, memory: 0 };

export const addTotals = (a: Totals, b: Totals, sign: 1 | -1): Totals => ({
  cores: a.cores + sign * b.cores,
  sharedCores: a.sharedCores + sign * b.sharedCores,
  suspendedCores: a.suspendedCores + sign * b.suspendedCores,
  gpus: a.gpus + sign * b.gpus,
  sharedGpus: a.sharedGpus + sign * b.sharedGpus,
  memory: a.memory + sign * b.memory,
});

export const isSuspended = ({ phase }: Pick<Held, 'phase'>): boolean => phase.state === 'suspended';

/** A job that runs, or a step with tasks that run on this node. */
export const isActive = ({ work, phase, holding }: Pick<Held, 'work' | 'phase' | 'holding'>): boolean =>
  phase.state === 'running' && (work.kind === 'job' || holding.tasks > 0);

const distinctCores = (holdings: readonly Holding[]): number =>
  holdings.length <= 1 ? (holdings[0]?.cores.length ?? 0) : new Set(holdings.flatMap(({ cores }) => cores)).size;

function repeatedCores(holdings: readonly Holding[]): number {
  const [seen, again] = [new Set<number>(), new Set<number>()];
  for (const { cores } of holdings) for (const core of cores) (seen.has(core) ? again : seen).add(core);
  return again.size;
}

/** On one node. */
export function totalsOf(held: readonly Held[] | undefined): Totals {
  if (!held) return NOTHING_HELD;
  const running: Holding[] = [];
  const suspended: Holding[] = [];
  let inShares: Set<number> | undefined;
  let [wholeGpus, cores, memory] = [0, 0, 0];
  for (const one of held) {
    if (one.work.kind !== 'job') continue;
    (isSuspended(one) ? suspended : running).push(one.holding);
    cores += one.cores;
    memory += one.holding.memory;
    for (const { name, count, shares, devices } of one.holding.gres) {
      if (shares) for (const device of devices) (inShares ??= new Set()).add(device);
      else if (name === 'gpu') wholeGpus += count;
    }
  }
  const overlapping = sumBy(running, (holding) => holding.cores.length) > cores;
  const sharedGpus = inShares?.size ?? 0;
  return {
    cores,
    sharedCores: overlapping ? repeatedCores(running) : 0,
    suspendedCores: distinctCores(suspended),
    gpus: wholeGpus + sharedGpus,
    sharedGpus,
    memory,
  };
}

/** Counts each core of a node for the first job and the first step that is active on it. */
export function withCoresCounted(held: readonly Held[]): readonly Held[] {
  const alone = held.length === 1 || (held.length === 2 && held[1]?.work.kind === 'step');
  const seen = alone ? null : { job: new Set<number>(), step: new Set<number>() };
  return held.map((one) => {
    let cores = isActive(one) ? one.holding.cores.length : 0;
    if (seen && cores > 0) {
      const taken = seen[one.work.kind];
      const before = taken.size;
      for (const core of one.holding.cores) taken.add(core);
      cores = taken.size - before;
    }
    return cores === one.cores ? one : { ...one, cores };
  });
}

/** As sinfo has it: a drained node is draining while a job runs or keeps memory there. */
export function offlineWord(state: OfflineNode['state'], held: readonly Held[]): string {
  const inUse = held.some((one) => one.work.kind === 'job' && (!isSuspended(one) || one.holding.memory > 0));
  return state === 'drained' && inUse ? 'draining' : state;
}

/** Who has a node, for its title: "job 3 · 8 cores free". `usable` are its cores that are not reserved. */
export function tenantWords(held: readonly Held[], usable: number): string {
  const jobs = held.filter(({ work }) => work.kind === 'job');
  if (jobs.length === 0) return 'idle';
  const name = (some: readonly Held[]): string =>
    some.length === 1 ? `job ${some[0]?.phase.label}` : counted(some.length, 'job');
  const [running, suspended] = [jobs.filter(isActive), jobs.filter(isSuspended)];
  const free = usable - totalsOf(jobs).cores;
  const words = [
    running.length > 0 && name(running),
    suspended.length > 0 && `${name(suspended)} suspended`,
    free > 0 && `${counted(free, 'core')} free`,
  ];
  return words.filter(Boolean).join(' · ');
}
