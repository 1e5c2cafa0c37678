import { cached, unique } from '../base/lists';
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

/** Says in the terms of the source's release what the files already mean. It never guesses at a misspelling. */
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

const changeOf = ({ file, fix }: Finding): string =>
  `${file}: ${fix?.label}${fix?.assumes === undefined ? '' : `, assuming that ${fix.assumes}`}`;

/**
 * Loads a cluster to play jobs on. Where the release refuses the files, and Modernise would settle every error that
 * bears on placement, the cluster is the one that it would leave. All else is of the files as they are.
 */
export function loadForPlay(source: ClusterSource, options?: LoadOptions): LoadedCluster {
  const loaded = loadCluster(source, options);
  const isError = ({ severity }: Finding): boolean => severity === 'error';
  if (!loaded.findings.some((finding) => isError(finding) && finding.fix?.modernises)) return loaded;
  const { settled, loaded: modern } = moderniseWithReport(source, options);
  if (!modern.playable) return loaded;
  const note = `Slurm ${modern.cluster.settings.release} would not start with these files, so jobs are placed as Modernise would leave them. The files are unchanged.`;
  const changes = unique(settled.filter(isError).map(changeOf));
  return { ...loaded, cluster: modern.cluster, playable: true, modernised: { note, changes } };
}
