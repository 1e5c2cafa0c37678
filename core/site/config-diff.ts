import { FILE_HEADERS_ONLY, formatPatch, structuredPatch, type StructuredPatch } from 'diff';
import { unique } from '../base/lists';
import type { Files } from '../plan/plan';
import { fileText } from './load/config-files';

/** The search for the shortest diff takes time by the square of the lines that differ. */
const MOST_EDITS = 2000;

const linesOf = (text: string): string[] => text.split(/(?<=\n)/);
const withBreak = (line: string, lineBreak: string): string => line.replace(/\r?\n$/, lineBreak);

/** `patch` matches bytes, so a line that stays must end as it did, and a new one ends like the rest. */
function withLineBreaksOf(original: string, text: string): string {
  const usual = original.includes('\r\n') ? '\r\n' : '\n';
  const saved = new Map(linesOf(original).map((line) => [withBreak(line, '\n'), line]));
  return linesOf(text)
    .map((line) => saved.get(withBreak(line, '\n')) ?? withBreak(line, usual))
    .join('');
}

function patchOf(name: string, before: string, after: string): StructuredPatch {
  const names = [`a/${name}`, `b/${name}`] as const;
  const options = { context: 2, maxEditLength: MOST_EDITS };
  const shortest = structuredPatch(...names, before, after, undefined, undefined, options);
  if (shortest) return shortest;
  const removal = structuredPatch(...names, before, '');
  const [[removed], [added]] = [removal.hunks, structuredPatch(...names, '', after).hunks];
  const lines = [...(removed?.lines ?? []), ...(added?.lines ?? [])];
  const hunk = { oldStart: 1, oldLines: removed?.oldLines ?? 0, newStart: 1, newLines: added?.newLines ?? 0, lines };
  return { ...removal, hunks: [hunk] };
}

/** A unified diff that `patch -p1` takes; empty where nothing but line breaks differs. Lines end as in `saved`. */
export function configDiff(before: Files, after: Files, saved = before): string {
  return unique([...Object.keys(after), ...Object.keys(before)])
    .map((name) => {
      const [known = '', edited = '', model = known] = [before, after, saved].map((files) => fileText(files, name));
      if (known === edited) return '';
      const [original, wanted] = [withLineBreaksOf(model, known), withLineBreaksOf(model, edited)];
      return original === wanted ? '' : formatPatch(patchOf(name, original, wanted), FILE_HEADERS_ONLY);
    })
    .join('');
}
