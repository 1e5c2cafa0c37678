import type { ReactElement } from 'react';
import { Button } from '../../ui/button';
import { Empty } from '../../ui/fields';
import { Progress } from './progress';
import type { Comparing } from './use-comparison';

/** Stands over the last results while they are out of date. */
export function ComparisonStatus({ comparing, total }: { comparing: Comparing; total: number }): ReactElement {
  const { played, failure, cancelled, cancel, restart } = comparing;
  const stopped = failure ?? (cancelled ? 'The comparison was cancelled.' : null);
  return (
    <div className={`card compare-status ${stopped === null ? 'under-way' : ''}`} role="status">
      {stopped === null ? (
        <Progress
          label="Comparison"
          text={
            played >= total
              ? 'Measuring…'
              : played > 0
                ? `Playing variant ${played} of ${total - 1}…`
                : 'Playing the plan…'
          }
          done={played}
          total={total + 1}
          onCancel={cancel}
        />
      ) : (
        <Empty text={stopped}>
          <Button onClick={restart}>Start again</Button>
        </Empty>
      )}
    </div>
  );
}
