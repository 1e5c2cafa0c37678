import type { PlanCommand } from '../plan/plan';
import type { LoadedCluster } from '../site/load/load-cluster';
import { playCommand, runClock } from './play';
import { World } from './world';

/** Plays a plan piece by piece: its world is the one that `worldAt` gives, at the cost of what lies in between. */
export class Cursor {
  /** Clone it before trying anything on it. */
  readonly world: World;
  private entered = 0;
  /** What follows at once on the last command has not all happened yet. */
  private isSettling = false;

  constructor(
    private readonly commands: readonly PlanCommand[],
    loaded: LoadedCluster,
  ) {
    this.world = new World(loaded);
  }

  get position(): number {
    return this.world.events.length;
  }

  /** It cannot go back. */
  advanceTo(position: number): void {
    const { world, commands } = this;
    const arrived = (): boolean => this.position >= position;
    while (!arrived()) {
      const command = commands[this.entered];
      if (this.isSettling) {
        runClock(world, world.now, arrived);
        this.isSettling = arrived();
      } else if (command) {
        const before = this.position;
        playCommand(world, command, arrived);
        this.isSettling = world.events.slice(before).some(({ typed }) => typed);
        this.entered += Number(this.isSettling);
      } else return runClock(world, Infinity, arrived);
    }
  }
}
