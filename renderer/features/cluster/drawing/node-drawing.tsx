import { X } from 'lucide-react';
import { useEffect, useRef, type KeyboardEvent, type PointerEvent, type ReactElement } from 'react';
import { counted, formatMemory, type NodeKind } from '../../../../core/app';
import { edit, editDevices, editNodes, setEditor, useEditor } from '../editor-state';
import { DeviceChip } from './device-chip';
import { Links } from './links';
import { RegionBoxes, type Drawn } from './region-box';
import { flatten, linkCount, rankOf, regionOf, regionsOf, localityKey, type Region } from './localities';
import { useCorePaint } from './use-core-paint';
import type { Drag } from './use-drag';
import { useWork } from './use-work';

interface NodeDrawingProps {
  readonly kind: NodeKind;
  /** What is being dragged, where that is a device of this drawing. */
  readonly moving: Drag<number> | null;
  readonly target: string | null;
  readonly onDragStart: (event: PointerEvent, device: number) => void;
}

/** Drawing a link that is there already takes it away. */
export function toggleLink({ id: type, draft: { devices } }: NodeKind, device: number, other: number): void {
  if (device === other || devices[device]?.name !== devices[other]?.name) return;
  editDevices(type, { kind: 'link', device, other, count: linkCount(devices, device, other) > 0 ? 0 : 1 });
}

export function NodeDrawing({ kind, moving, target, onDragStart }: NodeDrawingProps): ReactElement {
  const { id: type, draft, count, deviceLines } = kind;
  const { devices, sockets, coresPerSocket, threadsPerCore } = draft;
  const { tool, device: selected, locality } = useEditor();
  const cores = sockets * coresPerSocket;
  const work = useWork(kind.index);
  const paint = useCorePaint(draft.reservedCores, cores, tool === 'reserve', (reservedCores) => {
    setEditor({ file: kind.line.file, line: null });
    return edit({ kind: 'nodes', type, change: { reservedCores } });
  });
  const regions = regionsOf(draft);
  const all = flatten(regions);

  // A device that is moved by keyboard is made anew in another box, and would lose the focus.
  const card = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body)
      card.current?.querySelector<HTMLElement>('[data-device][aria-pressed=true]')?.focus();
  }, [devices]);

  function choose(device: number): void {
    const links = tool === 'link' && selected !== null;
    if (links) toggleLink(kind, selected, device);
    setEditor({
      device: links ? null : device,
      locality: null,
      line: null,
      file: deviceLines[device]?.file ?? 'gres.conf',
    });
  }

  function onDeviceKey(event: KeyboardEvent, device: number): void {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    const next =
      step &&
      all[
        all.findIndex(
          (region) => region === regionOf(all, devices[device]?.misplaced ?? devices[device]?.locality ?? null),
        ) + step
      ];
    if (event.key === 'Delete' || event.key === 'Backspace') editDevices(type, { kind: 'remove', device });
    else if (step === undefined) return;
    else if (next) {
      setEditor({ device, locality: null });
      editDevices(type, { kind: 'move', device, locality: next.locality });
    }
    event.preventDefault();
    event.stopPropagation();
  }

  const devicesIn = (region: Region | undefined): ReactElement[] =>
    devices.flatMap(({ name, locality: own, misplaced }, place) =>
      regionOf(all, misplaced ?? own ?? (all.length === 1 ? { socket: 0, within: null } : null)) === region
        ? [
            <DeviceChip
              key={place}
              {...{ draft, place, ...work?.devices.get(`${name} ${rankOf(devices, place)}`) }}
              aria-pressed={place === selected}
              data-lifted={moving?.load === place && tool !== 'link'}
              onClick={() => choose(place)}
              onPointerDown={(event) => onDragStart(event, place)}
              onKeyDown={(event) => onDeviceKey(event, place)}
            />,
          ]
        : [],
    );
  const drawn: Drawn = {
    kind,
    paint,
    work,
    target,
    devicesIn,
    selected: locality && localityKey(locality),
    onAddGpu: (on) => editDevices(type, { kind: 'add', name: 'gpu', locality: on }),
  };
  const unlocated = devicesIn(undefined);

  return (
    <div
      ref={card}
      className="cluster-node"
      role="group"
      aria-label={`Drawing of ${draft.hostlist}`}
      data-stack={Math.min(count, 3)}
      data-density={cores > 160 ? 'fine' : cores > 32 ? 'close' : 'wide'}
      {...paint.handlers}
    >
      <header>
        <h2>{draft.hostlist}</h2>
        <span className="muted">
          {counted(cores, 'core')} · {counted(cores * threadsPerCore, 'thread')} ·{' '}
          {formatMemory(draft.memory > 10_240 ? Math.round(draft.memory / 1024) * 1024 : draft.memory)}
        </span>
      </header>
      <RegionBoxes className="cluster-sockets" regions={regions} drawn={drawn} />
      {(unlocated.length > 0 || (moving && tool !== 'link')) && (
        <div
          className="cluster-region cluster-unlocated"
          role="group"
          aria-label="Socket unknown"
          data-locality="none"
          data-target={target === 'none'}
          data-empty={unlocated.length === 0}
        >
          <header>Socket unknown</header>
          <div className="cluster-tray">{unlocated}</div>
        </div>
      )}
      {draft.counted.length > 0 && (
        <ul className="cluster-counted" aria-label="Counted resources">
          {draft.counted.map((item, place) => (
            <li key={place}>
              {[item.name, item.type].filter(Boolean).join(':')} × {item.count}
              <button
                type="button"
                aria-label={`Remove ${item.name}`}
                onClick={() => editNodes(type, { counted: draft.counted.toSpliced(place, 1) })}
              >
                <X aria-hidden />
              </button>
            </li>
          ))}
        </ul>
      )}
      <footer className="muted">{work && `In colour: what the plan’s commands hold on ${work.node}`}</footer>
      <Links
        devices={devices}
        selected={selected}
        pending={moving && tool === 'link' ? { from: moving.load, to: moving.at } : null}
      />
    </div>
  );
}
