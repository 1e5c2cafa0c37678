import type { RecordedCase, RecordedResult, RecordedWork } from '../../core/service/replay/case-format';
import type { CaseEntry, Recording } from './cases';

type Played = Recording['commands'];

/** Yields commands. After each it is told how every command so far stands, so that the next can depend on that. */
export type Commands<Result = void> = Generator<CaseEntry, Result, readonly RecordedWork[]>;

/** A case that is yet to be played. */
export interface Question extends Omit<RecordedCase, 'commands'> {
  /** Waits in a row in which nothing changed are written as one. */
  readonly joinsWaits?: boolean;
  readonly commands: () => Commands;
}

/** The indexes of the commands whose job, or step, is in that state. */
export const inState = (works: readonly RecordedWork[], part: 'job' | 'step', state: string): number[] =>
  works.flatMap((work, index) => (work[part]?.state === state ? [index] : []));

/** How every command stands once the one at `index` has been answered. */
function standing(
  before: readonly RecordedWork[],
  { expect, ...entry }: Played[number],
  index: number,
): RecordedWork[] {
  const works = [...before];
  works[index] = { job: expect.job, step: expect.step, components: expect.components };
  if ('end' in entry && entry.nodes === undefined) works[entry.end] = {};
  for (const [other, work] of Object.entries(expect.changed ?? {})) works[Number(other)] = work;
  return works;
}

const quietSeconds = (entry?: Played[number]): number =>
  entry && 'wait' in entry && Object.keys(entry.expect.changed ?? {}).length === 0 ? entry.wait : 0;

/** Asks each command in turn, until there is no further command or no answer. */
export async function playThrough(
  question: Question,
  answer: (entry: CaseEntry, index: number) => Promise<RecordedResult> | RecordedResult | null,
): Promise<Played> {
  const played: Played = [];
  const commands = question.commands();
  let works: readonly RecordedWork[] = [];
  for (let next = commands.next(); !next.done; next = commands.next(works)) {
    const expect = await answer(next.value, played.length);
    if (!expect) break;
    const entry = { ...next.value, expect };
    const [before, added] = [quietSeconds(played.at(-1)), quietSeconds(entry)];
    if (question.joinsWaits && before > 0 && added > 0) played[played.length - 1] = { wait: before + added, expect };
    else played.push(entry);
    works = standing(works, entry, played.length - 1);
  }
  return played;
}

/**
 * A written case stops where steps would be typed in a job that did not start, or where a race would begin. Waiting
 * steps race each other in Slurm, but queued `--async` ones do not.
 */
export function asWritten(written: RecordedCase): Question {
  function* commands(): Commands {
    for (const [index, entry] of written.commands.entries()) {
      const works = yield entry;
      const next = written.commands[index + 1];
      const isWithdrawn = next && 'end' in next && next.end === index;
      const races = inState(works, 'step', 'waiting').length > 1 && 'run' in entry && !entry.run.includes('--async');
      const hasSteps = written.commands.some((later) => 'in' in later && later.in === index);
      if ((races && !isWithdrawn) || (hasSteps && works[index]?.job?.state !== 'running')) return;
    }
  }
  return { ...written, commands };
}
