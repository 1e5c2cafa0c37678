import { groupBy } from '../../base/lists';
import type { Result } from '../../base/result';
import type { TextEdit } from '../../model/diagnostic';
import type { ClusterSource } from '../../plan/plan';
import { applyEdits, type Values } from '../../syntax/config/text-edits';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import { nodeLineEdits } from '../load/node-lines';
import type { LoadedType } from '../load/nodes';

/** The cluster after an edit, or why the edit cannot be made. */
export type Edited = Result<ClusterSource, string>;

/** A cluster's text with what was read from it: the places that an edit's spans refer to. */
export interface Site extends LoadedCluster {
  readonly source: ClusterSource;
}

export const siteOf = (source: ClusterSource): Site => ({ ...loadCluster(source), source });

export const withEdits = (source: ClusterSource, edits: readonly TextEdit[]): ClusterSource => ({
  ...source,
  files: applyEdits(source.files, edits),
});

/** Gives node types new values for keys of their NodeName lines. */
export function setNodeKeys(
  { source, types }: Site,
  changes: readonly { type: LoadedType; values: Values }[],
): TextEdit[] {
  const byLine = groupBy(
    types.flatMap(({ groups }) => groups),
    ({ record }) => record,
  );
  const lines = new Map([...byLine].map(([record, groups]) => [record, groups.flatMap(({ names }) => names)]));
  const valuesOf = new Map(changes.flatMap(({ type, values }) => type.names.map((name) => [name, values])));
  return nodeLineEdits(source.files, lines, valuesOf);
}
