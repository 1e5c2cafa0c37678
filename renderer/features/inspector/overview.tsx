import type { ReactElement } from 'react';
import { counted, formatMemory, sumBy, type NodeTypeView, type Simulation } from '../../../core';
import type { Picture } from '../../draw/picture';
import { setApp } from '../../state/store';
import { Button } from '../../ui/button';

const gpusOf = ({ gres }: NodeTypeView): number => gres.find(({ name }) => name === 'gpu')?.count ?? 0;

const grouped = (count: number): string => count.toLocaleString('en');

function roundedMemory(mebibytes: number): string {
  const unit = [1024 ** 2, 1024].find((size) => mebibytes >= 10 * size) ?? 1;
  return formatMemory(Math.round(mebibytes / unit) * unit);
}

const LEGEND = [
  ['free', 'Free'],
  ['held', 'Held by a job, idle'],
  ['running', 'Running a step'],
  ['shared', 'Shared by overlapping steps'],
  ['ghost', 'Preview of what you type'],
  ['reserved', 'Reserved, drained or down'],
] as const;

/** With nothing selected: how full the cluster is, what is left out of the picture, and how to read it. */
export function Overview({
  simulation: { cluster, findings },
  picture,
}: {
  simulation: Simulation;
  picture: Picture;
}): ReactElement {
  const total = (of: (type: NodeTypeView) => number): number =>
    sumBy(cluster.nodes, ({ type }) => [cluster.types[type]].reduce((sum, view) => sum + (view ? of(view) : 0), 0));
  const held = [...picture.nodes.values()].flatMap((all) =>
    all.flatMap(({ work, holding }) => (work.kind === 'job' ? [holding] : [])),
  );
  const meters = [
    {
      name: 'Cores',
      used: sumBy(held, ({ cores }) => cores.length),
      all: total(({ sockets, coresPerSocket }) => sockets * coresPerSocket),
      show: grouped,
    },
    {
      name: 'GPUs',
      used: sumBy(held, ({ gres }) => sumBy(gres, ({ name, count }) => (name === 'gpu' ? count : 0))),
      all: total(gpusOf),
      show: grouped,
    },
    {
      name: 'Memory',
      used: sumBy(held, ({ memory }) => memory),
      all: cluster.tracksMemory ? total(({ memory }) => memory) : 0,
      show: roundedMemory,
    },
  ];
  const leftOut = findings.filter(({ severity }) => severity === 'not-modelled');
  return (
    <div className="inspector-body stack overview">
      <h2>{counted(cluster.nodes.length, 'node')}</h2>
      <p className="muted">Select a job or a step to see where it runs, and why.</p>
      {meters
        .filter(({ all }) => all > 0)
        .map(({ name, used, all, show }) => (
          <div key={name}>
            <div className="row">
              <span className="grow">{name} held</span>
              <span className="muted">
                {show(used)} of {show(all)}
              </span>
            </div>
            <div className="gauge">
              <span style={{ width: `${Math.min(100, (100 * used) / all)}%` }} />
            </div>
          </div>
        ))}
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
      <h3 className="eyebrow">Reading the map</h3>
      <ul className="stack legend">
        {LEGEND.map(([look, text]) => (
          <li key={look} className="row">
            <span className={`key ${look}`} />
            {text}
          </li>
        ))}
      </ul>
    </div>
  );
}
