import { ArrowRight, ChevronDown, FilePlus } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, isModelled, RELEASES, type Release } from '../../../../core/app';
import { attempt } from '../../../state/notices';
import { useApp } from '../../../state/store';
import { Button } from '../../../ui/button';
import { Menu, type MenuGroups } from '../../../ui/menu';
import { addScriptsToJudge, releasesFor, useUpgrade } from './upgrade-state';

function ReleaseField({ side, value }: { side: 'from' | 'to'; value: Release }): ReactElement {
  return (
    <select
      className="input upgrade-release"
      aria-label={`Upgrade ${side}`}
      value={value}
      onChange={({ target }) => isModelled(target.value) && useUpgrade.setState({ [side]: target.value })}
    >
      {RELEASES.map((release) => (
        <option key={release} value={release}>
          Slurm {release}
        </option>
      ))}
    </select>
  );
}

export function UpgradeBar(): ReactElement {
  const state = useUpgrade();
  const { from, to } = releasesFor({ slurm: useApp(({ plan }) => plan.slurm) }, state);
  const count = state.scripts.length;
  const groups: MenuGroups = () => [
    [
      { label: 'A folder of scripts…', run: () => attempt(() => addScriptsToJudge('folder')) },
      { label: 'Script files…', run: () => attempt(() => addScriptsToJudge('files')) },
    ],
    count > 0 ? [{ label: `Remove ${counted(count, 'script')}`, run: () => useUpgrade.setState({ scripts: [] }) }] : [],
  ];
  return (
    <>
      <span className="grow" />
      <ReleaseField side="from" value={from} />
      <ArrowRight className="muted" aria-hidden />
      <ReleaseField side="to" value={to} />
      <Menu groups={groups}>
        <Button icon={FilePlus}>
          Add scripts
          <ChevronDown aria-hidden />
        </Button>
      </Menu>
    </>
  );
}
