import { Star, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, unique, type ClusterEdit, type NodeDraft, type PartitionSummary } from '../../../../core';
import { IconButton } from '../../../ui/button';
import { CommitInput } from '../../../ui/fields';
import { edit, editNodes } from '../editor-state';

interface PartitionsProps {
  readonly partitions: readonly PartitionSummary[];
  readonly draft: NodeDraft;
  readonly type: string;
}

const editPartition = (name: string, change: Extract<ClusterEdit, { kind: 'partition' }>['edit']): void =>
  void edit({ kind: 'partition', name, edit: change });

/** A tick puts the selected node type in a partition. */
export function Partitions({ partitions, draft, type }: PartitionsProps): ReactElement {
  const join = (name: string): void => editNodes(type, { partitions: unique([...draft.partitions, name]) });
  const leave = (name: string): void => editNodes(type, { partitions: draft.partitions.filter((own) => own !== name) });
  return (
    <section>
      <header className="pane-head">
        <h2 className="eyebrow">Partitions</h2>
      </header>
      <ul className="cluster-partitions">
        {partitions.map(({ name, nodes, hostlist, isDefault }) => (
          <li key={name}>
            <input
              type="checkbox"
              aria-label={`In partition ${name}`}
              checked={draft.partitions.includes(name)}
              onChange={({ target }) => (target.checked ? join(name) : leave(name))}
            />
            <CommitInput
              className="grow"
              aria-label={`Name of partition ${name}`}
              value={name}
              onCommit={(to) => editPartition(name, { kind: 'rename', to: to.trim() })}
            />
            <span className="muted" title={hostlist}>
              {counted(nodes, 'node')}
            </span>
            <IconButton
              small
              className={isDefault ? 'starred' : ''}
              icon={Star}
              label={isDefault ? `${name} is the default` : `Make ${name} the default`}
              onClick={() => editPartition(name, { kind: 'make-default' })}
            />
            <IconButton
              small
              icon={X}
              label={`Delete partition ${name}`}
              disabled={partitions.length < 2}
              onClick={() => editPartition(name, { kind: 'remove' })}
            />
          </li>
        ))}
        <li>
          <CommitInput
            className="grow new"
            aria-label="New partition"
            placeholder="New partition with these nodes"
            value=""
            onCommit={(name) => join(name.trim())}
          />
        </li>
      </ul>
    </section>
  );
}
