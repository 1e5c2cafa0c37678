/** The releases of Slurm that are modelled, oldest first. */
export const RELEASES = ['23.11', '24.05', '24.11', '25.05', '25.11', '26.05'] as const;

export type Release = (typeof RELEASES)[number];

/** The release of a plan or a command that names none. */
export const CURRENT_RELEASE = '26.05' satisfies Release;

/** A version as Slurm prints it, such as `24.11.5`, `25.05.0-0rc1` or `24.11`. */
export const VERSION = /^(\d\d\.(?:0[1-9]|1[0-2]))(?:\.\d+)?(?:-[\w.+~]+)?$/;

/** `24.11` for `24.11.5`, whether or not it is modelled. Null if the text is no version. */
export const releaseName = (version: string): string | null => VERSION.exec(version)?.[1] ?? null;

export const isModelled = (name: string): name is Release => RELEASES.some((release) => release === name);

/** A release is named for its year and month, so the names sort as text. */
export const newestRelease = (names: readonly string[]): string | undefined => names.toSorted().at(-1);

/** The release that a version is predicted as: its own, or the nearest that is modelled. */
export function nearestRelease(version: string): Release {
  const name = releaseName(version) ?? CURRENT_RELEASE;
  return RELEASES.findLast((release) => release <= name) ?? RELEASES[0];
}

/** Null for a version of a release that is modelled. */
export function notModelledNote(version: string): string | null {
  const name = releaseName(version) ?? version;
  return isModelled(name)
    ? null
    : `Slurm ${name} is not modelled. The nearest release that is modelled is ${nearestRelease(name)}.`;
}
