import { chmodSync, closeSync, existsSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TICK } from '../../core/service/replay/case-format';
import type { Clock, Thread } from './clock';
import type { Cluster } from './cluster';
import { eventually } from './sandbox';
import { linesOf } from './slurm-text';

/** Every batch script is this. It leaves a mark for each time that it is launched. */
export const BATCH_SCRIPT = ': >/run/case/launched/$SLURM_JOB_ID.${SLURM_RESTART_COUNT:-0}; exec sleep infinity';

/** What one pass does, such as holding a job, can let the next start another. */
const IDLE_PASSES = 2;
const MOST_PASSES = 1000;

const COLUMNS = ['JobID', 'ArrayJobID', 'HetJobID', 'State', 'RestartCnt', 'NodeList', 'ArrayTaskID'];

/** A job, an array's task or a component that is not over yet. */
export interface Row {
  /** The id that sbatch printed. */
  readonly submitted: string;
  readonly text: string;
  /** Whether its nodes are still launching it or ending it. */
  readonly isInFlux: boolean;
}

/** Drives slurmctld's threads in a fixed order, so that a case comes out the same every time. */
export class Controller {
  rows: readonly Row[] = [];
  /** An open file, in which each read goes on from where the last stopped. */
  private readonly log: number;
  private readonly lastLogged = new Map<Thread, string>();
  /** The threads with a period of their own, and that period. */
  private readonly timers = new Map<Thread, number>();

  constructor(
    private readonly cluster: Cluster,
    private readonly clock: Clock,
  ) {
    this.log = openSync(join(cluster.sandbox.folder, 'logs/controller'), 'r');
  }

  close(): void {
    closeSync(this.log);
  }

  /** Brings a cluster that has just started to second 0. */
  async begin(decays: boolean): Promise<void> {
    const launched = join(this.cluster.sandbox.folder, 'launched');
    mkdirSync(launched);
    chmodSync(launched, 0o777);
    const config = (await this.cluster.show('config')).join('\n');
    const [, hours, minutes] = /^PriorityCalcPeriod += (\d+):(\d+)/m.exec(config) ?? [];
    if (decays && /^PriorityType += priority\/multifactor/m.test(config))
      this.timers.set('decay', Number(hours) * 3600 + Number(minutes) * 60);
    if (/^PreemptMode += .*GANG/m.test(config))
      this.timers.set('gang', Number(/^SchedulerTimeSlice += (\d+)/m.exec(config)?.[1]));
    this.clock.set(0);
    for (const thread of this.timers.keys()) await this.clock.turn(thread);
    await this.catchUp();
  }

  /** After a command: the main scheduler runs until nothing changes. */
  async catchUp(): Promise<void> {
    await this.look();
    await this.schedule();
  }

  async wait(seconds: number): Promise<void> {
    const { clock } = this;
    for (const end = clock.now + seconds; clock.now < end;) {
      await this.moveTo(Math.min(end, clock.now + TICK));
      await this.schedule();
      await this.turn('backfill');
      await this.schedule();
    }
  }

  /** On the way, each timer runs at every multiple of its period. */
  private async moveTo(goal: number): Promise<void> {
    const { clock, timers } = this;
    while (clock.now < goal) {
      const due = [...timers.values()].map((period) => (Math.floor(clock.now / period) + 1) * period);
      clock.set(Math.min(goal, ...due));
      for (const [thread, period] of timers) if (clock.now % period === 0) await this.turn(thread);
      // The gang scheduler swaps jobs without a word in the log.
      if (this.rows.some(({ text }) => text.includes('SUSPENDED'))) await this.look();
    }
  }

  /** The background thread enforces time limits and reservations, and then asks for a full pass. */
  private async schedule(): Promise<void> {
    for (let passes = 0, idle = 0; idle < IDLE_PASSES; passes++) {
      if (passes === MOST_PASSES) throw new Error('The main scheduler never comes to rest.');
      await this.turn('background');
      idle = (await this.turn('main')) ? 0 : idle + 1;
    }
  }

  /**
   * Says whether the queue changed. Asking costs far more than a turn, and what starts or ends a job is logged. So the
   * queue stands if the thread has logged nothing but the complaints of its last turn.
   */
  private async turn(thread: Thread): Promise<boolean> {
    await this.clock.turn(thread);
    const before = this.lastLogged.get(thread);
    const logged = this.readLog();
    this.lastLogged.set(thread, logged);
    return logged !== '' && logged !== before && this.look();
  }

  /** What slurmctld has logged since the last call, without the times. */
  private readLog(): string {
    return readFileSync(this.log, 'utf8').replace(/^\[[^\]]*\]/gm, '');
  }

  /** Waits until the nodes have launched and ended all that they were told to. Says whether the queue changed. */
  private async look(): Promise<boolean> {
    const before = this.rows;
    this.rows = await eventually('jobs to launch and end', async () => {
      this.readLog();
      const format = COLUMNS.map((column) => `${column}:|`).join();
      const { output } = await this.cluster.sandbox.run(`squeue --all --noheader --sort=i --Format='${format}'`);
      const rows = linesOf(output).map((line) => this.rowOf(line));
      return rows.some(({ isInFlux }) => isInFlux) ? null : rows;
    });
    return JSON.stringify(before) !== JSON.stringify(this.rows);
  }

  private rowOf(text: string): Row {
    const [id, array = '', leader = '', state, restarts] = text.split('|');
    const isComponent = /^\d/.test(leader) && leader !== id;
    const awaitsLaunch = state === 'RUNNING' && !isComponent;
    const mark = join(this.cluster.sandbox.folder, `launched/${id}.${restarts}`);
    const isInFlux = state === 'COMPLETING' || (awaitsLaunch && !existsSync(mark));
    return { submitted: isComponent ? leader : array, text, isInFlux };
  }
}
