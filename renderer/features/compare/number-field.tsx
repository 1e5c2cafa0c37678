import type { ReactElement } from 'react';
import { notify } from '../../state/notices';
import { CommitInput, Field } from '../../ui/fields';

interface NumberFieldProps {
  readonly label: string;
  readonly value: number;
  readonly least?: number;
  readonly most: number;
  readonly onChange: (value: number) => void;
}

export function NumberField({ label, value, least = 1, most, onChange }: NumberFieldProps): ReactElement {
  function commit(text: string): void {
    const typed = /^\s*\d+\s*$/.test(text) ? Number(text) : NaN;
    if (typed >= least && typed <= most) onChange(typed);
    else notify(`${label} must be a whole number from ${least} to ${most}.`, 'error');
  }
  return (
    <Field label={label}>
      <CommitInput inputMode="numeric" value={value} onCommit={commit} />
    </Field>
  );
}
