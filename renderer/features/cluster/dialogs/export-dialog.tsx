import { Copy, Download } from 'lucide-react';
import { useCallback, useState, type ReactElement } from 'react';
import { counted, type GivenFile } from '../../../../core/app';
import { host } from '../../../host';
import { attempt, copyText } from '../../../state/notices';
import { service, useAnswer } from '../../../state/service';
import { useApp } from '../../../state/store';
import { Button } from '../../../ui/button';
import { Dialog } from '../../../ui/dialog';
import { Segmented } from '../../../ui/fields';
import { closeDialog } from '../editor-state';
import { DiffLines } from './diff-lines';

const DIFF_NAME = 'changes.diff';

const save = (files: readonly GivenFile[]): void =>
  attempt(async () => {
    if (await host.exportFiles(files.map(({ name, text }) => ({ name, data: text })))) closeDialog();
  });

export function ExportDialog({ refused }: { refused: boolean }): ReactElement | null {
  const { cluster, siteFiles } = useApp(({ plan }) => plan);
  const { value } = useAnswer(useCallback(() => service.exportCluster({ cluster, siteFiles }), [cluster, siteFiles]));
  const [wanted, setWanted] = useState(DIFF_NAME);
  if (!value) return null;
  const diff = { name: DIFF_NAME, text: value.diff };
  const all = [...(siteFiles ? [diff] : []), ...value.files];
  const shown = all.find(({ name }) => name === wanted) ?? all[0] ?? diff;
  const footer = (
    <>
      <Button icon={Copy} disabled={shown.text === ''} onClick={() => copyText(shown.text, shown.name)}>
        Copy {shown.name}
      </Button>
      {siteFiles && (
        <Button icon={Download} disabled={diff.text === ''} onClick={() => save([diff])}>
          Save the diff
        </Button>
      )}
      <Button look="primary" icon={Download} disabled={value.files.length === 0} onClick={() => save(value.files)}>
        Save {counted(value.files.length, 'file')}
      </Button>
    </>
  );
  return (
    <Dialog wide title="Export the configuration" onClose={closeDialog} footer={footer}>
      <div className="stack">
        <p className="muted">
          {siteFiles
            ? 'The diff is against the files as they were imported; patch -p1 applies it in the site’s folder.'
            : 'These files hold what bears on placement. A real site adds its SlurmctldHost, users and paths.'}{' '}
          {refused && <strong className="danger">They have errors, which are listed below the files.</strong>}
        </p>
        <div>
          <Segmented
            label="File"
            value={shown.name}
            options={all.map(({ name }) => [name, name === DIFF_NAME ? 'Changes' : name])}
            onChange={setWanted}
          />
        </div>
        <pre className="cluster-export" tabIndex={0}>
          {shown === diff ? (
            diff.text === '' ? (
              'Nothing differs from the site’s files.'
            ) : (
              <DiffLines text={diff.text} />
            )
          ) : (
            shown.text
          )}
        </pre>
      </div>
    </Dialog>
  );
}
