import { create } from 'zustand';
import { CURRENT_RELEASE } from '../../core/app';
import type {
  CommandId,
  FilePlace,
  Finding,
  Inspection,
  Picture,
  Plan,
  Preview,
  RunCommand,
  Simulation,
  Spotlight,
  ThemeName,
  WorkKey,
} from '../../core/app';

export type Tab = 'cluster' | 'run' | 'compare' | 'lessons';

/** What the Run tab draws. */
export type View = 'map' | 'queue';

export type DialogName = 'palette' | 'finder' | 'verify' | 'about';

export interface Notice {
  readonly id: number;
  readonly tone: 'info' | 'error';
  readonly text: string;
  readonly action?: { readonly label: string; readonly run: () => void };
}

export interface Choice {
  readonly title: string;
  readonly text: string;
  readonly options: readonly string[];
  /** Null where the user backs out. */
  readonly answer: (option: string | null) => void;
}

/** What is in the command bar. */
export interface Draft {
  readonly text: string;
  /** The command that it will replace; null for a new one. */
  readonly editing: CommandId | null;
  /** The salloc or sbatch whose shell it is typed in; null for the login prompt; undefined to follow the newest job. */
  readonly shell?: CommandId | null;
}

/** A plan with its simulation. The two always belong together. */
export interface Played {
  readonly plan: Plan;
  readonly simulation: Simulation;
}

export interface AppState {
  readonly plan: Plan;
  readonly past: readonly Plan[];
  readonly future: readonly Plan[];
  /** The plan as it was opened or last saved; null where it is recovered work. */
  readonly saved: Plan | null;
  readonly place: FilePlace;

  /** The last good picture: it stays while the configuration has errors. */
  readonly played: Played | null;
  /** These two are for `plan` itself. */
  readonly findings: readonly Finding[];
  readonly refused: boolean;

  /** Events played; null stays just after the last command. */
  readonly playhead: number | null;
  /** Seconds on the simulated clock, where that is between two events. */
  readonly clock: number | null;
  /** The user has moved the playhead since the window last took it to a script's answer. */
  readonly scrubbed: boolean;
  /** While the playhead races, the panes of details stay where it set out: no one could read them. */
  readonly detailsAt: { readonly position: number; readonly picture: Picture } | null;
  readonly playing: boolean;
  readonly speed: number;

  readonly selected: WorkKey | null;
  readonly hovered: WorkKey | null;
  readonly inspection: Inspection | null;
  readonly spotlight: Spotlight | null;
  /** The topology that the map groups nodes by; null for none; undefined to follow the selected job. */
  readonly topology: string | null | undefined;
  readonly draft: Draft;
  /** Of `text`, which may be a keystroke behind the draft. */
  readonly preview: (Preview & { readonly text: string; readonly command: RunCommand }) | null;
  /** The sbatch whose script is open beside the map. */
  readonly script: CommandId | null;

  readonly tab: Tab;
  readonly view: View;
  readonly dialog: DialogName | null;
  readonly choice: Choice | null;
  readonly notices: readonly Notice[];
  readonly presenting: boolean;
  readonly osIds: boolean;
  readonly theme: ThemeName;
}

const NO_PLAN: Plan = { title: '', slurm: CURRENT_RELEASE, cluster: { files: {}, hardware: [] }, commands: [] };

export const EMPTY_DRAFT: Draft = { text: '', editing: null };

/** What the window has worked out or been told about one plan, before it has seen any. */
export const FRESH_VIEW = {
  played: null,
  playhead: null,
  clock: null,
  scrubbed: false,
  detailsAt: null,
  playing: false,
  selected: null,
  hovered: null,
  inspection: null,
  spotlight: null,
  topology: undefined,
  draft: EMPTY_DRAFT,
  preview: null,
  script: null,
} satisfies Partial<AppState>;

export const useApp = create<AppState>(() => ({
  ...FRESH_VIEW,
  plan: NO_PLAN,
  past: [],
  future: [],
  saved: NO_PLAN,
  place: { name: '', handle: null },
  findings: [],
  refused: false,
  speed: 1,
  tab: 'run',
  view: 'map',
  dialog: null,
  choice: null,
  notices: [],
  presenting: false,
  osIds: false,
  theme: 'light',
}));

export const getApp = useApp.getState;

/** A change that changes nothing wakes no one. */
export function setApp(change: Partial<AppState> | ((state: AppState) => Partial<AppState>)): void {
  const state = getApp();
  const next = typeof change === 'function' ? change(state) : change;
  if (Object.entries(next).some(([name, value]) => state[name as keyof AppState] !== value)) useApp.setState(next);
}

export const positionOf = ({ played, playhead }: Pick<AppState, 'played' | 'playhead'>): number =>
  played ? Math.min(playhead ?? played.simulation.restPosition, played.simulation.events.length) : 0;
