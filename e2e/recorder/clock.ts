import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { HEAD_START } from '../../core/service/replay/case-format';
import { PATIENCE_MS } from './sandbox';

/** To be preloaded into a program that is to see this clock. guest/clock.c is the other half. */
export const CLOCK_LIBRARY = '/opt/recorder/clock.so';

/** A case's second 0. */
const ORIGIN = Date.UTC(2050, 0, 1) / 1000;

/** slurmctld's periodic threads. Under sched/builtin, `backfill` is the thread that estimates starts. */
export type Thread = 'background' | 'main' | 'backfill' | 'decay' | 'gang';

/** Null for Slurm's words for no time, such as `N/A`. */
export function secondOf(timestamp = ''): number | null {
  return /^\d/.test(timestamp) ? Date.parse(`${timestamp}Z`) / 1000 - ORIGIN : null;
}

/** The time that slurmctld sees, and the gates at which its periodic threads stand. */
export class Clock {
  now = -HEAD_START;
  private readonly standing = new Map<string, Socket>();
  private readonly arrivals = new EventEmitter();
  private readonly server: Server;

  constructor(private readonly folder: string) {
    writeFileSync(join(folder, 'time'), '');
    this.set(-HEAD_START);
    this.server = createServer((gate) => {
      gate.on('error', () => gate.destroy());
      gate.on('data', (thread) => {
        this.standing.set(String(thread), gate);
        this.arrivals.emit(String(thread));
      });
    }).listen(join(folder, 'gates'));
  }

  set(second: number): void {
    this.now = second;
    // Written in place, since the file is mapped.
    writeFileSync(join(this.folder, 'time'), BigInt64Array.of(BigInt(ORIGIN + second)), { flag: 'r+' });
  }

  /** Lets one thread go once round its loop, while the others stand. */
  async turn(thread: Thread): Promise<void> {
    await this.arrival(thread);
    this.standing.get(thread)?.write('.');
    this.standing.delete(thread);
    await this.arrival(thread);
  }

  close(): void {
    this.server.close();
  }

  private async arrival(thread: Thread): Promise<void> {
    if (this.standing.has(thread)) return;
    await once(this.arrivals, thread, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => {
      throw new Error(`Gave up waiting for slurmctld’s ${thread} thread.`);
    });
  }
}
