import { Maximize, Minus, Plus } from 'lucide-react';
import { useState, type ReactElement, type RefObject } from 'react';
import { shownPicture } from '../../state/derived';
import { getApp, setApp, useApp } from '../../state/store';
import { IconButton } from '../../ui/button';
import type { MapHandle } from '../../ui/cluster-map';
import { Segmented } from '../../ui/fields';
import { search } from './search';

export function MapTools({ map }: { map: RefObject<MapHandle | null> }): ReactElement {
  const [note, setNote] = useState('');
  const osIds = useApp((state) => state.osIds);

  function find(text: string): void {
    const state = getApp();
    const [cluster, picture] = [state.played?.simulation.cluster, shownPicture(state)];
    if (!cluster || !picture) return;
    const near = picture.live.get(state.selected ?? '')?.phase.nodes[0]?.node ?? 0;
    const found = text.trim() === '' ? null : search(text, cluster, picture, near);
    setNote(found?.note ?? '');
    setApp({ spotlight: found?.spotlight ?? null, ...(found?.work !== undefined && { selected: found.work }) });
    if (!found) map.current?.fit();
  }

  return (
    <div className="map-tools row">
      <input
        className="input"
        type="search"
        aria-label="Find a node, a job or a mask"
        placeholder="Node, job or 0x mask"
        maxLength={3000}
        spellCheck={false}
        onChange={({ target }) => find(target.value)}
      />
      <output className="grow clip muted">{note}</output>
      <Segmented
        label="Numbering"
        value={osIds ? 'os' : 'slurm'}
        options={[
          ['slurm', 'Cores'],
          ['os', 'OS CPUs'],
        ]}
        onChange={(ids) => setApp({ osIds: ids === 'os' })}
      />
      <span className="row map-zoom">
        <IconButton small label="Zoom out" icon={Minus} onClick={() => map.current?.nudge(1 / 1.6)} />
        <IconButton small label="Zoom in" icon={Plus} onClick={() => map.current?.nudge(1.6)} />
        <IconButton small label="Fit the cluster" icon={Maximize} onClick={() => map.current?.fit()} />
      </span>
    </div>
  );
}
