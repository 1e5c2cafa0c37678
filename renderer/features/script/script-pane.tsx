import './script.css';
import { EditorView } from '@codemirror/view';
import { X } from 'lucide-react';
import { useEffect, useMemo, useRef, useState, type ReactElement } from 'react';
import type { RunCommand } from '../../../core/app';
import { commandsById, selectedWork, shownPosition } from '../../state/derived';
import { changeCommands } from '../../state/document';
import { setScriptFile } from '../../state/script-files';
import { setApp, useApp, type AppState } from '../../state/store';
import { IconButton } from '../../ui/button';
import { CodeEditor, type EditorHandle } from '../../ui/code-editor';
import { FileList, MissingFiles } from './script-files';
import { Unknowns } from './unknowns';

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

/** The editor has one character for a line break, where a file from Windows has two. */
const inEditor = (text: string): string => text.replace(/\r\n?/g, '\n');

function ScriptEditor({ command }: { command: RunCommand }): ReactElement {
  const { id, script = '' } = command;
  const report = useApp(({ played }) => played?.simulation.reports.get(id));
  const line = useApp(currentLine);
  const markedLines = useMemo(() => (line === null ? [] : [line]), [line]);
  const diagnostics = useMemo(() => {
    const offset = (saved: number): number => inEditor(script.slice(0, saved)).length;
    const gaps = report?.gaps ?? [];
    return [...(report?.scriptDiagnostics ?? []), ...gaps.map((gap) => ({ ...gap, severity: 'warning' as const }))].map(
      ({ span, message, severity }) => ({
        span: { start: offset(span.start), end: offset(span.end) },
        message,
        severity,
      }),
    );
  }, [report, script]);
  return (
    <CodeEditor
      label="Script"
      value={inEditor(script)}
      diagnostics={diagnostics}
      markedLines={markedLines}
      extensions={EditorView.lineWrapping}
      onChange={(text) => changeCommands({ kind: 'edit', id, script: text }, `script ${id}`)}
    />
  );
}

function FileEditor({ command, path }: { command: RunCommand; path: string }): ReactElement {
  const [, text = ''] = Object.entries(command.files ?? {}).find(([name]) => name === path) ?? [];
  const editor = useRef<EditorHandle>(null);
  useEffect(() => editor.current?.focus(0), []);
  return (
    <CodeEditor
      ref={editor}
      label={`Text of ${path}`}
      placeholder={`Paste the text of ${path} here.`}
      value={inEditor(text)}
      extensions={EditorView.lineWrapping}
      onChange={(changed) => setScriptFile(command, path, changed)}
    />
  );
}

function OpenScript({ command }: { command: RunCommand }): ReactElement {
  const report = useApp(({ played }) => played?.simulation.reports.get(command.id));
  const [shown, show] = useState<string | null>(null);
  const script = command.script ?? '';
  const gaps = report?.gaps ?? [];
  const problems = [
    ...(report?.scriptDiagnostics ?? []).filter(({ severity }) => severity !== 'info'),
    ...gaps.filter(({ expression, file }) => expression === null && file === undefined),
  ];
  return (
    <section className="script" aria-label="Batch script">
      <div className="pane-head">
        <h2 className="mono grow">{command.text}</h2>
        <span className="muted">read, never run</span>
        <IconButton small label="Close the script" icon={X} onClick={() => setApp({ script: null })} />
      </div>
      <FileList command={command} shown={shown} onShow={show} />
      {shown === null ? <ScriptEditor command={command} /> : <FileEditor key={shown} command={command} path={shown} />}
      <div className="script-notes stack">
        {problems.slice(0, 20).map((problem, place) => (
          <p key={place} className={'severity' in problem && problem.severity === 'error' ? 'danger' : 'warning'}>
            Line {script.slice(0, problem.span.start).split('\n').length}: {problem.message}
          </p>
        ))}
        <MissingFiles command={command} gaps={gaps} onShow={show} />
        <Unknowns command={command} gaps={gaps} />
      </div>
    </section>
  );
}

export function ScriptPane(): ReactElement | null {
  const command = useApp(({ plan, script }) => commandsById(plan).get(script ?? ''));
  return command?.kind === 'run' ? <OpenScript key={command.id} command={command} /> : null;
}
