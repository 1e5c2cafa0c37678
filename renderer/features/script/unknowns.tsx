import type { ReactElement } from 'react';
import { groupBy, type Gap, type RunCommand } from '../../../core/app';
import { changeCommands } from '../../state/document';
import { notify } from '../../state/notices';
import { CommitInput } from '../../ui/fields';

const ANSWERS = {
  value: { wanted: 'a value', form: /^/ },
  condition: { wanted: 'true or false', form: /^(true|false|yes|no|0|1)$/i },
  turns: { wanted: 'how many turns', form: /^/ },
} as const;

/** A field for each thing that only running the script could tell, and for each value that was given. */
export function Unknowns({ command, gaps }: { command: RunCommand; gaps: readonly Gap[] }): ReactElement[] {
  const asked = groupBy(
    gaps.filter(({ expression }) => expression !== null),
    ({ expression }) => expression ?? '',
  );
  function give(expression: string, value: string): void {
    const { wanted, form } = ANSWERS[asked.get(expression)?.[0]?.asks ?? 'value'];
    if (value !== '' && !form.test(value)) return notify(`For ${expression}, type ${wanted}.`, 'error');
    const given = Object.entries({ ...command.given, [expression]: value }).filter(([, text]) => text !== '');
    changeCommands({ kind: 'edit', id: command.id, given: given.length > 0 ? Object.fromEntries(given) : undefined });
  }
  return [...new Set([...asked.keys(), ...Object.keys(command.given ?? {})])].map((expression) => {
    const [gap] = asked.get(expression) ?? [];
    return (
      <div key={expression} className="script-ask">
        <label className="row">
          <code className="grow">{expression}</code>
          <CommitInput
            aria-label={`Value of ${expression}`}
            placeholder={ANSWERS[gap?.asks ?? 'value'].wanted}
            value={command.given?.[expression] ?? ''}
            onCommit={(value) => give(expression, value.trim())}
          />
        </label>
        {gap && (
          <p className="muted">
            Line {gap.line}: {gap.message}
          </p>
        )}
      </div>
    );
  });
}
