import { Fragment, useState, type ReactElement } from 'react';
import type { BusGpu, GpuEdit, NodeKind } from '../../../../core/app';
import { Button } from '../../../ui/button';
import { Dialog } from '../../../ui/dialog';
import { CommitInput, Field } from '../../../ui/fields';
import { closeDialog, edit } from '../editor-state';

const uuidOn = (node: string, { uuids }: Pick<BusGpu, 'uuids'>): string =>
  Object.hasOwn(uuids, node) ? (uuids[node] ?? '') : '';

export function GpusDialog({ kind: { id, draft, count, firstNode, gpus } }: { kind: NodeKind }): ReactElement {
  const [node, setNode] = useState(firstNode);
  const change = (how: GpuEdit): void => {
    void edit({ kind: 'gpus', type: id, edit: how });
  };
  const cell = (label: string, value: string, placeholder: string, set: (text: string) => GpuEdit): ReactElement => (
    <td>
      <CommitInput
        className="mono"
        aria-label={label}
        value={value}
        placeholder={placeholder}
        onCommit={(text) => change(set(text.trim()))}
      />
    </td>
  );
  const footer = (
    <>
      <Button onClick={() => change({ kind: 'forget' })}>Forget all this</Button>
      <Button look="primary" onClick={closeDialog}>
        Done
      </Button>
    </>
  );
  return (
    <Dialog title={`GPU hardware of ${draft.hostlist}`} wide onClose={closeDialog} footer={footer}>
      <div className="stack">
        <p className="muted">
          In the order of the PCI bus, as <code>nvidia-smi</code> lists them. These are facts of the node, and change
          none of Slurm’s files. Importing <code>nvidia-smi -q</code> and <code>nvidia-smi -L</code> fills them in.
        </p>
        {count > 1 && (
          <Field label="Show the UUIDs of node">
            <CommitInput value={node} onCommit={(name) => setNode(name.trim() || firstNode)} />
          </Field>
        )}
        <table className="table cluster-gpus">
          <thead>
            <tr>
              <th scope="col">On the bus</th>
              <th scope="col">Slurm’s index</th>
              <th scope="col">Device file</th>
              <th scope="col">Model</th>
              <th scope="col">UUID on {node}</th>
            </tr>
          </thead>
          <tbody>
            {gpus.map((own, gpu) => (
              <Fragment key={gpu}>
                <tr>
                  <th scope="row">GPU {gpu}</th>
                  <td>{own.index ?? (own.instances.length > 0 ? '' : 'not used')}</td>
                  {cell(
                    `Device file of GPU ${gpu}`,
                    own.isFileAssumed ? '' : own.file,
                    `${own.file} (assumed)`,
                    (text) => ({ kind: 'file', gpu, text }),
                  )}
                  {cell(`Model of GPU ${gpu}`, own.model ?? '', 'unknown', (text) => ({ kind: 'model', gpu, text }))}
                  {cell(`UUID of GPU ${gpu}`, uuidOn(node, own), 'unknown', (text) => ({
                    kind: 'uuid',
                    gpu,
                    node,
                    text,
                  }))}
                </tr>
                {own.instances.map((part, instance) => (
                  <tr key={instance}>
                    <td />
                    <td>{part.index ?? 'not used'}</td>
                    <td colSpan={2}>MIG {part.profile}</td>
                    {cell(`UUID of MIG instance ${instance} of GPU ${gpu}`, uuidOn(node, part), 'unknown', (text) => ({
                      kind: 'uuid',
                      gpu,
                      instance,
                      node,
                      text,
                    }))}
                  </tr>
                ))}
              </Fragment>
            ))}
          </tbody>
        </table>
      </div>
    </Dialog>
  );
}
