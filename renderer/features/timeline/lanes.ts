import {
  cached,
  holdsResources,
  isLive,
  upTo,
  type Holding,
  type Simulation,
  type WorkPhase,
  type WorkView,
} from '../../../core/app';
import { titleOf } from '../../state/work-words';

export type LaneKind = 'work' | 'cores' | 'gpus';

export interface Bar {
  readonly work: WorkView;
  readonly phase: WorkPhase;
  /** Positions; `until` is null where it never ends. */
  readonly from: number;
  readonly until: number | null;
  /** In a lane of a core or a GPU: the step keeps it, though its tasks on that node have exited. */
  readonly idle?: boolean;
}

export interface Lane {
  readonly label: string;
  readonly work?: WorkView;
  /** Worked out only for lanes in view. */
  readonly bars: () => Bar[];
}

const MOST_NODES = 64;

const barsOf = (work: WorkView): Bar[] =>
  work.phases.flatMap((phase, place) => {
    const next = work.phases[place + 1];
    return isLive(phase) ? [{ work, phase, from: phase.event + 1, until: next ? next.event + 1 : null }] : [];
  });

/** The seconds that it had run when a phase began. A shrink or a suspension parts one run into several bars. */
export function ranBefore({ events }: Simulation, { phases }: WorkView, phase: WorkPhase): number {
  const timeOf = (place: number): number => events[phases[place]?.event ?? -1]?.time ?? 0;
  let seconds = 0;
  for (const [place, earlier] of phases.slice(0, phases.indexOf(phase)).entries()) {
    if (!holdsResources(earlier)) seconds = 0;
    else if (earlier.state === 'running') seconds += timeOf(place + 1) - timeOf(place);
  }
  return seconds;
}

export const workLanes = ({ work: all }: Simulation): Lane[] =>
  all
    .filter(({ phases }) => phases.some(isLive))
    .map((work) => ({ work, label: titleOf(work, work.phases.at(-1)), bars: () => barsOf(work) }));

/** A lane for each core or GPU of the nodes that a job holds, or of the first nodes that anything holds. */
export function resourceLanes(
  { work: all, cluster }: Simulation,
  kind: Exclude<LaneKind, 'work'>,
  job: WorkView | undefined,
): Lane[] {
  const wanted = job && new Set(job.phases.flatMap(({ nodes }) => nodes.map(({ node }) => node)));
  const byNode = new Map<number, [Bar, Holding][]>();
  for (const bar of all.flatMap(barsOf).filter(({ phase }) => holdsResources(phase))) {
    for (const holding of bar.phase.nodes) {
      if (byNode.has(holding.node) || (byNode.size < MOST_NODES && (!wanted?.size || wanted.has(holding.node))))
        cached(byNode, holding.node, () => []).push([bar, holding]);
    }
  }
  const has = ({ cores, gres }: Holding, index: number): boolean =>
    kind === 'cores'
      ? cores.includes(index)
      : gres.some(({ name, shares, devices }) => (name === 'gpu' || shares) && devices.includes(index));
  return [...byNode]
    .sort(([a], [b]) => a - b)
    .flatMap(([node, held]) => {
      const { name = '', type = 0 } = cluster.nodes[node] ?? {};
      const { sockets = 0, coresPerSocket = 0, gres = [] } = cluster.types[type] ?? {};
      const count =
        kind === 'cores' ? sockets * coresPerSocket : (gres.find((own) => own.name === 'gpu')?.devices.length ?? 0);
      return upTo(count).map((index) => ({
        label: `${name} ${kind === 'cores' ? 'core' : 'GPU'} ${index}`,
        bars: () =>
          held.flatMap(([bar, holding]) =>
            has(holding, index) ? [{ ...bar, idle: bar.work.kind === 'step' && holding.tasks === 0 }] : [],
          ),
      }));
    });
}
