import type { ReactElement } from 'react';
import type { ClusterDescription, SocketsAs } from '../../../../core/app';
import { CommitLine, Field } from '../../../ui/fields';
import { edit, setEditor } from '../editor-state';
import { SOCKETS_AS } from './shape-fields';

export function Settings({ description: { settings, socketsAs } }: { description: ClusterDescription }): ReactElement {
  return (
    <section>
      <header className="pane-head">
        <h2 className="eyebrow">Whole cluster</h2>
      </header>
      <div className="cluster-settings stack">
        <Field label="Every node type counts as sockets">
          <select
            className="input"
            value={socketsAs ?? ''}
            onChange={({ target }) => void edit({ kind: 'sockets-as', socketsAs: target.value as SocketsAs })}
          >
            {socketsAs === null && <option value="">It differs by node type</option>}
            {SOCKETS_AS.map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Field>
        {settings.map(({ file, key, value, hint, usual }) => {
          function set(text: string): void {
            setEditor({ file, line: null });
            void edit({ kind: 'setting', file, key, value: text.trim() || null });
          }
          return (
            <Field key={key} label={key}>
              {usual.length === 0 ? (
                <CommitLine aria-label={key} title={hint} value={value ?? ''} placeholder="not set" onCommit={set} />
              ) : (
                <select className="input" title={hint} value={value ?? ''} onChange={({ target }) => set(target.value)}>
                  <option value="">not set</option>
                  {[...usual, ...(value && !usual.includes(value) ? [value] : [])].map((option) => (
                    <option key={option}>{option}</option>
                  ))}
                </select>
              )}
            </Field>
          );
        })}
      </div>
    </section>
  );
}
