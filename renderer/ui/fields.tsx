import { ToggleGroup } from 'radix-ui';
import { useState, type ComponentProps, type KeyboardEvent, type ReactElement, type ReactNode } from 'react';

export function Field({ label, children }: { label: string; children: ReactNode }): ReactElement {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface Committed {
  readonly value: string | number;
  readonly onCommit: (text: string) => void;
}

type CommitProps<Tag extends 'input' | 'textarea'> = Omit<ComponentProps<Tag>, 'value' | 'onChange'> & Committed;

interface CommitHandlers {
  readonly value: string | number;
  readonly onChange: (event: { target: { value: string } }) => void;
  readonly onBlur: () => void;
  readonly onKeyDown: (event: KeyboardEvent) => void;
}

function useCommit({ value, onCommit }: Committed): CommitHandlers {
  const [typed, setTyped] = useState<string | null>(null);
  function commit(): void {
    if (typed !== null && typed !== String(value)) onCommit(typed);
    setTyped(null);
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Escape') setTyped(null);
    if (event.key !== 'Enter') return;
    if (event.target instanceof HTMLTextAreaElement) event.preventDefault();
    commit();
  }
  const onChange: CommitHandlers['onChange'] = ({ target }) => setTyped(target.value.replaceAll('\n', ''));
  return { value: typed ?? value, onChange, onBlur: commit, onKeyDown };
}

/** Hands its text over on Enter or on leaving, so half-typed values never reach the plan. Escape takes it back. */
export function CommitInput({ value, onCommit, className = '', ...rest }: CommitProps<'input'>): ReactElement {
  return <input className={`input ${className}`} spellCheck={false} {...rest} {...useCommit({ value, onCommit })} />;
}

/** The same, for one line that may be too long for its field, and so wraps. */
export function CommitLine({ value, onCommit, className = '', ...rest }: CommitProps<'textarea'>): ReactElement {
  return (
    <textarea className={`input wraps ${className}`} spellCheck={false} {...rest} {...useCommit({ value, onCommit })} />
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
