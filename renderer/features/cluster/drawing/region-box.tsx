import { Plus } from 'lucide-react';
import type { CSSProperties, ReactElement, ReactNode } from 'react';
import { upTo, type NodeKind, type Locality } from '../../../../core/app';
import { boxesAcross, columnsFor, localityKey, type Region } from './localities';
import type { CorePaint } from './use-core-paint';
import type { WorkOnNode } from './use-work';

/** What every box of one drawing shares. */
export interface Drawn {
  readonly kind: NodeKind;
  readonly paint: CorePaint;
  readonly work: WorkOnNode | null;
  /** Keys of localities: the selected one, and the one that a drag is over. */
  readonly selected: string | null;
  readonly target: string | null;
  readonly devicesIn: (region: Region) => ReactNode[];
  readonly onAddGpu: (locality: Locality) => void;
}

function Cores({
  region: { firstCore, cores, label },
  drawn: { kind, paint, work },
}: {
  region: Region;
  drawn: Drawn;
}): ReactElement {
  const { threadsPerCore } = kind.draft;
  const columns = columnsFor(cores);
  return (
    <div
      className="cluster-cores"
      role="group"
      aria-label={`Reserved cores of ${label}`}
      data-columns={columns}
      style={{ '--columns': columns, '--threads': threadsPerCore } as CSSProperties}
    >
      {upTo(cores).map((offset) => {
        const core = firstCore + offset;
        const title = `Core ${core}: OS CPU ${kind.osCpus.slice(core * threadsPerCore, (core + 1) * threadsPerCore).join(', ')}`;
        return (
          <div
            key={core}
            role="checkbox"
            aria-checked={paint.reserved.has(core)}
            aria-label={`Core ${core}`}
            title={title}
            tabIndex={core === paint.cursor ? 0 : -1}
            data-core={core}
            {...work?.cores.get(core)}
          >
            <span>{core}</span>
          </div>
        );
      })}
    </div>
  );
}

function RegionBox({ region, drawn }: { region: Region; drawn: Drawn }): ReactElement {
  const { locality, label, slurmSocket, parts } = region;
  const key = localityKey(locality);
  const devices = drawn.devicesIn(region);
  const isSocket = locality.within === null;
  return (
    <div
      className="cluster-region"
      role="group"
      aria-label={label}
      data-level={locality.within?.level ?? 'socket'}
      data-locality={key}
      data-selected={drawn.selected === key}
      data-target={drawn.target === key}
    >
      <header>
        {label}
        {slurmSocket !== null && <span className="cluster-as">Slurm socket {slurmSocket}</span>}
      </header>
      {parts.length === 0 ? (
        <Cores region={region} drawn={drawn} />
      ) : (
        <RegionBoxes className="cluster-parts" regions={parts} drawn={drawn} />
      )}
      {(isSocket || devices.length > 0) && (
        <div className="cluster-tray">
          {devices}
          {devices.length === 0 && (
            <button
              type="button"
              className="cluster-slot"
              aria-label={`Add a GPU to ${label.toLowerCase()}`}
              title="Add a GPU"
              onClick={() => drawn.onAddGpu(locality)}
            >
              <Plus aria-hidden />
              GPU
            </button>
          )}
        </div>
      )}
    </div>
  );
}

interface RegionBoxesProps {
  readonly className: string;
  readonly regions: readonly Region[];
  readonly drawn: Drawn;
}

export function RegionBoxes({ className, regions, drawn }: RegionBoxesProps): ReactElement {
  return (
    <div className={className} style={{ '--across': boxesAcross(regions) } as CSSProperties}>
      {regions.map((region) => (
        <RegionBox key={region.label} region={region} drawn={drawn} />
      ))}
    </div>
  );
}
