import { X } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { unique, type CommandReport } from '../../../core/app';
import { lastTyped, shownPosition } from '../../state/derived';
import { useApp, type AppState } from '../../state/store';
import { IconButton } from '../../ui/button';

const MOST_LINES = 2000;

const lastEntered = (state: AppState): ReturnType<typeof lastTyped> =>
  state.played ? lastTyped(state.played.simulation, shownPosition(state)) : undefined;

/** What sbatch prints is plain from the list of jobs, so a command that submits has nothing to show here. */
function latestReport(state: AppState): CommandReport | undefined {
  if (state.preview) return state.preview.work.length > 0 ? undefined : state.preview;
  const last = lastEntered(state);
  return last?.changed.length === 0 ? state.played?.simulation.reports.get(last.command ?? '') : undefined;
}

/** What squeue, sinfo or scontrol printed. */
export function Output(): ReactElement | null {
  const { output = [], notes = [] } = useApp(latestReport) ?? {};
  const speaker = useApp((state) => (state.preview ? null : lastEntered(state)?.command));
  const [dismissed, setDismissed] = useState('');
  const more = output.length > MOST_LINES ? [`… and ${output.length - MOST_LINES} more lines`] : [];
  const text = [...output.slice(0, MOST_LINES), ...more].join('\n');
  // The same words from another command are news.
  const said = `${speaker} ${text}`;
  if (text === '' || said === dismissed) return null;
  return (
    <div className="command-output">
      <pre role="region" aria-label="Output" tabIndex={0}>
        {text}
      </pre>
      {unique(notes).map((note) => (
        <p key={note} className="note">
          {note}
        </p>
      ))}
      <IconButton small label="Hide the output" icon={X} onClick={() => setDismissed(said)} />
    </div>
  );
}
