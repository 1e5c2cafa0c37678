import './command-bar.css';
import { ChevronDown, CornerDownLeft, WandSparkles } from 'lucide-react';
import { useEffect, useMemo, useRef, type ComponentProps, type ReactElement } from 'react';
import { onCommandFocus } from '../../state/commands';
import { jobsByCommand, shownPhase } from '../../state/derived';
import { service, useAnswer } from '../../state/service';
import { currentShell, openShells } from '../../state/shells';
import { getApp, setApp, useApp, type AppState, type Draft } from '../../state/store';
import { clearDraft } from '../../state/typing';
import { stateTone } from '../../state/work-words';
import { Button, IconButton, Tip } from '../../ui/button';
import { CodeEditor, type EditorHandle } from '../../ui/code-editor';
import { Menu, type MenuGroups } from '../../ui/menu';
import { barExtensions, setText, submit } from './editor-keys';
import { Output } from './output';
import { useRefit } from './use-refit';

function shellLabel(state: AppState): string {
  const shell = currentShell(state);
  if (shell === undefined) return 'login';
  const job = state.played && jobsByCommand(state.played.simulation).get(shell);
  const phase = job && shownPhase(state, job);
  return phase?.label ? `job ${phase.label}${phase.state === 'pending' ? ', pending' : ''}` : 'no job';
}

const isInJob = (state: AppState): boolean => currentShell(state) !== undefined;

const shells: MenuGroups = () => {
  const typeIn = (shell: Draft['shell']) => () => setApp(({ draft }) => ({ draft: { ...draft, shell } }));
  const jobs = openShells(getApp()).slice(-30);
  return [
    jobs.map(({ command, phases, name }) => ({
      label: `In job ${phases.at(-1)?.label}`,
      hint: name,
      run: typeIn(command),
    })),
    [
      { label: 'At the login prompt', run: typeIn(null) },
      { label: 'In the newest job, if there is one', run: typeIn(undefined) },
    ],
  ];
};

/** By itself, as the shell changes with the playhead. */
function ShellButton(trigger: ComponentProps<typeof Button>): ReactElement {
  const shell = useApp(shellLabel);
  return (
    <Button {...trigger} look="quiet" small className="mono" aria-label={`Shell: ${shell}`}>
      {shell}
      <ChevronDown aria-hidden />
    </Button>
  );
}

/** What the line would do, or what is wrong with it. */
function Forecast(): ReactElement {
  const preview = useApp((state) => state.preview);
  const inJob = useApp(isInJob);
  const refit = useRefit();
  if (!preview)
    return (
      <>
        {inJob
          ? 'Try srun -n1 --overlap: it is previewed as you type.'
          : 'Try salloc -N1 --exclusive, or paste a batch script.'}
      </>
    );
  const { outcome, diagnostics } = preview;
  const error = diagnostics.find(({ severity }) => severity === 'error');
  if (error) return <span className="danger">{error.message}</span>;
  if (refit) return <>Entering it fits the cluster to it. {refit}</>;
  const notes = [
    ...diagnostics.filter(({ severity }) => severity !== 'info').map(({ message }) => message),
    ...(outcome?.hazards ?? []).map(({ title }) => `${title}.`),
  ];
  return (
    <>
      {outcome && <strong className={stateTone(outcome)}>{outcome.account.headline}. </strong>}
      {notes.length > 0 && <span className="warning">{notes.join(' ')} </span>}
      {outcome?.state !== 'running' && outcome?.account.summary}
    </>
  );
}

export function CommandBar(): ReactElement {
  const { text, editing } = useApp((state) => state.draft);
  const diagnostics = useApp(({ preview }) => preview?.diagnostics);
  const inJob = useApp(isInJob);
  const editor = useRef<EditorHandle>(null);
  useEffect(() => onCommandFocus(() => editor.current?.focus()), []);
  const { value: toggles } = useAnswer(useMemo(() => () => service.toggles({ text, inJob }), [text, inJob]));
  function toggle(changed: string): void {
    setText(changed);
    requestAnimationFrame(() => editor.current?.focus());
  }
  return (
    <section className="command-bar" aria-label="Prompt">
      <Output />
      <div className={`command-line ${editing === null ? '' : 'editing'}`}>
        <Menu groups={shells}>
          <ShellButton />
        </Menu>
        <CodeEditor
          ref={editor}
          className="grow"
          label="Command"
          value={text}
          onChange={setText}
          diagnostics={diagnostics}
          numbered={false}
          placeholder="Type a Slurm command"
          extensions={barExtensions}
        />
        {editing !== null && (
          <Button look="quiet" small onClick={clearDraft}>
            Cancel
          </Button>
        )}
        <IconButton
          small
          look={text.trim() === '' ? 'quiet' : 'primary'}
          label={editing === null ? 'Run' : 'Replace'}
          icon={CornerDownLeft}
          onClick={submit}
        />
      </div>
      <div className="row command-toggles" role="group" aria-label="Flags">
        {toggles?.map(({ name, help, on, text: changed }) => (
          <Tip key={name} text={help}>
            <Button small className="mono" aria-pressed={on} onClick={() => toggle(changed)}>
              --{name}
            </Button>
          </Tip>
        ))}
        <span className="grow" />
        <IconButton small label="Find the flags" icon={WandSparkles} onClick={() => setApp({ dialog: 'finder' })} />
      </div>
      <p className="forecast muted" role="status" aria-label="Preview">
        <Forecast />
      </p>
    </section>
  );
}
