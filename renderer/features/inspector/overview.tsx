import type { ReactElement } from 'react';
import {
  counted,
  formatMemory,
  NOTHING_HELD,
  sumBy,
  type ClusterView,
  type HeldTotals,
  type NodeTypeView,
  type Simulation,
} from '../../../core/app';
import { once } from '../../state/once';
import { shownPicture } from '../../state/derived';
import { setApp, useApp } from '../../state/store';
import { Button } from '../../ui/button';
import { grouped } from '../../ui/numbers';
import { Problems } from './problems';

const gpusOf = ({ gres }: NodeTypeView): number => gres.find(({ name }) => name === 'gpu')?.count ?? 0;

function roundedMemory(mebibytes: number): string {
  const unit = [1024 ** 2, 1024].find((size) => mebibytes >= 10 * size) ?? 1;
  return formatMemory(Math.round(mebibytes / unit) * unit);
}

const LEGEND = [
  ['free', 'Free'],
  ['held', 'Held by a job, idle'],
  ['running', 'Running a step'],
  ['shared', 'Shared by overlapping steps'],
  ['kept', 'Kept by a step whose tasks here have exited'],
  ['suspended', 'Suspended: its cores are free for others'],
  ['ghost', 'Preview of what you type'],
  ['reserved', 'Reserved, drained or down'],
] as const;

type Metered = 'cores' | 'gpus' | 'memory';

const capacityOf = once(({ nodes, types, tracksMemory }: ClusterView): Pick<HeldTotals, Metered> => {
  const total = (of: (type: NodeTypeView) => number): number => {
    const each = types.map(of);
    return sumBy(nodes, ({ type }) => each[type] ?? 0);
  };
  return {
    cores: total(({ sockets, coresPerSocket }) => sockets * coresPerSocket),
    gpus: total(gpusOf),
    memory: tracksMemory ? total(({ memory }) => memory) : 0,
  };
});

const METERS = [
  ['cores', 'Cores', grouped],
  ['gpus', 'GPUs', grouped],
  ['memory', 'Memory', roundedMemory],
] as const;

/** Why a total is not the sum of what squeue lists. */
function remarksOn({ sharedCores, suspendedCores, sharedGpus }: HeldTotals, what: Metered): string[] {
  const remarks: Record<Metered, (string | false)[]> = {
    cores: [
      sharedCores > 0 && `Jobs share ${grouped(sharedCores)} of these; each counts once.`,
      suspendedCores > 0 &&
        `Suspended jobs have given up ${counted(suspendedCores, 'core')}, and keep their memory and GPUs.`,
    ],
    gpus: [sharedGpus > 0 && `Jobs have MPS or shards of ${grouped(sharedGpus)} of these.`],
    memory: [],
  };
  return remarks[what].filter((remark) => remark !== false);
}

function Meters({ cluster }: { cluster: ClusterView }): ReactElement[] {
  const held = useApp((state) => shownPicture(state)?.held ?? NOTHING_HELD);
  const capacity = capacityOf(cluster);
  return METERS.filter(([what]) => capacity[what] > 0).map(([what, name, show]) => (
    <div key={name}>
      <div className="row">
        <span className="grow">{name} held</span>
        <span className="muted">
          {show(held[what])} of {show(capacity[what])}
        </span>
      </div>
      <div className="gauge">
        <span style={{ width: `${Math.min(100, (100 * held[what]) / capacity[what])}%` }} />
      </div>
      {remarksOn(held, what).map((remark) => (
        <p key={remark} className="note">
          {remark}
        </p>
      ))}
    </div>
  ));
}

/** With nothing selected: how full the cluster is, what is left out of the picture, and how to read it. */
function MapLegend(): ReactElement {
  return (
    <>
      <h3 className="eyebrow">Reading the map</h3>
      <ul className="stack legend">
        {LEGEND.map(([look, text]) => (
          <li key={look} className="row">
            <span className={`key ${look}`} />
            {text}
          </li>
        ))}
      </ul>
    </>
  );
}

export function Overview({ simulation: { cluster, findings, modernised } }: { simulation: Simulation }): ReactElement {
  const showsMap = useApp(({ view }) => view === 'map');
  const leftOut = findings.filter(({ severity }) => severity === 'not-modelled');
  return (
    <div className="inspector-body stack overview">
      <h2>
        {grouped(cluster.nodes.length)} {cluster.nodes.length === 1 ? 'node' : 'nodes'}
      </h2>
      <Problems />
      {modernised && (
        <section className="stack" aria-label="Played as modernised">
          <p className="warning">{modernised.note}</p>
          {modernised.changes.slice(0, 12).map((change) => (
            <p key={change} className="muted">
              {change}
            </p>
          ))}
        </section>
      )}
      <p className="muted">Select a job or a step to see where it runs, and why.</p>
      <Meters cluster={cluster} />
      <div>
        <Button small onClick={() => setApp({ tab: 'cluster' })}>
          Edit the cluster
        </Button>
      </div>
      {leftOut.length > 0 && <h3 className="eyebrow">Not modelled</h3>}
      {leftOut.slice(0, 12).map(({ message, file, line }) => (
        <p key={`${file}:${line}:${message}`} className="warning">
          {message}
        </p>
      ))}
      {showsMap && <MapLegend />}
    </div>
  );
}
