import { bisectLeft } from 'd3-array';
import { at, cached, groupBy, upTo } from '../base/lists';
import { destinations } from '../base/match-items';
import type { LineEdit, LineName } from './plan';
import { matchLines, mergeWords, settingOf } from './reworded';

/** A text's lines, which edits name by what they say. */
class Lines {
  readonly all: readonly string[];
  private readonly places: ReadonlyMap<string, number[]>;

  constructor(text: string) {
    this.all = text.split('\n');
    this.places = groupBy(upTo(this.all.length), (place) => at(this.all, place));
  }

  nameOf(place: number): LineName {
    const text = at(this.all, place);
    const repeat = bisectLeft(this.places.get(text) ?? [], place);
    return repeat > 0 ? { text, repeat } : { text };
  }

  find({ text, repeat = 0 }: LineName): number | undefined {
    return this.places.get(text)?.[repeat];
  }
}

const addedAfter = (lines: Lines, place: number, add: readonly string[]): LineEdit =>
  place < 0 ? { add } : { after: lines.nameOf(place), add };

/** The edits that make one text of the other. */
export function lineEditsBetween(before: string, after: string): LineEdit[] {
  if (before === after) return [];
  const [lines, wanted] = [new Lines(before), after.split('\n')];
  const origins = matchLines(lines.all, wanted);
  const kept = new Map<number, string>();
  const added = new Map<number, string[]>();
  // A line that has moved up or down is removed in one place and added in another.
  let last = -1;
  for (const [place, text] of wanted.entries()) {
    const origin = origins[place] ?? -1;
    const next = origins[place + 1] ?? Infinity;
    if (origin > last && (origin < next || next <= last)) {
      last = origin;
      kept.set(origin, text);
    } else cached(added, last, () => []).push(text);
  }
  const changes = lines.all.flatMap((text, place): LineEdit[] =>
    kept.get(place) === text ? [] : [{ line: lines.nameOf(place), to: kept.get(place) ?? null }],
  );
  return [...changes, ...[...added].map(([place, add]) => addedAfter(lines, place, add))];
}

export interface EditedText {
  readonly text: string;
  /** Lines that are to be changed, which the text no longer has. */
  readonly missing: readonly string[];
}

export function applyLineEdits(text: string, edits: readonly LineEdit[]): EditedText {
  const lines = new Lines(text);
  const changed = new Map<number, string | null>();
  const added = new Map<number, string[]>();
  const missing: string[] = [];
  for (const edit of edits) {
    if ('add' in edit) {
      const place = edit.after ? (lines.find(edit.after) ?? lines.all.length - 1) : -1;
      added.set(place, [...(added.get(place) ?? []), ...edit.add]);
      continue;
    }
    const place = lines.find(edit.line);
    if (place !== undefined) changed.set(place, edit.to);
    else if (edit.to !== null) missing.push(edit.line.text);
  }
  const edited = lines.all.flatMap((line, place) => {
    const own = changed.has(place) ? changed.get(place) : line;
    return [...(typeof own === 'string' ? [own] : []), ...(added.get(place) ?? [])];
  });
  return { text: [...(added.get(-1) ?? []), ...edited].join('\n'), missing };
}

/** `selecttype=` for a line that holds that setting alone. */
const loneSetting = (line: string): string | undefined => (/^\w+=\S*\s*$/.test(line) ? settingOf(line) : undefined);

/** The same edits for a text that has changed under them. One whose line has gone waits for it to be pasted back. */
export function carryLineEdits(before: string, after: string, edits: readonly LineEdit[]): LineEdit[] {
  const [old, lines] = [new Lines(before), new Lines(after)];
  const now = destinations(matchLines(old.all, lines.all));
  const oldSettings = new Set(old.all.map(loneSetting));
  const newSettings = new Map(lines.all.map((line, place) => [loneSetting(line), place]));
  /** Where the text has come to set what an added line sets: the one must replace the other. */
  const rivalOf = (line: string): number | undefined => {
    const setting = loneSetting(line);
    return setting === undefined || oldSettings.has(setting) ? undefined : newSettings.get(setting);
  };
  return edits.flatMap((edit): LineEdit[] => {
    if ('add' in edit) {
      let anchor = edit.after ? (old.find(edit.after) ?? old.all.length - 1) : -1;
      while (anchor >= 0 && !now.has(anchor)) anchor--;
      const add = edit.add.filter((line) => rivalOf(line) === undefined);
      const replacing = edit.add.flatMap((to) => {
        const rival = rivalOf(to);
        return rival === undefined ? [] : [{ line: lines.nameOf(rival), to }];
      });
      return [...replacing, ...(add.length > 0 ? [addedAfter(lines, now.get(anchor) ?? -1, add)] : [])];
    }
    const place = now.get(old.find(edit.line) ?? -1);
    if (place !== undefined) {
      const line = lines.nameOf(place);
      return [{ line, to: edit.to === null ? null : mergeWords(edit.line.text, line.text, edit.to) }];
    }
    // It must not fall to another line that reads the same.
    return old.find(edit.line) !== undefined && lines.find(edit.line) !== undefined ? [] : [edit];
  });
}
