import {
  cached,
  type Holding,
  type OfflineNode,
  type Simulation,
  type WorkKey,
  type WorkPhase,
  type WorkView,
} from '../../core';

export interface Shown {
  readonly work: WorkView;
  readonly phase: WorkPhase;
}

export interface Held extends Shown {
  readonly holding: Holding;
  /** Its place among the work's nodes. */
  readonly place: number;
}

/** Who holds what after some number of events. */
export interface Picture {
  /** Jobs come before their steps. */
  readonly nodes: ReadonlyMap<number, readonly Held[]>;
  /** All that runs or waits. */
  readonly live: ReadonlyMap<WorkKey, Shown>;
  readonly offline: ReadonlyMap<number, OfflineNode['state']>;
}

export const phaseAt = ({ phases }: WorkView, position: number): WorkPhase | undefined =>
  phases.findLast(({ event }) => event < position);

export const holdsResources = ({ state }: WorkPhase): boolean => state === 'running' || state === 'suspended';

export const isWaiting = ({ state }: WorkPhase): boolean => state === 'waiting' || state === 'pending';

export const isLive = (phase: WorkPhase): boolean => holdsResources(phase) || isWaiting(phase);

export const timeAt = ({ events }: Simulation, position: number): number => events[position - 1]?.time ?? 0;

export function pictureOf(works: readonly WorkView[], position: number, offline: readonly OfflineNode[] = []): Picture {
  const nodes = new Map<number, Held[]>();
  const live = new Map<WorkKey, Shown>();
  for (const work of works) {
    const phase = phaseAt(work, position);
    if (!phase || !isLive(phase)) continue;
    live.set(work.key, { work, phase });
    if (holdsResources(phase))
      phase.nodes.forEach((holding, place) =>
        cached(nodes, holding.node, () => []).push({ work, phase, holding, place }),
      );
  }
  return { nodes, live, offline: new Map(offline.map(({ node, state }) => [node, state])) };
}

export const pictureAt = (simulation: Simulation, position: number): Picture =>
  pictureOf(simulation.work, position, simulation.events[position - 1]?.offline ?? simulation.offlineAtStart);
