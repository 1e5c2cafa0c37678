import { succeed, type Result } from '../base/result';
import type { ConfigFix } from '../model/diagnostic';
import type { ClusterSource, Files } from '../plan/plan';
import { configDiff } from '../site/config-diff';
import { describeCluster, type ClusterDescription } from '../site/describe';
import { editCluster, kindAfter, type ClusterEdit } from '../site/draw/edit-cluster';
import { importFiles, type GivenFile, type Imported } from '../site/import/import-files';
import { applyEdits } from '../syntax/config/text-edits';
import { withoutSurroundings } from '../syntax/saved-text';

export type { ClusterDescription, FileLine, NodeKind, PartitionSummary, SettingChoice, Totals } from '../site/describe';
export type { DeviceEdit } from '../site/draw/device-edits';
export type { DeviceDraft, NodeDraft, Seat, SocketsAs } from '../site/draw/draft';
export type { ClusterEdit } from '../site/draw/edit-cluster';
export type { FileKind } from '../site/import/file-kind';
export type { FileOutcome, GivenFile, Imported } from '../site/import/import-files';

export interface EditedCluster {
  readonly cluster: ClusterSource;
  /** Kinds are in the order of their names, so an edit can move one. This is where the edited or new kind now is. */
  readonly kind: number | null;
}

export interface SiteService {
  /**
   * Brings configuration and hardware listings into `cluster`; each file's kind is detected, and its outcome reported.
   * A listing of one node describes the kind at `target`.
   */
  importFiles(request: { cluster: ClusterSource; files: readonly GivenFile[]; target?: number }): Imported;
  describeCluster(request: { cluster: ClusterSource }): ClusterDescription;
  /** Describes configuration files under their own names, with the line numbers that they have on disk. */
  checkFiles(request: { files: readonly GivenFile[] }): ClusterDescription;
  editCluster(request: { cluster: ClusterSource; edit: ClusterEdit }): Result<EditedCluster, string>;
  applyConfigFix(request: { cluster: ClusterSource; fix: ConfigFix }): ClusterSource;
  /** The files that hold something, and a unified diff from `siteFiles` to them, which is empty where nothing differs. */
  exportCluster(request: { cluster: ClusterSource; siteFiles?: Files }): { files: GivenFile[]; diff: string };
}

export const createSiteService = (): SiteService => ({
  importFiles: ({ cluster, files, target }) => importFiles(cluster, files, target),
  describeCluster: ({ cluster }) => describeCluster(cluster),
  checkFiles: ({ files }) =>
    describeCluster({
      files: Object.fromEntries(files.map(({ name, text }) => [name, withoutSurroundings(text, 'keep-lines')])),
      hardware: [],
    }),
  editCluster({ cluster, edit }) {
    const edited = editCluster(cluster, edit);
    return edited.ok ? succeed({ cluster: edited.value, kind: kindAfter(cluster, edited.value, edit) }) : edited;
  },
  applyConfigFix: ({ cluster, fix }) => ({ ...cluster, files: applyEdits(cluster.files, fix.edits) }),
  exportCluster: ({ cluster, siteFiles }) => ({
    files: Object.entries(cluster.files).flatMap(([name, text]) => (text.trim() === '' ? [] : [{ name, text }])),
    diff: siteFiles ? configDiff(siteFiles, cluster.files) : '',
  }),
});
