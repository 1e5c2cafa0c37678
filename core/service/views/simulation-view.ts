import { cached } from '../../base/lists';
import type { NodeState } from '../../model/cluster';
import type { AsModernised, Diagnostic, Finding } from '../../model/diagnostic';
import type { CommandId, RunCommand } from '../../plan/plan';
import type { WorkKey } from '../../simulate/records';
import type { Playback } from '../../simulate/playback';
import type { Report } from '../../simulate/world';
import type { Gap } from '../../syntax/shell/actions';
import { clusterView, type ClusterView } from './cluster-view';
import { workViews, type WorkView } from './work-view';

export interface OfflineNode {
  readonly node: number;
  readonly state: Exclude<NodeState, 'up'>;
}

export interface EventView {
  /** In seconds from the start. */
  readonly time: number;
  readonly command: CommandId | null;
  /** Whether the user typed it, as against the clock or a script bringing it about. */
  readonly typed: boolean;
  readonly line: number | null;
  readonly changed: readonly WorkKey[];
  readonly offline: readonly OfflineNode[];
}

export interface CommandReport {
  /** Spans are into the command's text. */
  readonly diagnostics: readonly Diagnostic[];
  /** Spans are into its script. */
  readonly scriptDiagnostics: readonly Diagnostic[];
  readonly gaps: readonly Gap[];
  /** Files that are worth reading if they came with its script. */
  readonly soughtFiles: readonly string[];
  readonly output: readonly string[];
  /** Why figures in the output look odd. */
  readonly notes: readonly string[];
  /** The line and the shell that it came to, where the plan leaves those to the moment. */
  readonly typed?: Pick<RunCommand, 'text' | 'in'>;
}

/** A whole plan, played. A position counts the events that have happened, from 0 to `events.length`. */
export interface Simulation {
  /** Slurm would not start with this configuration: the rest is for the cluster that it most likely means. */
  readonly refused: boolean;
  /** No error in the configuration bears on placement. */
  readonly playable: boolean;
  /** Null unless the configuration was played as Modernise would leave it. */
  readonly modernised: AsModernised | null;
  readonly findings: readonly Finding[];
  readonly cluster: ClusterView;
  readonly offlineAtStart: readonly OfflineNode[];
  readonly events: readonly EventView[];
  readonly work: readonly WorkView[];
  readonly reports: ReadonlyMap<CommandId, CommandReport>;
  /** Just after the last command, before the clock runs on. */
  readonly restPosition: number;
  /** The clock was stopped at the limit on events. */
  readonly cutShort: boolean;
}

export const reportView = ({
  diagnostics,
  scriptDiagnostics,
  gaps,
  soughtFiles,
  output,
  notes,
  typed,
}: Report): CommandReport => ({
  soughtFiles: [...soughtFiles],
  diagnostics,
  scriptDiagnostics,
  gaps,
  output,
  notes,
  ...(typed && { typed: { text: typed.text, in: typed.in } }),
});

const offlineIn = (states: readonly NodeState[]): OfflineNode[] =>
  states.flatMap((state, node) => (state === 'up' ? [] : [{ node, state }]));

export function simulationView({ loaded, world, restPosition }: Playback): Simulation {
  const offline = new Map<readonly NodeState[], OfflineNode[]>();
  return {
    refused: loaded.refused,
    playable: loaded.playable,
    modernised: loaded.modernised ?? null,
    findings: loaded.findings,
    cluster: clusterView(loaded.cluster),
    offlineAtStart: offlineIn(loaded.cluster.nodes.map(({ initialState }) => initialState)),
    events: world.events.map(({ time, command, typed, line, changed, nodeStates }) => ({
      time,
      command,
      typed,
      line,
      changed,
      offline: cached(offline, nodeStates, () => offlineIn(nodeStates)),
    })),
    work: workViews(world),
    reports: new Map([...world.reports].map(([id, report]) => [id, reportView(report)])),
    restPosition,
    cutShort: world.cutShort,
  };
}
