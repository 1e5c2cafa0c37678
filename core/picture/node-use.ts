import { counted } from '../base/units';
import type { OfflineNode } from '../service/views/simulation-view';
import type { Held } from './held';

/** What jobs hold. A core or a GPU counts once, however many jobs have it. */
export interface HeldTotals {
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

export const NOTHING_HELD: HeldTotals = {
  cores: 0,
  sharedCores: 0,
  suspendedCores: 0,
  gpus: 0,
  sharedGpus: 0,
  memory: 0,
};

export const isSuspended = ({ phase }: Pick<Held, 'phase'>): boolean => phase.state === 'suspended';

/** A job that runs, or a step with tasks that run on this node. */
export const isActive = ({ work, phase, holding }: Pick<Held, 'work' | 'phase' | 'holding'>): boolean =>
  phase.state === 'running' && (work.kind === 'job' || holding.tasks > 0);

/** A set of one node's cores that is emptied at no cost, as a frame may go through ten thousand nodes. */
export class CoreSet {
  private readonly marks: number[] = [];
  private mark = 1;

  clear(): void {
    this.mark++;
  }

  /** Gives how many were new. */
  add(cores: readonly number[]): number {
    const { marks, mark } = this;
    let added = 0;
    for (const core of cores) {
      while (marks.length <= core) marks.push(0);
      if (marks[core] !== mark) added++;
      marks[core] = mark;
    }
    return added;
  }
}

/** Counts each core of a node for the first job and the first step that is active on it. The sets are room to work in. */
export function withCoresCounted(held: readonly Held[], ofJobs: CoreSet, ofSteps: CoreSet): readonly Held[] {
  // One job, and perhaps one step of it.
  const alone = held.length === 1 || (held.length === 2 && held[1]?.work.kind === 'step');
  ofJobs.clear();
  ofSteps.clear();
  let recounted = held;
  held.forEach((one, place) => {
    const own = isActive(one) ? one.holding.cores : [];
    const cores = alone ? own.length : (one.work.kind === 'job' ? ofJobs : ofSteps).add(own);
    if (cores !== one.cores) recounted = recounted.with(place, { ...one, cores });
  });
  return recounted;
}

function repeatedCores(jobs: readonly Held[]): number {
  const [seen, again] = [new Set<number>(), new Set<number>()];
  for (const core of jobs.flatMap(({ holding }) => holding.cores)) (seen.has(core) ? again : seen).add(core);
  return again.size;
}

/** Adds what is held of one node to `totals`, or takes it away. */
export function addHeld(
  totals: Record<keyof HeldTotals, number>,
  held: readonly Held[],
  sign: 1 | -1,
  suspended = new CoreSet(),
): void {
  let inShares: Set<number> | undefined;
  let overlapping = false;
  suspended.clear();
  for (const one of held) {
    if (one.work.kind !== 'job') continue;
    const { cores, memory, gres } = one.holding;
    if (isSuspended(one)) totals.suspendedCores += sign * suspended.add(cores);
    else overlapping ||= one.cores < cores.length;
    totals.cores += sign * one.cores;
    totals.memory += sign * memory;
    for (const { name, count, shares, devices } of gres) {
      if (shares) inShares = new Set([...(inShares ?? []), ...devices]);
      else if (name === 'gpu') totals.gpus += sign * count;
    }
  }
  if (overlapping)
    totals.sharedCores += sign * repeatedCores(held.filter((one) => one.work.kind === 'job' && isActive(one)));
  totals.gpus += sign * (inShares?.size ?? 0);
  totals.sharedGpus += sign * (inShares?.size ?? 0);
}

export function heldTotalsOf(held: readonly Held[]): HeldTotals {
  const totals = { ...NOTHING_HELD };
  addHeld(totals, held, 1);
  return totals;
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
  const free = usable - heldTotalsOf(jobs).cores;
  const words = [
    running.length > 0 && name(running),
    suspended.length > 0 && `${name(suspended)} suspended`,
    free > 0 && `${counted(free, 'core')} free`,
  ];
  return words.filter(Boolean).join(' · ');
}
