import * as z from 'zod';
import { causeOf, readJson, writeWhole } from './disk';

const MOST_RECENT = 10;

const schema = z.object({
  recent: z.array(z.string()).catch([]),
  /** Where a write that was cut short would have left its draft. */
  lastWrittenIn: z.string().nullable().catch(null),
  window: z
    .object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive(), maximized: z.boolean() })
    .nullable()
    .catch(null),
});

type Stored = z.infer<typeof schema>;

/** What the app remembers between runs. Losing it costs no work, so no failure here reaches the user. */
export class Preferences {
  #stored: Stored;

  constructor(private readonly path: string) {
    this.#stored = readJson(path, schema) ?? { recent: [], lastWrittenIn: null, window: null };
  }

  get current(): Stored {
    return this.#stored;
  }

  addRecent(path: string): void {
    const others = this.#stored.recent.filter((other) => other !== path);
    this.change({ recent: [path, ...others].slice(0, MOST_RECENT) });
  }

  change(changes: Partial<Stored>): void {
    this.#stored = { ...this.#stored, ...changes };
    try {
      writeWhole(this.path, JSON.stringify(this.#stored));
    } catch (error) {
      console.error(`Preferences were not saved: ${causeOf(error)}.`);
    }
  }
}
