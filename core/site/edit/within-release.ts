import { fail, succeed } from '../../base/result';
import type { Finding } from '../../model/diagnostic';
import { applyEdits } from '../../syntax/config/text-edits';
import { loadCluster, type LoadedCluster } from '../load/load-cluster';
import { modernisingEdits } from '../modernise';
import type { ClusterSource } from '../../plan/plan';
import type { Edited } from './site';

const isTooNew = ({ code }: Finding): boolean => code === 'key-too-new';

/** Edits write the current release's keys. One that the cluster's release lacks is said in its terms, or refused. */
export function withinRelease(before: LoadedCluster, edited: ClusterSource): Edited {
  const known = new Set(before.findings.filter(isTooNew).map(({ message }) => message));
  const fresh = loadCluster(edited).findings.filter((finding) => isTooNew(finding) && !known.has(finding.message));
  const lasting = fresh.find(({ fix }) => !fix?.modernises);
  if (lasting) return fail(lasting.message);
  return succeed(fresh.length === 0 ? edited : { ...edited, files: applyEdits(edited.files, modernisingEdits(fresh)) });
}
