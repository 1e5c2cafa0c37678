import {
  useEffect,
  useImperativeHandle,
  useRef,
  useState,
  type ComponentProps,
  type MouseEvent,
  type ReactElement,
  type Ref,
} from 'react';
import { formatRanges, isActive, isSuspended, type Held, type Hit } from '../../core/app';
import { MapView, type MapScene } from '../draw/map-view';
import { setBusy } from '../state/activity';
import { moveFor } from './map-keys';
import { besidePointer, PointerTip, type Pointed } from './pointer-tip';

export type MapHandle = Pick<MapView, 'fit' | 'reveal' | 'nudge' | 'hit'>;

interface ClusterMapProps extends Omit<ComponentProps<'div'>, 'ref'> {
  /** Memoise it. */
  readonly scene: MapScene;
  readonly label: string;
  readonly onPick?: (hit: Hit | null) => void;
  readonly onHover?: (hit: Hit | null) => void;
  readonly handle?: Ref<MapHandle>;
}

function holderWords(held: Held): string {
  const name = `${held.work.kind} ${held.phase.label}`;
  return isActive(held) ? name : `${name} (${isSuspended(held) ? 'suspended' : 'its tasks here have exited'})`;
}

function describe({ node, core, device, holders }: Hit): string[] {
  const { threadsPerCore, osCpus, numaOfCore, reservedCores, gres } = node.layout.type;
  const holding = holders.slice(0, 6).map(holderWords).join(', ') || 'free';
  if (core !== null) {
    const cpus = osCpus.slice(core * threadsPerCore, (core + 1) * threadsPerCore).join(', ');
    return [
      `${node.name} · core ${core}`,
      `OS CPU ${cpus} · NUMA ${numaOfCore[core]}`,
      reservedCores.includes(core) ? 'reserved for the system' : holding,
    ];
  }
  const facts = device && gres.find(({ name }) => name === device.name)?.devices[device.index];
  if (!device || !facts) return [node.name, holding];
  const near = facts.cores
    ? `beside cores ${formatRanges(facts.cores)}${facts.hasAffinity ? '' : ', but gres.conf does not say so'}`
    : 'no known affinity';
  return [`${node.name} · ${device.name} ${device.index}${facts.type ? ` (${facts.type})` : ''}`, near, holding];
}

/** The cluster on a canvas that fills its flex parent. */
export function ClusterMap({
  scene,
  label,
  onPick,
  onHover,
  handle,
  children,
  ...rest
}: ClusterMapProps): ReactElement {
  const canvas = useRef<HTMLCanvasElement>(null);
  const view = useRef<MapView>(null);
  const [tip, setTip] = useState<Pointed | null>(null);
  useEffect(() => {
    const made = canvas.current && new MapView(canvas.current, setBusy);
    view.current = made;
    return () => made?.dispose();
  }, []);
  useEffect(() => view.current?.show(scene), [scene]);
  useImperativeHandle(handle, () => ({
    fit: (...how) => view.current?.fit(...how),
    reveal: (nodes) => view.current?.reveal(nodes),
    nudge: (...how) => view.current?.nudge(...how),
    hit: (event) => view.current?.hit(event) ?? null,
  }));

  const hitOf = (event: MouseEvent): Hit | null => view.current?.hit(event.nativeEvent) ?? null;
  function hover(event: MouseEvent | null): void {
    const hit = event && event.buttons === 0 ? hitOf(event) : null;
    setTip(event && hit && besidePointer(event, describe(hit)));
    onHover?.(hit);
  }

  return (
    <div className="map" {...rest}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={label}
        tabIndex={0}
        onClick={(event) => onPick?.(hitOf(event))}
        onDoubleClick={(event) => view.current?.fit([hitOf(event)].flatMap((hit) => hit?.node.index ?? []))}
        onMouseMove={hover}
        onMouseLeave={() => hover(null)}
        onKeyDown={(event) => {
          const move = moveFor(event);
          if (move === 'fit') view.current?.fit();
          else if (move) view.current?.nudge(...move);
        }}
      />
      {tip && <PointerTip {...tip} />}
      {children}
    </div>
  );
}
