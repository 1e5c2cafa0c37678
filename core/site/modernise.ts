import { cached } from '../base/lists';
import type { Finding, TextEdit } from '../model/diagnostic';
import type { ClusterSource } from '../plan/plan';
import { applyEdits } from '../syntax/config/text-edits';
import { loadCluster, type LoadedCluster, type LoadOptions } from './load/load-cluster';

/** One fix can uncover the next fault or stand in its way, so they are applied in rounds. */
const MOST_ROUNDS = 100;

const isSame = (a: TextEdit, b: TextEdit): boolean =>
  a.span.start === b.span.start && a.span.end === b.span.end && a.text === b.text;

const collide = (a: TextEdit, b: TextEdit): boolean => a.span.start < b.span.end && b.span.start < a.span.end;

/** The edits of the fixes that keep meaning. A fix is taken whole or waits, and an edit that two share is made once. */
export function modernisingEdits(findings: readonly Finding[]): TextEdit[] {
  const taken = new Map<string, TextEdit[]>();
  const inFileOf = ({ file }: TextEdit): TextEdit[] => cached(taken, file, () => []);
  for (const { fix } of findings) {
    const fresh = fix?.modernises
      ? fix.edits.filter((edit) => !inFileOf(edit).some((other) => isSame(edit, other)))
      : [];
    if (fresh.some((edit) => inFileOf(edit).some((other) => collide(edit, other)))) continue;
    for (const edit of fresh) inFileOf(edit).push(edit);
  }
  return [...taken.values()].flat();
}

export interface Modernised {
  readonly source: ClusterSource;
  /** The findings whose fixes were applied, each with its line at the time. */
  readonly settled: readonly Finding[];
  /** The result. Its errors need the admin's decision. */
  readonly loaded: LoadedCluster;
}

/** Says in Slurm 26.05's terms what the files already mean. It never guesses at a misspelling. */
export function moderniseWithReport(given: ClusterSource, options?: LoadOptions): Modernised {
  const settled: Finding[] = [];
  let source = given;
  for (let round = 0; ; round++) {
    const loaded = loadCluster(source, options);
    const { findings } = loaded;
    const edits = new Set(modernisingEdits(findings));
    if (edits.size === 0 || round === MOST_ROUNDS) return { source, settled, loaded };
    settled.push(...findings.filter(({ fix }) => fix?.edits.some((edit) => edits.has(edit))));
    source = { ...source, files: applyEdits(source.files, [...edits]) };
  }
}

export const modernise = (source: ClusterSource): ClusterSource => moderniseWithReport(source).source;
