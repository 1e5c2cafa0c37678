import { X } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { lastTyped, shownPosition } from '../../state/derived';
import { useApp, type AppState } from '../../state/store';
import { IconButton } from '../../ui/button';

const MOST_LINES = 2000;

function latestOutput(state: AppState): string {
  const simulation = state.played?.simulation;
  const last = simulation && lastTyped(simulation, shownPosition(state));
  // What sbatch prints is plain from the list of jobs.
  const submitted = state.preview ? state.preview.work.length > 0 : (last?.changed.length ?? 0) > 0;
  const lines = (!submitted && (state.preview ?? simulation?.reports.get(last?.command ?? ''))?.output) || [];
  return (
    lines.slice(0, MOST_LINES).join('\n') +
    (lines.length > MOST_LINES ? `\n… and ${lines.length - MOST_LINES} more lines` : '')
  );
}

/** The same words from another command are news. */
const speaker = (state: AppState): string | null | undefined =>
  state.preview ? null : state.played && lastTyped(state.played.simulation, shownPosition(state))?.command;

/** What squeue, sinfo or scontrol printed. */
export function Output(): ReactElement | null {
  const text = useApp(latestOutput);
  const said = `${useApp(speaker)} ${text}`;
  const [dismissed, setDismissed] = useState('');
  if (text === '' || said === dismissed) return null;
  return (
    <div className="command-output">
      <pre role="region" aria-label="Output" tabIndex={0}>
        {text}
      </pre>
      <IconButton small label="Hide the output" icon={X} onClick={() => setDismissed(said)} />
    </div>
  );
}
