import { sameData } from '../../base/data';
import { cached } from '../../base/lists';
import { Recent } from '../../base/recent';
import type { Finding } from '../../model/diagnostic';
import { running } from '../../plan/in-release';
import type { ClusterSource, Files, Plan } from '../../plan/plan';
import { nearestRelease } from '../../releases/release';
import { rulesBetween, rulesOf } from '../../releases/rules';
import { clusterDiff, sitePath } from '../../site/config-diff';
import { loadCluster, type LoadedCluster } from '../../site/load/load-cluster';
import { moderniseWithReport, type Modernised } from '../../site/modernise';
import type { CauseId, ConfigurationNote, ConfigurationUpgrade, Upgrade } from './report';
import { runOn, type Run } from './run';

const MOST_MIXTURES_KEPT = 48;

/** One cluster before and after an upgrade, and with any part of that upgrade made. */
export class UpgradedSite {
  /** Each as Modernise leaves it for its release. */
  readonly before: Modernised;
  readonly after: Modernised;
  /** All that differs between the two. The edits come first, to be blamed ahead of a rule that only makes them necessary. */
  readonly causes: readonly CauseId[];
  /** What a comparison on these two takes for granted. */
  readonly assumptions: readonly string[];
  private readonly mixtures = new Recent<string, LoadedCluster>(MOST_MIXTURES_KEPT);
  private lastPlayed: { readonly commands: Plan['commands']; readonly run: Run } | null = null;

  constructor(
    private readonly given: ClusterSource,
    readonly upgrade: Upgrade,
  ) {
    this.before = moderniseWithReport(running(given, upgrade.from));
    this.after = moderniseWithReport(running(given, upgrade.to));
    const isEdited = !sameData(this.before.source.files, this.after.source.files);
    const rules = rulesBetween(nearestRelease(upgrade.from), nearestRelease(upgrade.to));
    this.causes = isEdited ? ['configuration', ...rules] : rules;
    const isTooOld = this.before.settled.some(({ severity }) => severity === 'error');
    this.assumptions = [
      ...(isTooOld
        ? [
            `Slurm ${upgrade.from} would not start with the files either, so it too is played on them as Modernise would leave them.`,
          ]
        : []),
      ...this.after.settled.flatMap(({ file, fix }) =>
        fix?.assumes === undefined ? [] : `The change to ${sitePath(given, file)} assumes that ${fix.assumes}.`,
      ),
    ];
  }

  playBefore(plan: Plan): Run {
    const { commands } = plan;
    if (this.lastPlayed?.commands !== commands) this.lastPlayed = { commands, run: runOn(plan, this.before.loaded) };
    return this.lastPlayed.run;
  }

  /** The old release, with these causes as they are after the upgrade. */
  with(causes: readonly CauseId[]): LoadedCluster {
    return cached(this.mixtures, causes.toSorted().join(), () => {
      const { source } = causes.includes('configuration') ? this.after : this.before;
      const rules = Object.entries(rulesOf(nearestRelease(this.upgrade.to)));
      const turned = Object.fromEntries(rules.filter(([name]) => causes.some((cause) => cause === name)));
      return loadCluster(running(source, this.upgrade.from), { turned });
    });
  }

  /** `siteFiles` are the files as they lie on the site's disk, whose line breaks the diff keeps. */
  configuration(siteFiles?: Files): ConfigurationUpgrade {
    const noteOf = ({ file, line, severity, message, fix }: Finding, isNew: boolean): ConfigurationNote => ({
      file: sitePath(this.given, file),
      line,
      severity,
      message,
      fix: fix?.label ?? null,
      isNew,
    });
    // A message may name its release, and the diff may move a line, so a finding is known by its kind and its text.
    const identity = ({ files }: LoadedCluster, { severity, code, file, span }: Finding): string =>
      [severity, code, file, files[file]?.slice(span.start, span.end)].join('\0');
    const [before, after] = [this.before.loaded, this.after.loaded];
    const known = new Set(before.findings.map((finding) => identity(before, finding)));
    const left = after.findings
      .map((finding) => noteOf(finding, !known.has(identity(after, finding))))
      .filter(({ severity, isNew }) => severity === 'error' || (isNew && severity === 'warning'));
    const kindOf = ({ severity, code, file, fix }: Finding): string => [severity, code, file, fix?.label].join('\0');
    const dueToday = new Set(this.before.settled.map(kindOf));
    const settled = this.after.settled.map((finding) => noteOf(finding, !dueToday.has(kindOf(finding))));
    return {
      diff: clusterDiff(this.given, this.after.source, siteFiles),
      settled: settled.toSorted((a, b) => Number(b.isNew) - Number(a.isNew)),
      left,
    };
  }
}
