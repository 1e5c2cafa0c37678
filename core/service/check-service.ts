import { describeCluster, type ClusterDescription } from '../site/describe';
import type { GivenFile } from '../site/import/import-files';
import { withoutSurroundings } from '../syntax/saved-text';

export interface CheckService {
  /** Describes configuration files under their own names, with the line numbers that they have on disk. */
  checkFiles(request: { files: readonly GivenFile[] }): ClusterDescription;
}

export const createCheckService = (): CheckService => ({
  checkFiles: ({ files }) =>
    describeCluster({
      files: Object.fromEntries(files.map(({ name, text }) => [name, withoutSurroundings(text, 'keep-lines')])),
      hardware: [],
    }),
});
