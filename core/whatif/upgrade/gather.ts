import { at, groupBy } from '../../base/lists';
import { nearestRelease } from '../../releases/release';
import { rulesBetween } from '../../releases/rules';
import { causeOf } from './causes';
import type {
  CauseGroup,
  CauseId,
  ConfigurationUpgrade,
  ScriptStatus,
  ScriptUpgrade,
  Upgrade,
  UpgradeReport,
} from './report';

/** An example is plainest with no other cause, a fix, nothing assumed, and few changes, in that order. */
const clutterOf = ({ causes, fix, assumptions, changes }: ScriptUpgrade): number =>
  causes.length * 1000 + (fix ? 0 : 500) + (assumptions.length > 0 ? 250 : 0) + Math.min(changes.length, 249);

function exampleOf(id: CauseId, places: readonly number[], scripts: readonly ScriptUpgrade[]): CauseGroup['example'] {
  const script = at(
    places.toSorted((a, b) => clutterOf(at(scripts, a)) - clutterOf(at(scripts, b))),
    0,
  );
  const changes = at(scripts, script).changes.filter(({ causes }) => causes.includes(id));
  return { script, key: at(changes, 0).key };
}

/** Groups the scripts by cause, and counts them. */
export function gatherUpgrade(
  { from, to }: Upgrade,
  configuration: ConfigurationUpgrade | null,
  scripts: readonly ScriptUpgrade[],
): UpgradeReport {
  const count = (status: ScriptStatus): number => scripts.filter((script) => script.status === status).length;
  const pairs = scripts.flatMap(({ causes }, place) => causes.map((id) => ({ id, place })));
  const byCause = groupBy(pairs, ({ id }) => id);
  const groups = [...byCause].map(([id, members]) => {
    const places = members.map(({ place }) => place);
    return { cause: causeOf(id, { from, to }), scripts: places, example: exampleOf(id, places, scripts) };
  });
  const isReconfigured =
    configuration !== null && (configuration.diff !== '' || configuration.left.some(({ isNew }) => isNew));
  return {
    from,
    to,
    changes: isReconfigured || count('changed') > 0,
    counts: {
      changed: count('changed'),
      unchanged: count('unchanged'),
      assumed: count('assumed'),
      refused: count('refused'),
      unread: count('unread'),
    },
    configuration,
    groups: groups.sort((a, b) => b.scripts.length - a.scripts.length),
    otherCauses: rulesBetween(nearestRelease(from), nearestRelease(to))
      .filter((id) => !byCause.has(id))
      .map((id) => causeOf(id, { from, to })),
    scripts,
  };
}
