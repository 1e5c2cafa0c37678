import { Star, X } from 'lucide-react';
import type { ReactElement } from 'react';
import { counted, type ClusterEdit, type NodeKind, type PartitionSummary } from '../../../../core/app';
import { IconButton } from '../../../ui/button';
import { CommitLine } from '../../../ui/fields';
import { onFirstClick } from '../../../ui/first-click';
import { edit } from '../editor-state';

interface PartitionsProps {
  readonly partitions: readonly PartitionSummary[];
  readonly kind: NodeKind;
}

const editPartition = (name: string, change: Extract<ClusterEdit, { kind: 'partition' }>['edit']): void =>
  void edit({ kind: 'partition', name, edit: change });

/** A tick puts the selected node type in a partition. A dash stands for a partition that holds only some of its nodes. */
export function Partitions({ partitions, kind: { id: type, draft, count } }: PartitionsProps): ReactElement {
  const join = (name: string): void => editPartition(name, { kind: 'join', type });
  const heldBy = (name: string): number => draft.partitions.find((own) => own.name === name)?.nodes ?? 0;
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
              title={`${name} holds ${heldBy(name)} of these ${counted(count, 'node')}`}
              checked={heldBy(name) === count}
              ref={(box) => {
                if (box) box.indeterminate = heldBy(name) > 0 && heldBy(name) < count;
              }}
              onChange={({ target }) => editPartition(name, { kind: target.checked ? 'join' : 'leave', type })}
            />
            <CommitLine
              className="grow"
              aria-label={`Name of partition ${name}`}
              value={name}
              onCommit={(to) => editPartition(name, { kind: 'rename', to: to.trim() })}
            />
            <span className="muted" title={`${counted(nodes, 'node')} ${hostlist}`}>
              × {nodes}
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
              onClick={onFirstClick(() => editPartition(name, { kind: 'remove' }))}
            />
          </li>
        ))}
        <li>
          <CommitLine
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
