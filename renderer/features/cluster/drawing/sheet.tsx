import type { MouseEvent, ReactElement } from 'react';
import type { NodeKind, Seat } from '../../../../core';
import { edit, editDevices, editNodes, NOTHING_SELECTED, setEditor, useEditor, type Tool } from '../editor-state';
import { DevicePanel } from './device-panel';
import { NodeDrawing, toggleLink } from './node-drawing';
import { Palette, STAMPS, type Stamp } from './palette';
import { Paper } from './paper';
import { deviceLabel, emptiestSocket, flatten, regionsOf, seatKey } from './seats';
import { useDrag } from './use-drag';

const HINTS: Readonly<Record<Tool, string>> = {
  select: 'Drag GPUs from the palette, and between sockets. The arrow keys move one too.',
  reserve: 'Paint over cores to keep them for the system; paint again to free them.',
  link: 'Drag from one GPU to another, or click both. Doing it again removes the link.',
};

/** The palette, and the selected node type beneath it. */
export function Sheet({ kind }: { kind: NodeKind }): ReactElement {
  const { id: type, draft } = kind;
  const { tool, device, seat } = useEditor();
  const seatBy = (key: string | null | undefined): Seat | null =>
    flatten(regionsOf(draft)).find((region) => seatKey(region.seat) === key)?.seat ?? null;

  function stamp(what: Stamp, on = seatBy(seatKey(seat))): void {
    if (what === 'node') void edit({ kind: 'add-type' });
    else if (what === 'socket') editNodes(type, { sockets: draft.sockets + 1 });
    else if (what === 'gres') setEditor({ dialog: 'gres', seat: on, device: null });
    else editDevices(type, { kind: 'add', name: what, seat: on ?? emptiestSocket(draft, what) });
  }

  const { drag, start } = useDrag<Stamp | number>(({ load, over }) => {
    if (typeof load !== 'number') return over.onSheet ? stamp(load, seatBy(over.seat)) : undefined;
    if (tool === 'link') return over.device === null ? undefined : toggleLink(kind, load, over.device);
    if (over.seat === null) return;
    setEditor({ device: load, seat: null });
    editDevices(type, { kind: 'move', device: load, seat: seatBy(over.seat) });
  });

  function selectSeat({ target }: MouseEvent): void {
    if (!(target instanceof Element) || target.closest('button') || tool === 'reserve') return;
    setEditor({ ...NOTHING_SELECTED, seat: seatBy(target.closest('[data-seat]')?.getAttribute('data-seat')) });
  }

  const moving = drag && typeof drag.load === 'number' ? { ...drag, load: drag.load } : null;
  const carried = moving
    ? tool !== 'link' && deviceLabel(draft.devices, moving.load)
    : STAMPS.find(({ name }) => name === drag?.load)?.label;
  const seats = carried && drag?.load !== 'node' && drag?.load !== 'socket';
  return (
    <section className="cluster-sheet" aria-label="Drawing" data-tool={tool} data-dragging={Boolean(carried)}>
      <Palette onStamp={stamp} onDragStart={start} />
      <Paper onClick={selectSeat}>
        <NodeDrawing
          kind={kind}
          moving={moving}
          target={seats ? (drag?.over.seat ?? null) : null}
          onDragStart={start}
        />
      </Paper>
      {device !== null && draft.devices[device] && tool !== 'link' ? (
        <DevicePanel draft={draft} type={type} device={device} />
      ) : (
        <p className="cluster-hint muted">{HINTS[tool]}</p>
      )}
      {drag && carried && (
        <div className="cluster-device cluster-carried" style={{ left: drag.at.x, top: drag.at.y }}>
          {carried}
        </div>
      )}
    </section>
  );
}
