import { cached } from '../base/lists';
import type { OfflineNode, Simulation } from '../service/views/simulation-view';
import type { WorkPhase, WorkView } from '../service/views/work-view';
import type { WorkKey } from '../simulate/records';
import type { Held, Shown } from './held';
import { addHeld, CoreSet, NOTHING_HELD, withCoresCounted, type HeldTotals } from './node-use';
import { BY_NUMBER, Table, type Numbering } from './table';

/** Who holds what after some number of events. */
export interface Picture {
  /** Jobs come before their steps. */
  readonly nodes: Table<number, readonly Held[]>;
  /** All that runs or waits. */
  readonly live: Table<WorkKey, Shown>;
  readonly offline: ReadonlyMap<number, OfflineNode['state']>;
  /** By all jobs together. */
  readonly held: HeldTotals;
}

export const phaseAt = ({ phases }: WorkView, position: number): WorkPhase | undefined =>
  phases.findLast(({ event }) => event < position);

export const holdsResources = ({ state }: WorkPhase): boolean => state === 'running' || state === 'suspended';

export const isWaiting = ({ state }: WorkPhase): boolean => state === 'waiting' || state === 'pending';

export const isLive = (phase: WorkPhase): boolean => holdsResources(phase) || isWaiting(phase);

export const timeAt = ({ events }: Simulation, position: number): number => events[position - 1]?.time ?? 0;

/** The place of each job and step in a list of them. */
function numberingOf(works: readonly WorkView[]): Numbering<WorkKey> {
  const places = new Map(works.map(({ key }, place) => [key, place]));
  return (key) => places.get(key) ?? -1;
}

const empty = <Item>(length: number): (Item | undefined)[] => new Array<Item | undefined>(length).fill(undefined);

const blank = (works: readonly WorkView[], nodes: number): Picture => ({
  nodes: new Table(BY_NUMBER, empty<Held[]>(nodes)),
  live: new Table(numberingOf(works), empty<Shown>(works.length)),
  offline: new Map(),
  held: NOTHING_HELD,
});

/** `near`, with the work at some places brought to `position`. It costs what changes, not what there is. */
function moved(near: Picture, works: readonly WorkView[], places: Iterable<number>, position: number): Picture {
  const [nodes, live] = [near.nodes.list.slice(), near.live.list.slice()];
  const touched = new Set<number>();
  for (const index of places) {
    const [work, before] = [works[index], live[index]];
    const phase = work && phaseAt(work, position);
    const now = work && phase && isLive(phase) ? { work, phase } : undefined;
    if (now?.phase === before?.phase) continue;
    live[index] = now;
    if (before && holdsResources(before.phase)) {
      for (const { node } of before.phase.nodes) {
        const rest = nodes[node]?.filter((one) => one.work !== work);
        nodes[node] = rest?.length ? rest : undefined;
        touched.add(node);
      }
    }
    if (!now || !holdsResources(now.phase)) continue;
    now.phase.nodes.forEach((holding, place) => {
      const others = nodes[holding.node] ?? [];
      const after = others.findLastIndex((one) => one.work.order < now.work.order) + 1;
      nodes[holding.node] = others.toSpliced(after, 0, {
        work: now.work,
        phase: now.phase,
        holding,
        place,
        cores: holding.cores.length,
      });
      touched.add(holding.node);
    });
  }
  const held = { ...near.held };
  const [ofJobs, ofSteps] = [new CoreSet(), new CoreSet()];
  for (const node of touched) {
    const now = nodes[node] && withCoresCounted(nodes[node], ofJobs, ofSteps);
    nodes[node] = now;
    const before = near.nodes.list[node];
    if (before) addHeld(held, before, -1, ofJobs);
    if (now) addHeld(held, now, 1, ofJobs);
  }
  return { ...near, nodes: near.nodes.with(nodes), live: near.live.with(live), held };
}

export const pictureOf = (works: readonly WorkView[], position: number): Picture =>
  moved(blank(works, 0), works, works.keys(), position);

const MOST_KEPT = 4;

/** The pictures of one simulation. Each is made from the one before, by the work that changes between them. */
export class Pictures {
  /** For each event, the places of the work that it changes. */
  private readonly changes: number[][];
  private readonly offlineMaps = new Map<readonly OfflineNode[], Picture['offline']>();
  /** The newest first. */
  private recent: readonly { readonly position: number; readonly picture: Picture }[] = [];

  constructor(private readonly simulation: Simulation) {
    this.changes = simulation.events.map(() => []);
    for (const [place, { phases }] of simulation.work.entries())
      for (const { event } of phases) this.changes[event]?.push(place);
  }

  /** Asking again for a recent position gives the same object. */
  at(position: number): Picture {
    const known = this.recent.find((entry) => entry.position === position);
    if (known) return known.picture;
    const { work, cluster, events, offlineAtStart } = this.simulation;
    const last = this.recent[0] ?? { position: 0, picture: blank(work, cluster.nodes.length) };
    const changed = this.changes.slice(Math.min(position, last.position), Math.max(position, last.position)).flat();
    const out = events[position - 1]?.offline ?? offlineAtStart;
    const offline = cached(this.offlineMaps, out, () => new Map(out.map(({ node, state }) => [node, state])));
    const picture = { ...moved(last.picture, work, changed, position), offline };
    this.recent = [{ position, picture }, ...this.recent].slice(0, MOST_KEPT);
    return picture;
  }
}
