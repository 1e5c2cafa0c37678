import { ToggleGroup } from 'radix-ui';
import { useState, type ComponentProps, type ReactElement, type ReactNode } from 'react';

export function Field({ label, children }: { label: string; children: ReactNode }): ReactElement {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

type CommitProps = Omit<ComponentProps<'input'>, 'value' | 'onChange'> & {
  readonly value: string | number;
  readonly onCommit: (text: string) => void;
};

/** Hands its text over on Enter or on leaving, so half-typed values never reach the plan. Escape takes it back. */
export function CommitInput({ value, onCommit, className = '', ...rest }: CommitProps): ReactElement {
  const [typed, setTyped] = useState<string | null>(null);
  function commit(): void {
    if (typed !== null && typed !== String(value)) onCommit(typed);
    setTyped(null);
  }
  return (
    <input
      className={`input ${className}`}
      spellCheck={false}
      {...rest}
      value={typed ?? value}
      onChange={({ target }) => setTyped(target.value)}
      onBlur={commit}
      onKeyDown={({ key }) => (key === 'Enter' ? commit() : key === 'Escape' && setTyped(null))}
    />
  );
}

interface SegmentedProps<Value extends string> {
  readonly label: string;
  readonly value: Value;
  readonly options: readonly (readonly [value: Value, label: string])[];
  readonly onChange: (value: Value) => void;
}

export function Segmented<Value extends string>({
  label,
  value,
  options,
  onChange,
}: SegmentedProps<Value>): ReactElement {
  return (
    <ToggleGroup.Root
      type="single"
      className="segmented"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
    >
      {options.map(([option, text]) => (
        <ToggleGroup.Item key={option} value={option}>
          {text}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}

/** One sentence and one action. */
export function Empty({ text, children }: { text: string; children?: ReactNode }): ReactElement {
  return (
    <div className="empty">
      <p>{text}</p>
      {children}
    </div>
  );
}
