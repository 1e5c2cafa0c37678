import { defined } from '../base/data';
import { at, maxBy } from '../base/lists';
import { formatInOrder, readRanges, type Range } from '../base/ranges';
import type { PlanCommand, RunCommand } from './plan';
import { matchLines } from './reworded';

const idRangesOf = ({ lineIds }: RunCommand): readonly Range[] =>
  lineIds === undefined ? [] : (readRanges(lineIds) ?? []);

function idAmong(ranges: readonly Range[], line: number): number {
  let left = line;
  for (const { first, last } of ranges) {
    if (left <= last - first + 1) return first + left - 1;
    left -= last - first + 1;
  }
  return maxBy(ranges, ({ last }) => last) + left;
}

/** What a line of a command's script is known by, wherever edits have moved it. */
export const lineIdOf = (command: RunCommand, line: number): number => idAmong(idRangesOf(command), line);

const sleepsIn = (text: string): string => text.match(/\bsleep\s+\S+/g)?.join() ?? '';

/** Whichever was said last holds: a duration that was dragged, or a `sleep` that was typed. */
const sleepsAnew = (before: string, after: string): boolean => ![sleepsIn(before), ''].includes(sleepsIn(after));

export const withText = (command: RunCommand, text: string): RunCommand =>
  defined({ ...command, text, duration: sleepsAnew(command.text, text) ? undefined : command.duration });

/** The ids of the script's lines that have a duration or an End. */
function markedLines(command: RunCommand, commands: readonly PlanCommand[]): number[] {
  const ended = commands.flatMap((other) =>
    other.kind === 'end' && other.target === command.id ? (/\/(\d+)#/.exec(other.part ?? '')?.[1] ?? []) : [],
  );
  return [...Object.keys(command.durations ?? {}), ...ended].map((name) => parseInt(name)).filter(Number.isInteger);
}

const unlessEmpty = <Value>(entries: readonly (readonly [string, Value])[]): Record<string, Value> | undefined =>
  entries.length > 0 ? Object.fromEntries(entries) : undefined;

/** Each line keeps its id, and so its duration and its End, also where it is cut and pasted back. */
export function withScript(command: RunCommand, script: string, commands: readonly PlanCommand[]): RunCommand {
  if (command.script === undefined || command.script === script) return { ...command, script };
  const [before, after] = [command.script.split('\n'), script.split('\n')];
  const ranges = idRangesOf(command);
  const oldIds = before.map((_, place) => idAmong(ranges, place + 1));
  const marked = new Set(markedLines(command, commands));
  const cut = new Map(Object.entries(command.removedLines ?? {}).map(([id, text]) => [text, Number(id)]));
  const resleeping = new Set<number>();
  let highest = maxBy([...oldIds, ...marked, ...cut.values()], (id) => id);
  const ids = matchLines(before, after).map((origin, place) => {
    const text = at(after, place).trim();
    const id = origin === null ? (cut.get(text) ?? ++highest) : at(oldIds, origin);
    if (origin === null) cut.delete(text);
    else if (sleepsAnew(at(before, origin), text)) resleeping.add(id);
    return id;
  });
  const present = new Set(ids);
  for (const [place, id] of oldIds.entries()) {
    const text = at(before, place).trim();
    // What is left of a line that was rubbed out letter by letter would be taken for the start of any new one.
    if (marked.has(id) && !present.has(id) && /\S\s+\S/.test(text)) cut.set(text, id);
  }
  const lasting = new Set([...ids, ...cut.values()].filter((id) => !resleeping.has(id)));
  return defined({
    ...command,
    script,
    lineIds: ids.every((id, place) => id === place + 1) ? undefined : formatInOrder(ids),
    removedLines: unlessEmpty([...cut].map(([text, id]) => [String(id), text])),
    durations: unlessEmpty(Object.entries(command.durations ?? {}).filter(([name]) => lasting.has(parseInt(name)))),
  });
}
