import { InvalidArgumentError, Option } from 'commander';
import { CURRENT_RELEASE, isModelled, notModelledNote, releaseName, RELEASES, type Release } from '../core/app';

export interface ReleaseOption {
  readonly slurm?: Release;
}

/** Takes a version as `sinfo -V` prints it, too. */
export function parseRelease(text: string): Release {
  const name = releaseName(text.trim().replace(/^slurm[\w-]*\s+/i, ''));
  if (name !== null && isModelled(name)) return name;
  throw new InvalidArgumentError((name && notModelledNote(name)) ?? `Give one of ${RELEASES.join(', ')}.`);
}

export const releaseOption = (usual = `the plan’s or the cluster’s, or else ${CURRENT_RELEASE}`): Option =>
  new Option('--slurm <release>', `the release of Slurm, from ${RELEASES[0]} on (default: ${usual})`).argParser(
    parseRelease,
  );
