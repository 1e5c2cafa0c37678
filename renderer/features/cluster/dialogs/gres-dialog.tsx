import { useState, type FormEvent, type ReactElement } from 'react';
import type { NodeDraft } from '../../../../core/app';
import { Button } from '../../../ui/button';
import { Dialog } from '../../../ui/dialog';
import { Field, Segmented } from '../../../ui/fields';
import { emptiestSocket } from '../drawing/localities';
import { closeDialog, editDevices, editNodes, useEditor } from '../editor-state';

const FORMS = [
  ['counted', 'An amount on the node'],
  ['device', 'A device on a socket'],
] as const;

export function GresDialog({ draft, type }: { draft: NodeDraft; type: string }): ReactElement {
  const locality = useEditor((state) => state.locality);
  const [form, setForm] = useState<'counted' | 'device'>(locality ? 'device' : 'counted');
  const [name, setName] = useState('');
  const [count, setCount] = useState('1');
  function add(event: FormEvent): void {
    event.preventDefault();
    if (form === 'device') editDevices(type, { kind: 'add', name, locality: locality ?? emptiestSocket(draft, name) });
    else
      editNodes(type, {
        counted: [...draft.counted.filter((item) => item.name !== name), { name, type: null, count: Number(count) }],
      });
    closeDialog();
  }
  return (
    <Dialog title="Add a custom GRES" onClose={closeDialog}>
      <form className="stack" onSubmit={add}>
        <Field label="Name">
          <input
            className="input"
            required
            pattern="\w+"
            title="Letters, digits and underscores"
            placeholder="scratch, fpga, bandwidth"
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
        </Field>
        <div>
          <Segmented label="Form" value={form} options={FORMS} onChange={setForm} />
        </div>
        {form === 'counted' && (
          <Field label="Amount on each node">
            <input
              className="input"
              type="number"
              required
              min={1}
              value={count}
              onChange={({ target }) => setCount(target.value)}
            />
          </Field>
        )}
        <Button look="primary" type="submit">
          Add
        </Button>
      </form>
    </Dialog>
  );
}
