import { ChevronDown, TriangleAlert } from 'lucide-react';
import type { ReactElement } from 'react';
import { isModelled, nearestRelease, releaseName, RELEASES } from '../../core/app';
import { chooseRelease } from '../state/release';
import { setApp, useApp } from '../state/store';
import { Button } from '../ui/button';
import { Menu, type MenuGroups } from '../ui/menu';

export function ReleaseMenu(): ReactElement {
  const slurm = useApp(({ plan }) => plan.slurm);
  const [named, predicted] = [releaseName(slurm) ?? slurm, nearestRelease(slurm)];
  const isKnown = isModelled(named);
  const groups: MenuGroups = () => [
    isKnown ? [] : [{ label: `Slurm ${named} is not modelled`, disabled: true, run: () => undefined }],
    RELEASES.toReversed().map((release) => ({
      label: `Slurm ${release}`,
      hint: release === predicted ? (isKnown ? 'in use' : 'nearest, in use') : undefined,
      run: () => chooseRelease(release),
    })),
    [{ label: 'About Stepscope', run: () => setApp({ dialog: 'about' }) }],
  ];
  return (
    <Menu groups={groups}>
      <Button small title="The release that Stepscope predicts">
        {!isKnown && <TriangleAlert className="warning" aria-hidden />}
        {isKnown ? `Slurm ${named}` : `Slurm ${predicted}, for ${named}`}
        <ChevronDown aria-hidden />
      </Button>
    </Menu>
  );
}
