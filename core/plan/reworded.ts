import { at } from '../base/lists';
import { destinations, matchItems, sharedEnds } from '../base/match-items';

/** A word with the space before it. */
const wordsOf = (line: string): string[] => line.match(/\s*\S+/g) ?? [];
const bare = (words: readonly string[]): string[] => words.map((word) => word.trim());

/** What a word sets: `realmemory=` for `RealMemory=4000`, `-n` for `-n4`. */
export const settingOf = (word: string): string | undefined =>
  /^[\w-]+=/.exec(word)?.[0].toLowerCase() ?? /^-[a-zA-Z]/.exec(word)?.[0];

/** A line is another one reworded if it keeps half of the shorter one's words, or of its letters at either end. */
function lineLikeness(before: string, after: string): number {
  const [a, b] = [before.trim(), after.trim()];
  if (a === '' || b === '') return 0;
  const [head, tail] = sharedEnds(a, b);
  const [wordsA, wordsB] = [new Set(a.split(/\s+/)), new Set(b.split(/\s+/))];
  const shared = [...wordsA].filter((word) => wordsB.has(word)).length;
  const kept = Math.max((head + tail) / Math.min(a.length, b.length), shared / Math.min(wordsA.size, wordsB.size));
  return kept < 0.5 ? 0 : (head + tail) / Math.max(a.length, b.length) + shared / Math.max(wordsA.size, wordsB.size);
}

/** For each line of `after`, the place of the line of `before` that it is. */
export const matchLines = (before: readonly string[], after: readonly string[]): (number | null)[] =>
  matchItems(before, after, lineLikeness);

const matchWords = (before: readonly string[], after: readonly string[]): (number | null)[] =>
  matchItems(bare(before), bare(after), (a, b) => Number(settingOf(a) === settingOf(b)));

/** Makes in `own` the changes that lead from `before` to `after`. Where both change a word, `own` has its way. */
export function mergeWords(before: string, after: string, own: string): string {
  if (own === before) return after;
  if (after === before) return own;
  const [old, theirs, mine] = [wordsOf(before), wordsOf(after), wordsOf(own)];
  const [theirOrigins, myOrigins] = [matchWords(old, theirs), matchWords(old, mine)];
  const [inTheirs, inMine] = [destinations(theirOrigins), destinations(myOrigins)];
  const merged = mine.map((word, place) => {
    const origin = myOrigins[place] ?? null;
    if (origin === null || word.trim() !== at(old, origin).trim()) return word;
    const their = theirs[inTheirs.get(origin) ?? -1];
    return their === undefined ? '' : word.replace(/\S+/, () => their.trim());
  });
  const settled = new Set(bare(mine.filter((word) => !old.includes(word))).map((word) => settingOf(word) ?? word));
  let [lead, previous] = ['', -1];
  for (const [place, word] of bare(theirs).entries()) {
    const origin = theirOrigins[place] ?? null;
    if (origin !== null) previous = inMine.get(origin) ?? previous;
    else if (settled.has(settingOf(word) ?? word)) continue;
    else if (previous < 0) lead += `${word} `;
    else merged[previous] += ` ${word}`;
  }
  return lead + merged.join('') + own.slice(own.trimEnd().length);
}
