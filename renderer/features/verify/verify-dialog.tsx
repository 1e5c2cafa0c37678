import { Copy, Download, FolderOpen } from 'lucide-react';
import { useCallback, useState, type DragEvent, type ReactElement } from 'react';
import type { CheckableJob, OpenedFile, Plan, WorkKey } from '../../../core/app';
import { host } from '../../host';
import { attempt, copyText } from '../../state/notices';
import { service, useAnswer } from '../../state/service';
import { setApp, useApp } from '../../state/store';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Empty, Field } from '../../ui/fields';
import { SideBySide } from './side-by-side';
import './verify.css';

const SCRIPT_NAME = 'stepscope-check.sh';

const close = (): void => setApp({ dialog: null });

function Check({ plan, jobs }: { plan: Plan; jobs: readonly CheckableJob[] }): ReactElement {
  const [job, setJob] = useState<WorkKey>();
  const [output, setOutput] = useState('');
  const compare = useCallback(() => service.importCheck({ plan, job, output }), [plan, job, output]);
  const result = useAnswer(output.trim() ? compare : null).value;
  // An output says which job it is of.
  const shownJob = result?.ok ? result.value.job : job;
  const script = useAnswer(useCallback(() => service.exportCheck({ plan, job: shownJob }), [plan, shownJob])).value;
  const data = script?.ok ? script.value : '';

  function chooseJob(key: WorkKey): void {
    setJob(key);
    if (result?.ok) setOutput('');
  }
  const takeOutput = (reading: Promise<readonly OpenedFile[]>): void =>
    attempt(async () => {
      const [file] = await reading;
      if (file) setOutput(file.text);
    });
  function onDrop(event: DragEvent): void {
    if (!event.dataTransfer.types.includes('Files')) return;
    event.preventDefault();
    takeOutput(host.readDropped(event.dataTransfer));
  }

  return (
    <div className="verify" onDrop={onDrop}>
      <ol className="verify-stages">
        <li className="stack">
          <h3>Export the check</h3>
          <p className="muted">
            A batch script with this job’s steps. In place of your programs, each task prints its node, CPUs and GPUs.
          </p>
          {jobs.length > 1 && (
            <Field label="Job">
              <select className="input" value={shownJob} onChange={({ target }) => chooseJob(target.value)}>
                {jobs.map(({ key, id, text }) => (
                  <option key={key} value={key}>{`${id}: ${text}`}</option>
                ))}
              </select>
            </Field>
          )}
          {script?.ok === false && (
            <p className="danger" role="alert">
              {script.problem}
            </p>
          )}
          <div className="row">
            <Button
              look="primary"
              icon={Download}
              disabled={!data}
              onClick={() => attempt(() => host.exportFiles([{ name: SCRIPT_NAME, data }]))}
            >
              Save the script
            </Button>
            <Button icon={Copy} disabled={!data} onClick={() => copyText(data, 'the script')}>
              Copy
            </Button>
          </div>
        </li>
        <li className="stack">
          <h3>Run it on your cluster</h3>
          <code>sbatch {SCRIPT_NAME}</code>
        </li>
        <li className="stack">
          <h3>Bring back its output</h3>
          <textarea
            className="input mono"
            rows={4}
            wrap="off"
            spellCheck={false}
            aria-label="Output of the check"
            placeholder={'Paste or drop\nstepscope-check-JOBID.out'}
            value={output}
            onChange={({ target }) => setOutput(target.value)}
          />
          <Button icon={FolderOpen} onClick={() => takeOutput(host.openFiles('files'))}>
            Open the output
          </Button>
        </li>
      </ol>
      <div className="verify-result">
        {!result && (
          <>
            <p className="muted">
              This is all that the script holds. Its output will stand beside the prediction here, task by task.
            </p>
            <pre className="verify-script" role="figure" aria-label="The script" tabIndex={0}>
              {data}
            </pre>
          </>
        )}
        {result?.ok === false && (
          <p className="card danger" role="alert">
            {result.problem}
          </p>
        )}
        {result?.ok && <SideBySide result={result.value} />}
      </div>
    </div>
  );
}

export function VerifyDialog(): ReactElement {
  const plan = useApp((state) => state.plan);
  const jobs = useAnswer(useCallback(() => service.listCheckableJobs({ plan }), [plan])).value;
  return (
    <Dialog title="Check on my cluster" onClose={close} wide={jobs?.length !== 0}>
      {jobs?.length === 0 ? (
        <Empty text="A check needs a job that starts and runs at least one srun. Heterogeneous jobs cannot be checked.">
          <Button look="primary" onClick={() => setApp({ dialog: null, tab: 'run' })}>
            Type some commands
          </Button>
        </Empty>
      ) : (
        <Check plan={plan} jobs={jobs ?? []} />
      )}
    </Dialog>
  );
}
