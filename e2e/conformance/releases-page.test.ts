import { expect, it } from 'vitest';
import type { Difference } from '../../core/releases/difference';
import { CURRENT_RELEASE, RELEASES, type Release } from '../../core/releases/release';
import { SECTIONS } from '../../core/releases/rules';

const cell = (text: string): string => text.replaceAll('|', '\\|');

function namesOf({ settings = {} }: Difference): string {
  const lists = Object.entries(settings).map(
    ([place, names]) => `${place}: ${names.map((name) => `\`${name}\``).join(', ')}.`,
  );
  return lists.map((list) => ` ${list}`).join('');
}

function row(difference: Difference, release: Release): string {
  const holding = difference.with + namesOf(difference);
  const sides = difference.since === release ? [difference.without, holding] : [holding, difference.without];
  return `| ${[difference.title, ...sides].map(cell).join(' | ')} |`;
}

function changesIn(release: Release, before: Release): string {
  const tables = Object.entries(SECTIONS).flatMap(([heading, section]) => {
    const changed = Object.values<Difference>(section).filter(({ since, until }) => [since, until].includes(release));
    const head = `| ${heading} | In ${before} | In ${release} |\n| --- | --- | --- |`;
    return changed.length === 0 ? [] : [[head, ...changed.map((one) => row(one, release))].join('\n')];
  });
  return [`## ${before} to ${release}`, ...tables].join('\n\n');
}

it('docs/releases.md lists every difference in the table', async () => {
  const steps = RELEASES.slice(1).map((release, place) => changesIn(release, RELEASES[place]));
  const page = `# Releases of Slurm

<!-- Made from core/releases/table by e2e/conformance/releases-page.test.ts. To renew it: npx vitest run releases-page -u -->

Stepscope predicts ${RELEASES.slice(0, -1).join(', ')} and ${CURRENT_RELEASE}, which is the default.
[Fidelity](fidelity.md#earlier-releases) has each one's score and the version that it was recorded from.
[The upgrade report](upgrade.md) finds which of the changes below touch your own scripts.

| To choose a release | Do |
| --- | --- |
| In the window | Pick it at the right of the top bar. It is saved with the plan, and the example and the lessons open in it. |
| On the command line | Add \`--slurm 24.11\` to any command. It comes before the plan's own. |
| By an import | Bring in \`scontrol show node\`, \`scontrol show config\` or \`sinfo -V\`. Of several versions the newest is taken, since no node is ahead of its controller. |
| In a plan or a recorded case | Set \`"slurm": "24.11"\`. |

A plan or an import may name a release that is not modelled. It is then played as the nearest that is, and says so.
\`--slurm\` refuses such a release, and names the nearest. Where a job or a step would come out otherwise in another release,
the foot of the inspector and the end of \`stepscope run\` say so. So does a lesson, where its words do not hold in yours.

Each row below is held by a recording of real Slurm. The list is what bears on placement, binding, the queue and whether
Slurm starts, as far as it has been found; it does not replace Slurm's release notes.

${steps.toReversed().join('\n\n')}
`;
  await expect(page).toMatchFileSnapshot('../../docs/releases.md');
});
