import { Download } from 'lucide-react';
import { useCallback, useState, type ReactElement } from 'react';
import { counted, type ShareChoices, type SharedPart } from '../../../core/app';
import type { ExportedFile } from '../../host/host';
import { showExport, useExportFormat, type ExportFormat } from '../../state/export-choice';
import { attempt } from '../../state/notices';
import { exportAs } from '../../state/plan-files';
import { useAnswer } from '../../state/service';
import { useApp } from '../../state/store';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Segmented } from '../../ui/fields';
import './export-dialog.css';

/** A file that is ready to be saved, and what to show of it. */
export interface PreparedExport {
  readonly parts: readonly SharedPart[];
  /** As SVG. */
  readonly picture?: string;
  readonly warning?: string;
  /** Absent where there is nothing to save. */
  readonly data?: () => Promise<ExportedFile['data']>;
}

/** `whole` makes a script for the user's own cluster, with nothing left out. */
export type ExportChoices = ShareChoices & { readonly whole?: boolean };

type Prepare = (format: ExportFormat, choices: ExportChoices) => Promise<PreparedExport>;

const FORMATS: readonly (readonly [ExportFormat, string])[] = [
  ['html', 'Web page'],
  ['svg', 'SVG'],
  ['png', 'PNG'],
  ['csv', 'CSV'],
  ['sh', 'Script'],
];

const PICTURE =
  'The title, the nodes, and each job and step with its name and the options that place it. From the Queue view, also reasons, priorities and the times of reservations, but not their names.';

const GOES: Readonly<Record<ExportFormat, string>> = {
  html: 'The app, with the settings, options and script lines that bear on placement, the names of nodes, jobs and programs, and your captions.',
  svg: PICTURE,
  png: PICTURE,
  csv: 'Each task’s node, CPUs and GPUs, and each step with its program’s name and the options that place it.',
  sh: 'The title, the options and script lines that bear on placement, --account, and the names of jobs and programs. Their arguments are left out.',
};

const WHOLE = 'The title, and your commands and scripts as you wrote them, with any token in them.';

const STAYS =
  'Passwords, addresses, paths, comments, other settings and variables, programs’ arguments, and the site’s files as you imported them.';

const MOST_LINES = 2000;

const close = (): void => showExport(null);

function Part({ name, text }: SharedPart): ReactElement {
  const lines = text.trimEnd().split('\n');
  const more = lines.length - MOST_LINES;
  return (
    <section>
      <h3>{name}</h3>
      <pre>
        {lines.slice(0, MOST_LINES).join('\n')}
        {more > 0 && `\n… and ${counted(more, 'more line')}`}
      </pre>
    </section>
  );
}

interface ChoicesProps {
  readonly format: ExportFormat;
  readonly chosen: ExportChoices;
  readonly onChange: (next: ExportChoices) => void;
}

function Choices({ format, chosen, onChange }: ChoicesProps): ReactElement {
  const { variants = [], workload } = useApp(({ plan }) => plan);
  const box = (name: keyof ExportChoices, label: string): ReactElement => (
    <label className="row">
      <input
        type="checkbox"
        checked={chosen[name] ?? false}
        onChange={({ target }) => onChange({ ...chosen, [name]: target.checked })}
      />
      {label}
    </label>
  );
  return (
    <>
      {format === 'html' && variants.length > 0 && box('variants', `Include ${counted(variants.length, 'variant')}`)}
      {format === 'html' && workload && box('workload', 'Include the workload')}
      {format === 'sh' && box('whole', 'It is for me: keep arguments and setup lines')}
    </>
  );
}

function OpenDialog({ format, prepare }: { format: ExportFormat; prepare: Prepare }): ReactElement {
  const [chosen, setChosen] = useState<ExportChoices>({});
  const plan = useApp((state) => state.plan);
  const played = useApp((state) => state.played);
  // The desktop's menu can change the plan while this is open.
  const ask = useCallback(
    async () => ({ plan, played, ...(await prepare(format, chosen)) }),
    [prepare, format, chosen, plan, played],
  );
  const { value, fresh } = useAnswer(ask);
  const { parts = [], picture, warning, data } = fresh && value ? value : ({} as Partial<PreparedExport>);
  const isWhole = format === 'sh' && chosen.whole;
  const save = (): void =>
    attempt(async () => {
      if (data && (await exportAs(format, await data()))) close();
    });
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button look="primary" icon={Download} disabled={!data} onClick={save}>
        Export
      </Button>
    </>
  );
  return (
    <Dialog wide title="Export for other people" onClose={close} footer={footer}>
      <div className="export">
        <div className="stack">
          <Segmented label="Format" value={format} options={FORMATS} onChange={showExport} />
          <h3>What goes</h3>
          <p className="muted">{isWhole ? WHOLE : GOES[format]}</p>
          <Choices format={format} chosen={chosen} onChange={setChosen} />
          <h3>What stays with you</h3>
          <p className="muted">{isWhole ? 'The cluster’s files.' : STAYS}</p>
          {warning && (
            <p className="danger" role="alert">
              {warning}
            </p>
          )}
        </div>
        <div className="export-contents stack" role="region" aria-label="All that goes" aria-busy={!fresh} tabIndex={0}>
          {picture && <img alt="The picture" src={`data:image/svg+xml,${encodeURIComponent(picture)}`} />}
          {parts.map((part, place) => (
            <Part key={place} {...part} />
          ))}
        </div>
      </div>
    </Dialog>
  );
}

/** Shows all that a file for other people will hold, before it is saved. */
export function ExportDialog({ prepare }: { prepare: Prepare }): ReactElement | null {
  const format = useExportFormat((state) => state.format);
  return format && <OpenDialog format={format} prepare={prepare} />;
}
