import { useCallback, type ReactElement } from 'react';
import { LIMITS, type ClusterEdit, type ClusterSource } from '../../../core/app';
import { attempt, notify } from '../../state/notices';
import { service, useAnswer } from '../../state/service';
import { Button } from '../../ui/button';
import { CommitInput, Field } from '../../ui/fields';
import { NumberField } from './number-field';

const SHAPE = [
  ['sockets', 'Sockets'],
  ['coresPerSocket', 'Cores a socket'],
  ['threadsPerCore', 'Threads a core'],
  ['numaPerSocket', 'NUMA a socket'],
] as const;

export function HardwareFields({
  cluster,
  onChange,
}: {
  cluster: ClusterSource;
  onChange: (cluster: ClusterSource) => void;
}): ReactElement {
  const description = useAnswer(useCallback(() => service.describeCluster({ cluster }), [cluster])).value;
  const apply = (edit: ClusterEdit): void =>
    attempt(async () => {
      const edited = await service.editCluster({ cluster, edit });
      if (edited.ok) onChange(edited.value.cluster);
      else notify(edited.problem, 'error');
    });
  return (
    <div className="stack compare-scroll">
      {description?.kinds.map(({ draft, id: type }) => {
        const gpus = draft.devices.filter(({ name }) => name === 'gpu').length;
        const locality = { socket: gpus % draft.sockets, within: null };
        return (
          <div key={type} className="card hardware-fields">
            <Field label="Nodes">
              <CommitInput
                className="mono"
                value={draft.hostlist}
                onCommit={(hostlist) => apply({ kind: 'nodes', type, change: { hostlist } })}
              />
            </Field>
            <NumberField
              label="Memory (MiB)"
              most={1e9}
              value={draft.memory}
              onChange={(memory) => apply({ kind: 'nodes', type, change: { memory } })}
            />
            {SHAPE.map(([key, label]) => (
              <NumberField
                key={key}
                label={label}
                most={LIMITS.cpusPerNode}
                value={draft[key]}
                onChange={(count) =>
                  apply({
                    kind: 'nodes',
                    type,
                    change: { [key]: count, ...(key === 'numaPerSocket' && { l3PerSocket: count }) },
                  })
                }
              />
            ))}
            <Button onClick={() => apply({ kind: 'devices', type, edit: { kind: 'add', name: 'gpu', locality } })}>
              Add a GPU ({gpus})
            </Button>
            <Button
              disabled={gpus === 0}
              onClick={() =>
                apply({
                  kind: 'devices',
                  type,
                  edit: { kind: 'remove', device: draft.devices.findLastIndex(({ name }) => name === 'gpu') },
                })
              }
            >
              Remove a GPU
            </Button>
          </div>
        );
      })}
    </div>
  );
}
