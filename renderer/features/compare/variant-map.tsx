import { useEffect, useMemo, useRef, type ReactElement } from 'react';
import { unique, type ClusterView, type Spotlight, type TaskView, type WorkKey } from '../../../core/app';
import { useTheme } from '../../state/derived';
import { ClusterMap, type MapHandle } from '../../ui/cluster-map';
import { useSize } from '../../ui/use-size';
import type { ShownCluster } from './differing-work';

interface VariantMapProps {
  readonly name: string;
  readonly shown: ShownCluster;
  readonly waiting: number;
  readonly emphasis: readonly WorkKey[];
  /** The step whose ranks are drawn, those ranks, and one of them to point at. */
  readonly step: WorkKey | undefined;
  readonly tasks: readonly TaskView[] | undefined;
  readonly rank: number | undefined;
  /** Brings the ranks into view: those on `node`, if it has any. */
  readonly follows: boolean;
  readonly node: string | undefined;
  readonly onPick: (key: WorkKey | undefined) => void;
}

function spotlightOn({ nodes, types }: ClusterView, { node, threads, gpus }: TaskView): Spotlight {
  const threadsPerCore = types[nodes[node]?.type ?? -1]?.threadsPerCore ?? 1;
  return {
    nodes: [node],
    cores: unique(threads.map((thread) => Math.floor(thread / threadsPerCore))),
    gres: { name: 'gpu', devices: gpus.map((gpu) => gpu.node) },
  };
}

/** In pixels. */
const ROOM_STEP = 60;

export function VariantMap({
  name,
  shown,
  waiting,
  emphasis,
  step,
  rank,
  follows,
  node,
  onPick,
  tasks: launched,
}: VariantMapProps): ReactElement {
  const theme = useTheme();
  const map = useRef<MapHandle>(null);
  const phase = shown.picture.live.get(step ?? '')?.phase;
  const tasks = useMemo(() => {
    if (phase?.state !== 'running' || !launched?.length) return undefined;
    // Since the launch, ranks may have exited or lost their node.
    const busy = new Set(phase.nodes.filter((holding) => holding.tasks > 0).map((holding) => holding.node));
    return launched.filter((one) => busy.has(one.node));
  }, [phase, launched]);
  const task = tasks?.find((one) => one.rank === rank);
  const scene = useMemo(
    () => ({
      ...shown,
      theme,
      emphasis,
      tasks,
      selected: tasks && step,
      spotlight: task && spotlightOn(shown.cluster, task),
    }),
    [shown, theme, emphasis, tasks, step, task],
  );
  const there = task ?? tasks?.find((one) => shown.cluster.nodes[one.node]?.name === node) ?? tasks?.[0];
  const target = follows ? there?.node : undefined;
  const [{ width, height }, measured] = useSize();
  // A map that has been moved keeps its layout, so it starts afresh where an editor or a fork takes much of its room.
  const room = [width, height].map((pixels) => Math.round(pixels / ROOM_STEP)).join();
  useEffect(() => map.current?.reveal(target === undefined ? [] : [target]), [target, room]);
  return (
    <>
      <div ref={measured} className="variant-map">
        {width > 0 && (
          <ClusterMap
            key={room}
            scene={scene}
            handle={map}
            label={`Map of ${name}`}
            onPick={(hit) => onPick(hit?.holders.find(({ work }) => work.kind === 'step')?.work.key)}
          />
        )}
      </div>
      <p className="variant-caption muted">
        <span className="grow clip">{tasks && `${task ? `Rank ${task.rank}` : 'Ranks'} of step ${phase?.label}`}</span>
        {waiting > 0 && `${waiting} waiting`}
      </p>
    </>
  );
}
