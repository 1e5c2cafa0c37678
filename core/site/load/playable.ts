import type { Finding } from '../../model/diagnostic';
import { PLACEMENT_KEYS, SLURM_KEYS } from '../../syntax/config/keys';
import type { Pair } from '../../syntax/config/statements';

/** Errors about how a file was saved, about keys that Slurm no longer has, and about accounting. */
const BESIDE_PLACEMENT = new Set(['false-space', 'key-removed', 'needs-database', 'tres-not-tracked']);

/** Whether every error leaves it certain where jobs land, however the admin comes to settle it. */
export function isPlayable(findings: readonly Finding[], settings: readonly Pair[]): boolean {
  const others = settings.filter(({ name }) => SLURM_KEYS.has(name) && !PLACEMENT_KEYS.has(name));
  const isAboutOthers = ({ file, span }: Finding): boolean =>
    others.some((pair) => pair.file === file && pair.span.start <= span.start && span.end <= pair.span.end);
  return findings.every(
    (finding) =>
      finding.severity !== 'error' ||
      (!finding.ownLimit && (BESIDE_PLACEMENT.has(finding.code) || isAboutOthers(finding))),
  );
}
