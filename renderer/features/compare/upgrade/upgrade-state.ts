import { create } from 'zustand';
import {
  CURRENT_RELEASE,
  isBatchScript,
  nearestRelease,
  RELEASES,
  type GivenFile,
  type Plan,
  type Release,
} from '../../../../core/app';
import { host } from '../../../host';
import { notify } from '../../../state/notices';

/** A batch script that is judged beside the plan, and is no part of it. */
export interface AddedScript {
  readonly file: GivenFile;
  /** The files that came with it, some of which it may read. */
  readonly beside: readonly GivenFile[];
}

interface UpgradeState {
  /** Null until the user chooses. */
  readonly from: Release | null;
  readonly to: Release | null;
  readonly scripts: readonly AddedScript[];
}

export const useUpgrade = create<UpgradeState>(() => ({ from: null, to: null, scripts: [] }));

/** From the plan's release to the newest; for a plan that is there already, the last upgrade. */
export function releasesFor(
  { slurm }: Pick<Plan, 'slurm'>,
  { from, to }: UpgradeState,
): { from: Release; to: Release } {
  const own = nearestRelease(slurm);
  return { from: from ?? (own === CURRENT_RELEASE ? (RELEASES.at(-2) ?? own) : own), to: to ?? CURRENT_RELEASE };
}

/** A script of the same name gives way to the new one. */
export async function addScriptsToJudge(what: 'files' | 'folder'): Promise<void> {
  const beside = (await host.openFiles(what)).map(({ name, text }) => ({ name, text }));
  const files = beside.filter(({ name, text }) => isBatchScript(name, text));
  if (beside.length > 0 && files.length === 0) return notify('None of these files is a batch script.', 'error');
  const names = new Set(files.map(({ name }) => name));
  useUpgrade.setState(({ scripts }) => ({
    scripts: [...scripts.filter(({ file }) => !names.has(file.name)), ...files.map((file) => ({ file, beside }))],
  }));
}
