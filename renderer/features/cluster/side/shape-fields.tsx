import type { ReactElement } from 'react';
import { upTo, type NodeChange, type NodeDraft, type NodeKind, type SocketsAs } from '../../../../core/app';
import { Button } from '../../../ui/button';
import { CommitLine, Field } from '../../../ui/fields';
import { edit, editNodes, setEditor } from '../editor-state';
import { Stepper } from '../stepper';

export const SOCKETS_AS: readonly (readonly [SocketsAs, string])[] = [
  ['sockets', 'Physical sockets'],
  ['numa', 'NUMA domains (numa_node_as_socket)'],
  ['l3', 'L3 groups (l3cache_as_socket)'],
];

const MIB_PER_GIB = 1024;

function Parts({
  label,
  value,
  cores,
  onChange,
}: {
  label: string;
  value: number;
  cores: number;
  onChange: (parts: number) => void;
}): ReactElement {
  return (
    <Field label={label}>
      <select className="input" value={value} onChange={({ target }) => onChange(Number(target.value))}>
        {upTo(cores + 1)
          .filter((parts) => cores % parts === 0 || parts === value)
          .map((parts) => (
            <option key={parts}>{parts}</option>
          ))}
      </select>
    </Field>
  );
}

export function ShapeFields({ kind: { id: type, draft, count, gpus } }: { kind: NodeKind }): ReactElement {
  const set = (change: NodeChange): void => editNodes(type, change);
  const { coresPerSocket, numaPerSocket, l3PerSocket } = draft;
  const setNuma = (parts: number): void =>
    set({
      numaPerSocket: parts,
      l3PerSocket: l3PerSocket === numaPerSocket || l3PerSocket % parts !== 0 ? parts : l3PerSocket,
    });
  return (
    <section className="cluster-fields" aria-label="Shape">
      <div className="wide">
        <Field label="Names">
          <CommitLine
            aria-label="Names"
            className="mono"
            value={draft.hostlist}
            onCommit={(hostlist) => set({ hostlist: hostlist.trim() })}
          />
        </Field>
      </div>
      <Stepper label="Nodes" value={count} onChange={(nodes) => void edit({ kind: 'count', type, count: nodes })} />
      <Stepper label="Weight" value={draft.weight} least={0} onChange={(weight) => set({ weight })} />
      <Stepper label="Sockets" value={draft.sockets} onChange={(sockets) => set({ sockets })} />
      <Stepper
        label="Cores per socket"
        value={coresPerSocket}
        step={Math.max(numaPerSocket, l3PerSocket)}
        onChange={(cores) => set({ coresPerSocket: cores })}
      />
      <Stepper
        label="Threads per core"
        value={draft.threadsPerCore}
        onChange={(threadsPerCore) => set({ threadsPerCore })}
      />
      <Stepper
        label="Memory (GiB)"
        value={Number((draft.memory / MIB_PER_GIB).toFixed(draft.memory < 100 ? 3 : 1))}
        step={16}
        least={1}
        onChange={(gib) => set({ memory: Math.round(gib * MIB_PER_GIB) })}
      />
      <Parts label="NUMA per socket" value={numaPerSocket} cores={coresPerSocket} onChange={setNuma} />
      <Parts
        label="L3 per socket"
        value={l3PerSocket}
        cores={coresPerSocket}
        onChange={(parts) => set({ l3PerSocket: parts })}
      />
      <div className="wide">
        <Field label="Slurm counts as sockets">
          <select
            className="input"
            value={draft.socketsAs}
            onChange={({ target }) => set({ socketsAs: target.value as SocketsAs })}
          >
            {SOCKETS_AS.map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <div className="wide">
        <Field label="Features">
          <CommitLine
            aria-label="Features"
            value={draft.features}
            placeholder="none"
            onCommit={(features) => set({ features })}
          />
        </Field>
      </div>
      {(draft.threadsPerCore > 1 || draft.osCpus) && (
        <div className="wide">
          <Field label="The kernel numbers CPUs">
            <select
              className="input"
              value={draft.osCpus ? 'listed' : draft.cpuNumbering}
              onChange={({ target }) => set({ cpuNumbering: target.value as NodeDraft['cpuNumbering'], osCpus: null })}
            >
              <option value="threads-last">First threads, then second</option>
              <option value="threads-adjacent">A core’s threads side by side</option>
              {draft.osCpus && <option value="listed">As imported</option>}
            </select>
          </Field>
        </div>
      )}
      {gpus.length > 0 && (
        <div className="wide">
          <Button small onClick={() => setEditor({ dialog: 'gpus' })}>
            GPU hardware…
          </Button>
        </div>
      )}
    </section>
  );
}
