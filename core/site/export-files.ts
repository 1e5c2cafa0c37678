import type { ClusterSource, Files } from '../plan/plan';
import { clusterDiff, sitePath, withLineBreaksOf } from './config-diff';
import { fileText } from './load/config-files';
import { DATABASE_FILE } from './load/database/read-database';

export interface ExportedFile {
  /** Its path in the site's folder. */
  readonly name: string;
  readonly text: string;
  /** The site's file as it was imported, if it had one. */
  readonly original?: string;
}

export interface ExportedCluster {
  /** Those that hold something or are the site's, with the site's line breaks. */
  readonly files: readonly ExportedFile[];
  /** From `siteFiles`; empty without them, and where nothing differs. */
  readonly diff: string;
}

export function exportCluster(cluster: ClusterSource, siteFiles?: Files): ExportedCluster {
  const files = Object.entries(cluster.files).flatMap(([own, text]): ExportedFile[] => {
    if (own === DATABASE_FILE) return [];
    const [name, original] = [sitePath(cluster, own), fileText(siteFiles ?? {}, own)];
    if (original !== undefined) return [{ name, text: withLineBreaksOf(original, text), original }];
    return text.trim() === '' ? [] : [{ name, text }];
  });
  return { files, diff: siteFiles ? clusterDiff({ ...cluster, files: siteFiles }, cluster) : '' };
}
