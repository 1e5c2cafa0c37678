import { CircleCheck, Copy, CornerDownLeft } from 'lucide-react';
import { useMemo, useState, type ReactElement } from 'react';
import { counted, type DescribedWish, type NodeTypeView, type RankSeat, type Wish } from '../../../core';
import { draftCommand } from '../../state/commands';
import { currentShell } from '../../state/derived';
import { copyText } from '../../state/notices';
import { getApp, setApp, useApp, type Played } from '../../state/store';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Segmented } from '../../ui/fields';
import { gpusOf, NodeBoard, type Part } from './node-board';
import { useFlagAnswer } from './use-answer';
import { Count, Description, EMPTY_SEAT, RankList } from './wish-fields';
import './finder.css';

const MODES = [
  ['describe', 'Describe it'],
  ['place', 'Place the ranks'],
] as const;
const SCOPES = [
  ['job', 'A step of this job'],
  ['own', 'A job of its own'],
] as const;

/** A rank for each GPU, with as many threads as fit beside it. */
function openingWish(type: NodeTypeView): DescribedWish {
  const gpus = gpusOf(type);
  const ranksPerNode = gpus.length || type.sockets;
  const usable = (cores: readonly number[]): number =>
    cores.filter((core) => !type.reservedCores.includes(core)).length;
  const beside = gpus.map(({ cores }) =>
    cores ? usable(cores) / gpus.filter((other) => other.cores?.[0] === cores[0]).length : Infinity,
  );
  const threads = Math.min((type.sockets * type.coresPerSocket - type.reservedCores.length) / ranksPerNode, ...beside);
  return {
    ...{ kind: 'described', nodes: 1, ranksPerNode, threadsPerRank: Math.max(1, Math.floor(threads)), smt: false },
    ...{ gpusPerRank: Number(gpus.length > 0), ranksPerGpu: 1, nearGpu: gpus.every(({ cores }) => cores !== null) },
  };
}

const close = (): void => setApp({ dialog: null });

interface SearchProps {
  readonly played: Played;
  readonly type: NodeTypeView;
  readonly node: string;
  readonly shell: string | undefined;
}

function Search({ played: { plan }, type, node, shell }: SearchProps): ReactElement {
  const [described, setDescribed] = useState(() => openingWish(type));
  const [placed, setPlaced] = useState<readonly RankSeat[] | null>(null);
  const [active, setActive] = useState(0);
  const question = useMemo(() => {
    const wish: Wish = placed ? { kind: 'placed', nodes: described.nodes, ranks: placed } : described;
    return { plan, wish, node, in: shell };
  }, [plan, described, placed, node, shell]);
  const { found, fresh } = useFlagAnswer(question);
  const answer = found?.ok ? found.value : null;
  const ranks = placed ?? answer?.ranks ?? [EMPTY_SEAT];
  const rank = Math.min(active, ranks.length - 1);
  const describe = (change: Partial<DescribedWish>): void => setDescribed({ ...described, ...change });

  /** A core has one rank, which takes it from any other. A GPU can have several. */
  function place(part: Part, index: number, holds: boolean): void {
    const changed = (seat: RankSeat, own: boolean): RankSeat => ({
      ...seat,
      [part]: [...seat[part].filter((held) => held !== index), ...(own && holds ? [index] : [])],
    });
    setPlaced(
      ranks.map((seat, other) =>
        other === rank || (holds && part === 'cores') ? changed(seat, other === rank) : seat,
      ),
    );
  }
  function use(line: string): void {
    setApp(({ draft }) => ({ draft: { ...draft, shell: shell ?? null }, playhead: null, clock: null }));
    draftCommand(`${line} ./app`);
  }

  return (
    <div className="finder">
      <div className="stack finder-fields">
        <Segmented
          label="How to say it"
          value={placed ? 'place' : 'describe'}
          options={MODES}
          onChange={(mode) => setPlaced(mode === 'place' ? ranks : null)}
        />
        <Count label="Nodes" value={described.nodes} onChange={(nodes) => describe({ nodes })} />
        {placed ? (
          <RankList ranks={placed} active={rank} onActivate={setActive} onChange={setPlaced} />
        ) : (
          <Description
            wish={described}
            hasGpus={gpusOf(type).length > 0}
            hasThreads={type.threadsPerCore > 1}
            onChange={describe}
          />
        )}
      </div>
      <div className="finder-node">
        <NodeBoard type={type} ranks={ranks} active={rank} onPlace={place} />
        <p className="muted">
          {placed
            ? `Drag a rank onto cores and GPUs, or sweep over them to give them to rank ${rank}.`
            : 'Where each node’s ranks land. Click a core or a GPU to place them yourself.'}
        </p>
      </div>
      <div className="finder-answer" aria-busy={!fresh}>
        <div className="grow" role="status">
          {answer ? (
            <code aria-label="The line">{answer.line}</code>
          ) : (
            <p className={found ? 'danger' : 'muted'}>{found?.ok === false ? found.problem : 'Searching…'}</p>
          )}
          {answer && (
            <p className="row muted">
              <CircleCheck className="good" aria-hidden />
              {fresh
                ? `Confirmed by simulation on an idle ${shell === undefined ? 'cluster' : 'job'}: the shortest that fits, after ${counted(answer.tried, 'try', 'tries')}.${answer.lastResort ? ' It takes a map or a mask.' : ''}`
                : 'Searching…'}
            </p>
          )}
        </div>
        <Button icon={Copy} disabled={!answer || !fresh} onClick={() => answer && copyText(answer.line, 'the line')}>
          Copy
        </Button>
        <Button
          look="primary"
          icon={CornerDownLeft}
          disabled={!answer || !fresh}
          onClick={() => answer && use(answer.line)}
        >
          Put in the command bar
        </Button>
      </div>
    </div>
  );
}

export function FinderDialog(): ReactElement | null {
  const played = useApp((state) => state.played);
  const [shell] = useState(() => currentShell(getApp()));
  const [scope, setScope] = useState<'job' | 'own'>(shell === undefined ? 'own' : 'job');
  const [chosen, setChosen] = useState<number | null>(null);
  if (!played) return null;
  const { cluster, work } = played.simulation;
  const held =
    scope === 'job'
      ? work.find(({ kind, command }) => kind === 'job' && command === shell)?.phases.at(-1)?.nodes[0]?.node
      : undefined;
  const kind =
    chosen ??
    cluster.nodes[held ?? -1]?.type ??
    Math.max(
      0,
      cluster.types.findIndex((type) => gpusOf(type).length > 0),
    );
  const nameOf = (type: number): string => cluster.nodes.find((node) => node.type === type)?.name ?? '';
  const type = cluster.types[kind];
  return (
    <Dialog title="Find the flags" wide onClose={close}>
      <div className="row finder-scope">
        {shell !== undefined && <Segmented label="What to start" value={scope} options={SCOPES} onChange={setScope} />}
        {scope === 'job' && <code className="muted clip">{work.find(({ command }) => command === shell)?.text}</code>}
        {cluster.types.length > 1 && (
          <select
            className="input"
            aria-label="Kind of node"
            value={kind}
            onChange={({ target }) => setChosen(Number(target.value))}
          >
            {cluster.types.map((_, index) => (
              <option key={index} value={index}>
                Nodes like {nameOf(index)}
              </option>
            ))}
          </select>
        )}
      </div>
      {type && (
        <Search
          key={kind}
          played={played}
          type={type}
          node={nameOf(kind)}
          shell={scope === 'job' ? shell : undefined}
        />
      )}
    </Dialog>
  );
}
