import { Toolbar } from 'radix-ui';
import { useRef, type ComponentProps, type CSSProperties, type ReactElement } from 'react';
import { colourOf, groupBy, upTo, type NodeTypeView, type RankBinding } from '../../../core/app';

export type Part = keyof RankBinding;

export const rankStyle = (rank: number): CSSProperties =>
  ({ '--work': colourOf(rank).fill, '--ink': colourOf(rank).ink }) as CSSProperties;

export const gpusOf = ({ gres }: NodeTypeView): NodeTypeView['gres'][number]['devices'] =>
  gres.find(({ name }) => name === 'gpu')?.devices ?? [];

interface NodeBoardProps {
  readonly type: NodeTypeView;
  readonly ranks: readonly RankBinding[];
  /** The rank that clicks and drops place. */
  readonly active: number;
  readonly onPlace: (part: Part, index: number, holds: boolean) => void;
}

/** One node, by socket and NUMA domain, with each GPU under the cores that it sits beside. */
export function NodeBoard({ type, ranks, active, onPlace }: NodeBoardProps): ReactElement {
  const painting = useRef(true);
  const gpus = gpusOf(type);

  function cell(part: Part, index: number): ReactElement {
    const holders = ranks.flatMap((binding, rank) => (binding[part].includes(index) ? [rank] : []));
    const [own, first] = [holders.includes(active), holders[0]];
    const name = part === 'cores' ? `Core ${index}` : `GPU ${index}`;
    const handlers: ComponentProps<'button'> = {
      onPointerDown: () => {
        painting.current = !own;
        onPlace(part, index, !own);
      },
      onPointerEnter: ({ buttons }) => buttons === 1 && onPlace(part, index, painting.current),
      // The pointer has been dealt with above; a click without one is the keyboard's.
      onClick: ({ detail }) => detail === 0 && onPlace(part, index, !own),
      onDragOver: (event) => event.preventDefault(),
      onDrop(event) {
        event.preventDefault();
        event.stopPropagation();
        onPlace(part, index, true);
      },
    };
    return (
      <Toolbar.Button
        key={index}
        className={`board-cell ${part} ${first === undefined ? '' : 'taken'} ${holders.length > 1 ? 'shared' : ''}`}
        style={first === undefined ? undefined : rankStyle(first)}
        aria-label={name}
        aria-pressed={own}
        title={holders.length > 0 ? `${name}: rank ${holders.join(', ')}` : name}
        disabled={part === 'cores' && type.reservedCores.includes(index)}
        {...handlers}
      >
        {part === 'gpus' ? (
          <>
            {name}
            {first !== undefined && <b>{holders.length > 2 ? `r${first}…` : `r${holders.join(' r')}`}</b>}
          </>
        ) : first === undefined ? (
          index
        ) : (
          `r${first}`
        )}
      </Toolbar.Button>
    );
  }

  const domains = groupBy(
    upTo(type.sockets * type.coresPerSocket),
    (core) => `${Math.floor(core / type.coresPerSocket)}/${type.numaOfCore[core]}`,
  );
  const gpusBeside = (cores: readonly number[] | null): ReactElement[] =>
    gpus.flatMap((gpu, index) =>
      (cores ? cores.includes(gpu.cores?.[0] ?? -1) : gpu.cores === null) ? [cell('gpus', index)] : [],
    );
  return (
    // A toolbar is one stop for Tab, however many cores there are.
    <Toolbar.Root
      className={`board ${type.sockets * type.coresPerSocket <= 32 ? 'roomy' : ''}`}
      aria-label="Cores and GPUs of a node"
    >
      {[...domains].map(([key, cores]) => (
        <div key={key} className="domain">
          <span className="muted">socket {key.replace('/', ' · NUMA ')}</span>
          <div
            className="domain-cores"
            style={{
              gridTemplateColumns: `repeat(${Math.min(cores.length, cores.length > 32 ? 14 : cores.length === 8 && domains.size < 3 ? 4 : 8)}, auto)`,
            }}
          >
            {cores.map((core) => cell('cores', core))}
          </div>
          <div className="domain-gpus">{gpusBeside(cores)}</div>
        </div>
      ))}
      <div className="domain-gpus loose">{gpusBeside(null)}</div>
    </Toolbar.Root>
  );
}
