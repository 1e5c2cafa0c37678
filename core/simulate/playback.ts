import { bisector } from 'd3-array';
import type { Plan } from '../plan/plan';
import type { LoadedCluster } from '../site/load/load-cluster';
import { noteWhatPlayLeftOut } from './not-modelled';
import { playCommand, runClock } from './play';
import { isProgram, type AnyRecord, type JobRecord, type Phase, type StepRecord, type WorkKey } from './records';
import { World } from './world';

/** A plan played to its end. A position counts the events that have happened. */
export interface Playback {
  /** With each line as it came to be typed: its shell and its job numbers are settled. */
  readonly plan: Plan;
  readonly loaded: LoadedCluster;
  readonly world: World;
  /** Just after the last command, before the clock runs on. */
  readonly restPosition: number;
}

export function playPlan(plan: Plan, loaded: LoadedCluster): Playback {
  const world = new World(loaded);
  for (const command of plan.commands) playCommand(world, command);
  const restPosition = world.events.length;
  runClock(world, Infinity);
  noteWhatPlayLeftOut(world);
  const commands = plan.commands.map((command) => world.reports.get(command.id)?.typed ?? command);
  return { plan: { ...plan, commands }, loaded, world, restPosition };
}

/** The world as it stood at a position, to try something on. */
export function worldAt({ plan, loaded }: Pick<Playback, 'plan' | 'loaded'>, position: number): World {
  const world = new World(loaded);
  const arrived = (): boolean => world.events.length >= position;
  for (const command of plan.commands) if (!arrived()) playCommand(world, command, arrived);
  runClock(world, Infinity, arrived);
  return world;
}

const byEvent = bisector(({ event }: Phase) => event);

/** Every job and step as it stood at one position of a world's history. */
export class Moment {
  constructor(
    readonly world: World,
    readonly position: number,
  ) {}

  phase(key: WorkKey): Phase | undefined {
    // A job has a phase for every step that it runs, so its history is searched by halves.
    const phases = this.world.history.get(key) ?? [];
    return phases[byEvent.left(phases, this.position) - 1];
  }

  record(key: WorkKey): AnyRecord | undefined {
    // A cloned world has no history of what it was cloned with.
    return this.world.history.has(key) ? this.phase(key)?.record : this.world.records.get(key);
  }

  job(key: WorkKey): JobRecord | undefined {
    const record = this.record(key);
    return record?.kind === 'job' ? record : undefined;
  }

  /** Those that srun started. */
  stepsOf(job: JobRecord): StepRecord[] {
    return this.liveIn(job).filter((step) => !isProgram(step));
  }

  /** What its batch script runs by itself. */
  programsOf(job: JobRecord): StepRecord[] {
    return this.liveIn(job).filter(isProgram);
  }

  private liveIn({ liveSteps }: JobRecord): StepRecord[] {
    return liveSteps.flatMap((key) => this.record(key) ?? []).filter((record) => record.kind === 'step');
  }

  get jobs(): JobRecord[] {
    return [...this.world.jobKeys.values()].flatMap((key) => this.job(key) ?? []);
  }
}
