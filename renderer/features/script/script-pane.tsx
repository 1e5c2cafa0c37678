import './script.css';
import { EditorView } from '@codemirror/view';
import { X } from 'lucide-react';
import { useMemo, type ReactElement } from 'react';
import { groupBy, type Gap, type RunCommand } from '../../../core';
import { commandsById, selectedWork, shownPosition } from '../../state/derived';
import { changeCommands } from '../../state/document';
import { setApp, useApp, type AppState } from '../../state/store';
import { IconButton } from '../../ui/button';
import { CodeEditor } from '../../ui/code-editor';
import { CommitInput } from '../../ui/fields';

/** The selected step's line, or else the last one that the script has reached. */
function currentLine(state: AppState): number | null {
  const work = selectedWork(state);
  if (work?.command === state.script && work.line !== null && !state.playing) return work.line;
  const position = shownPosition(state);
  return (
    state.played?.simulation.events.findLast(
      ({ command, line }, event) => event < position && command === state.script && line !== null,
    )?.line ?? null
  );
}

function Unknowns({ command, gaps }: { command: RunCommand; gaps: readonly Gap[] }): ReactElement[] {
  const asked = groupBy(
    gaps.filter(({ expression }) => expression !== null),
    ({ expression }) => expression ?? '',
  );
  const expressions = [...new Set([...asked.keys(), ...Object.keys(command.given ?? {})])].sort();
  function give(expression: string, value: string): void {
    const given = Object.entries({ ...command.given, [expression]: value }).filter(([, text]) => text !== '');
    changeCommands({ kind: 'edit', id: command.id, given: given.length > 0 ? Object.fromEntries(given) : undefined });
  }
  return expressions.map((expression) => (
    <label key={expression} className="row">
      <span className="muted">{asked.has(expression) ? `Line ${asked.get(expression)?.[0]?.line}` : 'Given'}</span>
      <code className="grow">{expression}</code>
      <CommitInput
        aria-label={`Value of ${expression}`}
        placeholder="give a value"
        value={command.given?.[expression] ?? ''}
        onCommit={(value) => give(expression, value)}
      />
    </label>
  ));
}

export function ScriptPane(): ReactElement | null {
  const command = useApp(({ plan, script }) => commandsById(plan).get(script ?? ''));
  const report = useApp(({ played, script }) => played?.simulation.reports.get(script ?? ''));
  const line = useApp(currentLine);
  const markedLines = useMemo(() => (line === null ? [] : [line]), [line]);
  const diagnostics = useMemo(
    () => [
      ...(report?.scriptDiagnostics ?? []),
      ...(report?.gaps ?? []).map(({ span, message }) => ({ span, message, severity: 'warning' as const })),
    ],
    [report],
  );
  if (command?.kind !== 'run') return null;
  const script = command.script ?? '';
  const problems = [
    ...(report?.scriptDiagnostics ?? []).filter(({ severity }) => severity !== 'info'),
    ...(report?.gaps ?? []).filter(({ expression }) => expression === null),
  ];
  return (
    <section className="script" aria-label="Batch script">
      <div className="pane-head">
        <h2 className="mono grow">{command.text}</h2>
        <span className="muted">read, never run</span>
        <IconButton small label="Close the script" icon={X} onClick={() => setApp({ script: null })} />
      </div>
      <CodeEditor
        key={command.id}
        label="Script"
        value={script}
        diagnostics={diagnostics}
        markedLines={markedLines}
        extensions={EditorView.lineWrapping}
        onChange={(text) => changeCommands({ kind: 'edit', id: command.id, script: text }, `script ${command.id}`)}
      />
      <div className="script-notes stack">
        {problems.slice(0, 20).map((problem, place) => (
          <p key={place} className={'severity' in problem && problem.severity === 'error' ? 'danger' : 'warning'}>
            Line {script.slice(0, problem.span.start).split('\n').length}: {problem.message}
          </p>
        ))}
        <Unknowns command={command} gaps={report?.gaps ?? []} />
      </div>
    </section>
  );
}
