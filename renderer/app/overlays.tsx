import type { ReactElement } from 'react';
import { CURRENT_RELEASE, RELEASES } from '../../core/app';
import { version } from '../../package.json';
import { setApp, useApp } from '../state/store';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';

export function ChoiceDialog(): ReactElement | null {
  const choice = useApp((state) => state.choice);
  if (!choice) return null;
  const { title, text, options, answer } = choice;
  const buttons = options.map((option) => (
    <Button key={option} look={option === options.at(-1) ? 'primary' : 'plain'} onClick={() => answer(option)}>
      {option}
    </Button>
  ));
  return (
    <Dialog
      title={title}
      onClose={() => answer(null)}
      footer={[
        <Button key="" look="quiet" onClick={() => answer(null)}>
          Cancel
        </Button>,
        ...buttons,
      ]}
    >
      <p>{text}</p>
    </Dialog>
  );
}

export function About(): ReactElement {
  return (
    <Dialog title={`Stepscope ${version}`} onClose={() => setApp({ dialog: null })}>
      <div className="stack">
        <p>
          Stepscope predicts where Slurm puts jobs, steps and tasks, in each release from {RELEASES[0]} to{' '}
          {CURRENT_RELEASE}. Choose yours in the top bar. File → Check on my cluster shows whether it does as predicted.
        </p>
        <p>
          Backfill is assumed to pass at the multiples of bf_interval, and waiting steps wake in the order of
          submission, where real Slurm races. A plan that relies on something that is not modelled, such as a job submit
          plugin or power saving, says so.
        </p>
        <p className="muted">
          Free software under the GPL, version 2 or later. It makes no network requests. It is not affiliated with
          Slurm’s makers.
        </p>
      </div>
    </Dialog>
  );
}
