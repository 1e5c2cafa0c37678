import type { Finding, TextEdit } from '../model/diagnostic';
import type { ClusterSource } from '../plan/plan';
import { applyEdits } from '../syntax/config/text-edits';
import { loadCluster } from './load/load-cluster';

/** One fix can uncover the next fault, so they are applied in rounds. */
const MOST_ROUNDS = 12;

export const modernisingEdits = (findings: readonly Finding[]): TextEdit[] =>
  findings.flatMap(({ severity, code, fix }) =>
    severity === 'error' || code === 'key-obsolete' ? (fix?.edits ?? []) : [],
  );

/** Applies the fix of every error and obsolete key, until none is left that has one. */
export function modernise(source: ClusterSource): ClusterSource {
  let edited = source;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const edits = modernisingEdits(loadCluster(edited).findings);
    if (edits.length === 0) break;
    edited = { ...edited, files: applyEdits(edited.files, edits) };
  }
  return edited;
}
