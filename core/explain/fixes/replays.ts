import { cached } from '../../base/lists';
import type { PlanCommand } from '../../plan/plan';
import { playCommand, runClock } from '../../simulate/play';
import type { Playback } from '../../simulate/playback';
import type { WorkKey } from '../../simulate/records';
import { World } from '../../simulate/world';

/** Plays changed forms of one plan. */
export class Replays {
  /** By the place of a command: the world just before it is typed. */
  private readonly starts = new Map<number, World>();

  /** With `skipsPast`, what comes before the first change is played once for all, and is in no world's history. */
  constructor(
    private readonly playback: Playback,
    private readonly skipsPast: boolean,
  ) {}

  /** What comes after the work's arrival has no bearing on a fix, and is most of a long script's cost. */
  until(commands: readonly PlanCommand[], key: WorkKey): World {
    const { plan, loaded } = this.playback;
    const first = this.skipsPast ? commands.findIndex((command, place) => command !== plan.commands[place]) : 0;
    const world = first > 0 ? cached(this.starts, first, () => this.worldBefore(first)).clone() : new World(loaded);
    for (const command of commands.slice(Math.max(0, first))) playCommand(world, command);
    runClock(world, Infinity, () => world.history.has(key));
    runClock(world, world.now);
    return world;
  }

  private worldBefore(place: number): World {
    const { plan, loaded } = this.playback;
    const world = new World(loaded);
    for (const command of plan.commands.slice(0, place)) playCommand(world, command);
    runClock(world, plan.commands[place]?.at ?? world.now);
    return world;
  }
}
