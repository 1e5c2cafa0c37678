import { Trash2 } from 'lucide-react';
import type { ReactElement } from 'react';
import { groupBy, type Gap, type RunCommand } from '../../../core/app';
import { host } from '../../host';
import { attempt } from '../../state/notices';
import { setScriptFile } from '../../state/script-files';
import { Button, IconButton } from '../../ui/button';

interface FileProps {
  readonly command: RunCommand;
  /** Puts a file in the editor, or with null the script. */
  readonly onShow: (path: string | null) => void;
}

/** The script and the files that came with it. */
export function FileList({ command, shown, onShow }: FileProps & { shown: string | null }): ReactElement | null {
  const paths = [...new Set([...Object.keys(command.files ?? {}), ...(shown === null ? [] : [shown])])];
  if (paths.length === 0) return null;
  function remove(path: string): void {
    if (Object.hasOwn(command.files ?? {}, path)) setScriptFile(command, path, null);
    onShow(null);
  }
  return (
    <div className="script-files row" role="group" aria-label="The script’s files">
      {[null, ...paths].map((path) => (
        <Button key={path ?? '/'} small look="quiet" aria-pressed={path === shown} onClick={() => onShow(path)}>
          {path ?? 'Script'}
        </Button>
      ))}
      {shown !== null && <IconButton small label={`Remove ${shown}`} icon={Trash2} onClick={() => remove(shown)} />}
    </div>
  );
}

/** Asks by name for each file that the script reads and that did not come with it. */
export function MissingFiles({ command, gaps, onShow }: FileProps & { gaps: readonly Gap[] }): ReactElement[] {
  async function choose(path: string): Promise<void> {
    const [file] = await host.openFiles('files');
    if (file) setScriptFile(command, path, file.text);
  }
  return [...groupBy(gaps, ({ file }) => file)].flatMap(([path, [gap]]) =>
    path === undefined || !gap ? (
      []
    ) : (
      <div key={path} className="script-ask">
        <div className="row">
          <code className="grow">{path}</code>
          <Button small aria-label={`Choose ${path}`} onClick={() => attempt(() => choose(path))}>
            Choose…
          </Button>
          <Button small aria-label={`Paste ${path}`} onClick={() => onShow(path)}>
            Paste
          </Button>
        </div>
        <p className="muted">
          Line {gap.line}: {gap.message}
        </p>
      </div>
    ),
  );
}
