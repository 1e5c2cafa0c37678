import type { ReactElement } from 'react';
import { formatDuration, parseDuration, type WorkView } from '../../../core/app';
import { setDuration } from '../../state/commands';
import { changeCommands } from '../../state/document';
import { notify } from '../../state/notices';
import { commandsById, runsScript } from '../../state/derived';
import { useApp } from '../../state/store';
import { CommitInput, Field } from '../../ui/fields';

const SOURCES = {
  sleep: 'Taken from its sleep.',
  given: 'As you set it.',
  assumed: 'Assumed, as the script does not say. Set it here, or drag its bar.',
} as const;

const withTime =
  (take: (seconds: number | undefined) => void) =>
  (text: string): void => {
    const seconds = text.trim() === '' ? Infinity : parseDuration(text.trim());
    if (seconds === null || (seconds > 1e10 && seconds < Infinity))
      notify(`“${text}” is not a time. Write minutes, M:SS or H:MM:SS.`, 'error');
    else take(seconds === Infinity ? undefined : seconds);
  };

export function Timing({ work }: { work: WorkView }): ReactElement {
  const command = useApp(({ plan }) => commandsById(plan).get(work.command));
  const scripted = useApp(({ plan }) => runsScript(plan, work));
  return (
    <div className="stack">
      {work.line === null && (
        <Field label="Typed at">
          <CommitInput
            value={command?.at === undefined ? '' : formatDuration(command.at)}
            placeholder="straight after the one before"
            onCommit={withTime((at) => changeCommands({ kind: 'edit', id: work.command, at }))}
          />
        </Field>
      )}
      {!scripted && (
        <Field label="Runs for">
          <CommitInput
            value={work.duration ? formatDuration(work.duration.seconds) : ''}
            placeholder="until it is ended"
            onCommit={withTime((seconds) => setDuration(work, seconds))}
          />
        </Field>
      )}
      <p className="muted">
        {scripted ? 'It runs until its script ends.' : work.duration && SOURCES[work.duration.source]}
      </p>
    </div>
  );
}
