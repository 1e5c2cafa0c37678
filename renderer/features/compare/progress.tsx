import type { ReactElement } from 'react';
import { Button } from '../../ui/button';
import { Empty } from '../../ui/fields';

interface ProgressProps {
  readonly label: string;
  readonly text: string;
  readonly done: number;
  readonly total: number;
  readonly onCancel: () => void;
}

export function Progress({ label, text, done, total, onCancel }: ProgressProps): ReactElement {
  return (
    <Empty text={text}>
      <progress className="compare-progress" aria-label={label} max={total || 1} value={done} />
      <Button onClick={onCancel}>Cancel</Button>
    </Empty>
  );
}
