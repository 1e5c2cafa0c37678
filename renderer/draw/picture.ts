import type { Holding, OfflineNode, Simulation, WorkKey, WorkPhase, WorkView } from '../../core';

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

const NO_ONE: Pick<Picture, 'nodes' | 'live'> = { nodes: new Map(), live: new Map() };

/** `near` is any earlier picture of the same work. Only the nodes that differ from it are worked out again. */
export function pictureOf(
  works: readonly WorkView[],
  position: number,
  offline: readonly OfflineNode[] = [],
  near = NO_ONE,
): Picture {
  const nodes = new Map(near.nodes);
  const live = new Map<WorkKey, Shown>();
  for (const work of works) {
    const phase = phaseAt(work, position);
    const before = near.live.get(work.key);
    const now = phase && isLive(phase) ? (before?.phase === phase ? before : { work, phase }) : undefined;
    if (now) live.set(work.key, now);
    if (now === before) continue;
    for (const { node } of before?.phase.nodes ?? [])
      nodes.set(node, nodes.get(node)?.filter((held) => held.work !== work) ?? []);
    if (!now || !holdsResources(now.phase)) continue;
    now.phase.nodes.forEach((holding, place) => {
      const held = [...(nodes.get(holding.node) ?? []), { work, phase: now.phase, holding, place }];
      nodes.set(holding.node, near === NO_ONE ? held : held.sort((a, b) => a.work.order - b.work.order));
    });
  }
  return { nodes, live, offline: new Map(offline.map(({ node, state }) => [node, state])) };
}

const MOST_KEPT = 4;
const recent = new WeakMap<Simulation, readonly { position: number; picture: Picture }[]>();

/** Asking again for a recent position gives the same object. */
export function pictureAt(simulation: Simulation, position: number): Picture {
  const kept = recent.get(simulation) ?? [];
  const known = kept.find((entry) => entry.position === position);
  if (known) return known.picture;
  const offline = simulation.events[position - 1]?.offline ?? simulation.offlineAtStart;
  const picture = pictureOf(simulation.work, position, offline, kept[0]?.picture);
  recent.set(simulation, [{ position, picture }, ...kept].slice(0, MOST_KEPT));
  return picture;
}
