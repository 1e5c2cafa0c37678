import { Dices, FileUp, Plus, X } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { readKind, SACCT_COMMAND, sumBy, type JobKind, type Workload } from '../../../core/app';
import { host } from '../../host';
import { attempt, notify } from '../../state/notices';
import { service } from '../../state/service';
import { getApp } from '../../state/store';
import { Button, IconButton, Tip } from '../../ui/button';
import { CommitInput, Field } from '../../ui/fields';
import { setWorkload } from './compare-state';
import { NumberField } from './number-field';

function Kind({ kind, place, workload }: { kind: JobKind; place: number; workload: Workload }): ReactElement {
  const { kinds } = workload;
  const change = (edit: Partial<JobKind>): void =>
    setWorkload({ ...workload, kinds: kinds.with(place, { ...kind, ...edit }) });
  const share = kind.weight / (sumBy(kinds, ({ weight }) => weight) || 1);
  return (
    <div className="kind" role="group" aria-label={`Kind ${place + 1}`}>
      <div className="row">
        <span className="muted kind-number">{place + 1}</span>
        <CommitInput
          className="mono grow"
          aria-label="Flags"
          title={kind.flags}
          value={kind.flags}
          onCommit={(text) => change(readKind(text))}
        />
      </div>
      <div className="row">
        <NumberField
          label="Weight"
          least={0}
          most={1_000_000}
          value={kind.weight}
          onChange={(weight) => change({ weight })}
        />
        <NumberField label="Minutes" most={525_600} value={kind.minutes} onChange={(minutes) => change({ minutes })} />
        <span className="grow muted kind-share">{Math.round(share * 100)}%</span>
      </div>
      <div className="row kind-owner">
        <Field label="User">
          <CommitInput value={kind.user ?? ''} onCommit={(user) => change({ user: user.trim() || undefined })} />
        </Field>
        <label className="row grow" title="Its jobs go to a preemptible partition, where a variant has one">
          <input
            type="checkbox"
            checked={kind.preemptible ?? false}
            onChange={({ target }) => change({ preemptible: target.checked || undefined })}
          />
          Preemptible
        </label>
        <IconButton
          small
          label="Remove this kind"
          icon={X}
          disabled={kinds.length === 1}
          onClick={() => setWorkload({ ...workload, kinds: kinds.toSpliced(place, 1) })}
        />
      </div>
    </div>
  );
}

export function WorkloadEditor({ workload, isSuggested }: { workload: Workload; isSuggested: boolean }): ReactElement {
  const [listed, setListed] = useState<{ workload: Workload; notes: readonly string[] } | null>(null);
  const imported = listed?.workload.kinds.some((kind) => workload.kinds.includes(kind)) ? listed.notes : [];
  const notes = isSuggested ? ['This is a made-up mix of jobs. Describe your own here, or import them.'] : imported;
  const change = (edit: Partial<Workload>): void => setWorkload({ ...workload, ...edit });
  async function importSacct(): Promise<void> {
    const [file] = await host.openFiles('files');
    if (!file) return;
    const read = await service.importSacct({ text: file.text, cluster: getApp().plan.cluster });
    if (!read.ok) return notify(`${file.name}: ${read.problem}`, 'error');
    setWorkload(read.value.workload);
    setListed(read.value);
  }
  return (
    <aside className="workload stack" aria-label="Workload">
      <div className="row">
        <h2 className="eyebrow grow">Workload</h2>
        <Tip text={<code>{SACCT_COMMAND}</code>}>
          <Button small icon={FileUp} onClick={() => attempt(importSacct)}>
            From sacct…
          </Button>
        </Tip>
      </div>
      {notes.length > 0 && (
        <p className="muted compare-note" role="status">
          {notes.join(' ')}
        </p>
      )}
      <div className="workload-figures">
        <NumberField label="Jobs" most={100_000} value={workload.jobs} onChange={(jobs) => change({ jobs })} />
        <NumberField
          label="Seconds apart"
          least={0}
          most={31_536_000}
          value={workload.arrivalSeconds}
          onChange={(arrivalSeconds) => change({ arrivalSeconds })}
        />
        <NumberField
          label="Seed"
          least={0}
          most={999_999_999}
          value={workload.seed}
          onChange={(seed) => change({ seed })}
        />
        <IconButton label="Draw other jobs" icon={Dices} onClick={() => change({ seed: workload.seed + 1 })} />
      </div>
      {workload.kinds.map((kind, place) => (
        <Kind key={place} kind={kind} place={place} workload={workload} />
      ))}
      <Button
        small
        icon={Plus}
        onClick={() => change({ kinds: [...workload.kinds, { flags: '-n1 -t 60', weight: 1, minutes: 30 }] })}
      >
        Add a kind of job
      </Button>
      <p className="muted compare-note">
        Flags are sbatch’s, and backfill plans by their <code>--time</code>. A job that needs a quarter of a GPU is{' '}
        <code>--gres=mps:25</code>: each cluster gives it what it has.
      </p>
    </aside>
  );
}
