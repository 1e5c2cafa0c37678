import { Minus, Plus } from 'lucide-react';
import { useId, type ReactElement } from 'react';
import { CommitInput } from '../../ui/fields';

interface StepperProps {
  readonly label: string;
  readonly value: number;
  readonly step?: number;
  readonly least?: number;
  readonly onChange: (value: number) => void;
}

/** A number to type or to nudge. What is typed goes to the core as it is, which says if it cannot be. */
export function Stepper({ label, value, step = 1, least = step, onChange }: StepperProps): ReactElement {
  const id = useId();
  const nudge = (by: number): void => (value + by >= least ? onChange(value + by) : undefined);
  return (
    <div className="field">
      <span id={id}>{label}</span>
      <div
        className="cluster-stepper"
        onKeyDown={({ key }) => (key === 'ArrowUp' ? nudge(step) : key === 'ArrowDown' && nudge(-step))}
      >
        <button type="button" tabIndex={-1} aria-hidden disabled={value - step < least} onClick={() => nudge(-step)}>
          <Minus />
        </button>
        <CommitInput
          role="spinbutton"
          aria-labelledby={id}
          aria-valuenow={value}
          inputMode="decimal"
          value={value}
          onCommit={(text) => onChange(Number(text))}
        />
        <button type="button" tabIndex={-1} aria-hidden onClick={() => nudge(step)}>
          <Plus />
        </button>
      </div>
    </div>
  );
}
