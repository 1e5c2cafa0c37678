import { useState, type ReactElement } from 'react';
import { withOtherCommands, type Plan, type Preset } from '../../../../core/app';
import { replaceCluster } from '../../../state/plan-files';
import { service, useAnswer } from '../../../state/service';
import { getApp } from '../../../state/store';
import { Dialog } from '../../../ui/dialog';
import { closeDialog, NOTHING_SELECTED, setEditor } from '../editor-state';

const askForPresets = (): Promise<Preset[]> => service.listPresets({});

function adopt({ cluster, commands }: Plan, withCommands: boolean): void {
  const plan = { ...getApp().plan, cluster, siteFiles: undefined };
  replaceCluster(withCommands ? withOtherCommands(plan, commands) : plan);
  setEditor({ type: null, ...NOTHING_SELECTED, dialog: null });
}

export function PresetsDialog(): ReactElement {
  const { value: presets = [] } = useAnswer(askForPresets);
  const [withCommands, setWithCommands] = useState(() => getApp().plan.commands.length === 0);
  return (
    <Dialog wide title="Start from a known machine" onClose={closeDialog}>
      <div className="stack">
        <p className="muted">
          A site’s preset is written from its guides, which its files name. It replaces this plan’s cluster, which you
          can undo.
        </p>
        <label className="row">
          <input type="checkbox" checked={withCommands} onChange={({ target }) => setWithCommands(target.checked)} />
          Replace the commands with its example too
        </label>
        <ul className="cluster-presets">
          {presets.map(({ id, plan }) => (
            <li key={id}>
              <button type="button" className="card" onClick={() => adopt(plan, withCommands)}>
                <strong>{plan.title}</strong>
                <span className="muted">{plan.description}</span>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </Dialog>
  );
}
