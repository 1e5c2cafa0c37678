import { GitFork } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Preset } from '../../../core/app';
import { host } from '../../host';
import { attempt, notify } from '../../state/notices';
import { service, useAnswer } from '../../state/service';
import { getApp } from '../../state/store';
import { Button } from '../../ui/button';
import { Menu, type MenuItem } from '../../ui/menu';
import { addVariant, setCompare } from './compare-state';

const listPresets = (): Promise<Preset[]> => service.listPresets({});

export function forkToEdit(part: string): void {
  setCompare({
    editing: { place: addVariant({ name: `Other ${part}` }), part },
    ...(part === 'flags' && { playsCommands: true }),
  });
}

async function forkFromPlan(): Promise<void> {
  const [file] = await host.openFiles('plan');
  const opened = file && (await service.readPlan({ text: file.text }));
  if (opened?.ok) addVariant({ name: opened.value.plan.title, cluster: opened.value.plan.cluster });
  else if (opened) notify(`${file?.name}: ${opened.problem.message}`, 'error');
}

async function forkFromFolder(): Promise<void> {
  const files = await host.openFiles('folder');
  if (files.length === 0) return;
  const { cluster } = await service.importFiles({ cluster: { files: {}, hardware: [] }, files });
  addVariant({
    name: /^\s*ClusterName=(\S+)/im.exec(cluster.files['slurm.conf'] ?? '')?.[1] ?? 'Another cluster',
    cluster,
  });
}

export function ForkMenu(): ReactElement {
  const presets = useAnswer(listPresets).value ?? [];
  const groups = (): MenuItem[][] => [
    [
      {
        label: 'With other flags',
        run: () => forkToEdit('flags'),
        disabled: getApp().plan.commands.length === 0,
      },
      { label: 'With another gres.conf', run: () => forkToEdit('gres.conf') },
      { label: 'With another slurm.conf', run: () => forkToEdit('slurm.conf') },
      { label: 'With other hardware', run: () => forkToEdit('hardware') },
    ],
    presets.map(({ plan: { title, cluster } }) => ({
      label: `On ${title}`,
      run: () => void addVariant({ name: title, cluster }),
    })),
    [
      { label: 'On another plan’s cluster…', run: () => attempt(forkFromPlan) },
      { label: 'On a configuration folder…', run: () => attempt(forkFromFolder) },
    ],
  ];
  return (
    <Menu groups={groups}>
      <Button look="primary" icon={GitFork}>
        Fork
      </Button>
    </Menu>
  );
}
