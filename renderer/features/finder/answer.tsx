import { CircleCheck, Copy, CornerDownLeft } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, type FlagAnswer, type Result } from '../../../core';
import { copyText } from '../../state/notices';
import { Button } from '../../ui/button';
import type { SideAnswer } from '../../state/use-side-answer';

interface AnswerProps {
  readonly search: SideAnswer<Result<FlagAnswer, string>>;
  readonly inJob: boolean;
  readonly onUse: (line: string) => void;
}

export function Answer({ search: { value, fresh, failure }, inJob, onUse }: AnswerProps): ReactElement {
  const problem = failure ?? (value?.ok === false ? value.problem : null);
  const answer = value?.ok && problem === null ? value.value : null;
  const line = fresh ? answer?.line : undefined;
  return (
    <div className="finder-answer" aria-busy={!fresh && failure === null}>
      <div className="grow" role="status">
        {answer ? (
          <>
            <code aria-label="The line">{answer.line}</code>
            <p className="row muted">
              <CircleCheck className="good" aria-hidden />
              {fresh
                ? `Confirmed by simulation on an idle ${inJob ? 'job' : 'cluster'}: the shortest that fits, after ${counted(answer.tried, 'try', 'tries')}.${answer.lastResort ? ' It takes a map or a mask.' : ''}`
                : 'Searching…'}
            </p>
          </>
        ) : (
          <p className={problem === null ? 'muted' : 'danger'}>{problem ?? 'Searching…'}</p>
        )}
      </div>
      <Button icon={Copy} disabled={!line} onClick={() => line && copyText(line, 'the line')}>
        Copy
      </Button>
      <Button look="primary" icon={CornerDownLeft} disabled={!line} onClick={() => line && onUse(line)}>
        Put in the command bar
      </Button>
    </div>
  );
}
