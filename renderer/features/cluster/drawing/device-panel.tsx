import { ChevronDown, Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { isMigInstance, type DeviceEdit, type NodeDraft } from '../../../../core/app';
import { Button, IconButton } from '../../../ui/button';
import { CommitLine, Field } from '../../../ui/fields';
import { Menu } from '../../../ui/menu';
import { editDevices } from '../editor-state';
import { Stepper } from '../stepper';
import { deviceLabel, flatten, linkCount, rankOf, regionOf, regionsOf } from './localities';

/** The even splits of an 80 GB A100 or H100. Slurm sees only the name, which can be changed afterwards. */
const MIG_SPLITS = [
  { instances: 2, profile: '3g.40gb' },
  { instances: 3, profile: '2g.20gb' },
  { instances: 7, profile: '1g.10gb' },
];

const USUAL_SHARES = { shard: 4, mps: 100 };

export function DevicePanel({
  draft,
  type,
  device,
  isFileAssumed,
}: {
  draft: NodeDraft;
  type: string;
  device: number;
  /** Neither gres.conf nor the hardware names its file. */
  isFileAssumed: boolean;
}): ReactElement | null {
  const { devices } = draft;
  const own = devices[device];
  if (!own) return null;
  const change = (how: DeviceEdit): void => editDevices(type, how);
  const regions = flatten(regionsOf(draft));
  const [sharing] = draft.sharing;
  const rank = rankOf(devices, device);
  const peers = devices.flatMap((_, other) => (linkCount(devices, device, other) > 0 ? [other] : []));
  const wholes = devices.filter((other) => other.name === own.name && !isMigInstance(other));
  const isMixed = wholes.includes(own) && wholes.some((other) => other.type !== own.type);
  const share = (name: string): void =>
    change(
      name === 'shard' || name === 'mps'
        ? { kind: 'share', name, each: USUAL_SHARES[name] }
        : { kind: 'share', name: null, each: 0 },
    );
  return (
    <section className="cluster-panel" aria-label="Selected device">
      <header className="row">
        <h2>{deviceLabel(devices, device)}</h2>
        <code className="muted clip grow" title={own.files[0]}>
          {own.files[0]}
          {isFileAssumed && ' (assumed)'}
        </code>
        {own.misplaced && (
          <Button small onClick={() => change({ kind: 'move', device, locality: own.misplaced ?? null })}>
            It really sits here
          </Button>
        )}
        {own.locality && !own.misplaced && draft.sockets > 1 && (
          <label className="row">
            <input
              type="checkbox"
              checked={own.tied}
              onChange={({ target }) => change({ kind: 'tie', device, tied: target.checked })}
            />
            Tell Slurm where it sits
          </label>
        )}
        {isMixed && (
          <Button small onClick={() => change({ kind: 'retype', device, type: own.type ?? '', all: true })}>
            Give all {wholes.length} this type
          </Button>
        )}
        {own.name === 'gpu' && !isMigInstance(own) && (
          <Menu
            groups={() => [
              MIG_SPLITS.map((split) => ({
                label: `${split.instances} × ${split.profile}`,
                run: () => change({ kind: 'split', device, ...split }),
              })),
            ]}
          >
            <Button small>
              Split into MIG <ChevronDown aria-hidden />
            </Button>
          </Menu>
        )}
        <IconButton small label="Delete this device" icon={Trash2} onClick={() => change({ kind: 'remove', device })} />
      </header>
      <div className="cluster-panel-fields">
        <Field label="Type">
          <CommitLine
            aria-label="Type"
            value={own.type ?? ''}
            placeholder="none"
            onCommit={(text) => change({ kind: 'retype', device, type: text.trim() })}
          />
        </Field>
        <Field label="Sits on">
          <select
            className="input"
            value={regionOf(regions, own.locality)?.label ?? ''}
            onChange={({ target }) =>
              change({
                kind: 'move',
                device,
                locality: regions.find(({ label }) => label === target.value)?.locality ?? null,
              })
            }
          >
            <option value="">Unknown</option>
            {regions.map(({ label }) => (
              <option key={label}>{label}</option>
            ))}
          </select>
        </Field>
        {own.name === 'gpu' && (
          <Field label="GPUs are shared">
            <select className="input" value={sharing?.name ?? ''} onChange={({ target }) => share(target.value)}>
              <option value="">No</option>
              <option value="shard">As shards</option>
              <option value="mps">By MPS</option>
            </select>
          </Field>
        )}
        {own.name === 'gpu' && sharing && (
          <Stepper
            label="Shares on this GPU"
            least={0}
            value={sharing.shares[rank] ?? 0}
            onChange={(count) => change({ kind: 'shares', device, name: sharing.name, count })}
          />
        )}
        {peers.map((other) => (
          <Stepper
            key={other}
            label={`Links to ${deviceLabel(devices, other)}`}
            least={0}
            value={linkCount(devices, device, other)}
            onChange={(count) => change({ kind: 'link', device, other, count })}
          />
        ))}
      </div>
    </section>
  );
}
