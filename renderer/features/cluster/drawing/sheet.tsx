import type { MouseEvent, ReactElement } from 'react';
import type { NodeKind, Locality } from '../../../../core/app';
import { edit, editDevices, editNodes, NOTHING_SELECTED, setEditor, useEditor, type Tool } from '../editor-state';
import { DevicePanel } from './device-panel';
import { NodeDrawing, toggleLink } from './node-drawing';
import { Palette, STAMPS, type Stamp } from './palette';
import { Paper } from './paper';
import { deviceLabel, emptiestSocket, flatten, regionsOf, localityKey } from './localities';
import { useDrag } from './use-drag';

const HINTS: Readonly<Record<Tool, string>> = {
  select: 'Drag GPUs from the palette, and between sockets. The arrow keys move one too.',
  reserve: 'Paint over cores to keep them for the system; paint again to free them.',
  link: 'Drag from one GPU to another, or click both. Doing it again removes the link.',
};

/** The palette, and the selected node type beneath it. */
export function Sheet({ kind }: { kind: NodeKind }): ReactElement {
  const { id: type, draft } = kind;
  const { tool, device, locality } = useEditor();
  const localityBy = (key: string | null | undefined): Locality | null =>
    flatten(regionsOf(draft)).find((region) => localityKey(region.locality) === key)?.locality ?? null;

  function stamp(what: Stamp, on = localityBy(localityKey(locality))): void {
    if (what === 'node') void edit({ kind: 'add-type' });
    else if (what === 'socket') editNodes(type, { sockets: draft.sockets + 1 });
    else if (what === 'gres') setEditor({ dialog: 'gres', locality: on, device: null });
    else editDevices(type, { kind: 'add', name: what, locality: on ?? emptiestSocket(draft, what) });
  }

  const { drag, start } = useDrag<Stamp | number>(({ load, over }) => {
    if (typeof load !== 'number') return over.onSheet ? stamp(load, localityBy(over.locality)) : undefined;
    if (tool === 'link') return over.device === null ? undefined : toggleLink(kind, load, over.device);
    if (over.locality === null) return;
    setEditor({ device: load, locality: null });
    editDevices(type, { kind: 'move', device: load, locality: localityBy(over.locality) });
  });

  function selectLocality({ target }: MouseEvent): void {
    if (!(target instanceof Element) || target.closest('button') || tool === 'reserve') return;
    setEditor({
      ...NOTHING_SELECTED,
      locality: localityBy(target.closest('[data-locality]')?.getAttribute('data-locality')),
    });
  }

  const moving = drag && typeof drag.load === 'number' ? { ...drag, load: drag.load } : null;
  const carried = moving
    ? tool !== 'link' && deviceLabel(draft.devices, moving.load)
    : STAMPS.find(({ name }) => name === drag?.load)?.label;
  const localities = carried && drag?.load !== 'node' && drag?.load !== 'socket';
  return (
    <section className="cluster-sheet" aria-label="Drawing" data-tool={tool} data-dragging={Boolean(carried)}>
      <Palette onStamp={stamp} onDragStart={start} />
      <Paper onClick={selectLocality}>
        <NodeDrawing
          kind={kind}
          moving={moving}
          target={localities ? (drag?.over.locality ?? null) : null}
          onDragStart={start}
        />
      </Paper>
      {device !== null && draft.devices[device] && tool !== 'link' ? (
        <DevicePanel draft={draft} type={type} device={device} isFileAssumed={kind.assumedFiles[device] ?? false} />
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
