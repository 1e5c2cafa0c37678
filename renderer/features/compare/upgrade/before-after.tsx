import { useCallback, useMemo, type ReactElement } from 'react';
import type { Plan, Upgrade, UpgradeScene, WorkKey } from '../../../../core/app';
import type { RemoteService } from '../../../host/host';
import { pictureAt } from '../../../state/pictures';
import { useSideAnswer } from '../../../state/use-side-answer';
import { VariantMap } from '../variant-map';
import { planOf, upgradeQueue, type Judged } from './use-report';

interface BeforeAfterProps extends Upgrade {
  readonly plan: Plan;
  readonly added: Judged['added'];
  readonly work: WorkKey;
  /** The rank to bring into view. */
  readonly rank: number | undefined;
}

function Side({ name, scene, rank }: { name: string; scene: UpgradeScene; rank: number | undefined }): ReactElement {
  const { simulation, position, selected, tasks } = scene;
  const shown = useMemo(
    () => ({ cluster: simulation.cluster, picture: pictureAt(simulation, position) }),
    [simulation, position],
  );
  const emphasis = useMemo(() => (shown.picture.live.has(selected) ? [selected] : []), [shown, selected]);
  const node = tasks.find((task) => task.rank === rank)?.node;
  return (
    <VariantMap
      {...{ name, shown, emphasis, tasks }}
      waiting={0}
      step={selected}
      rank={undefined}
      follows
      node={simulation.cluster.nodes[node ?? -1]?.name}
      onPick={() => undefined}
    />
  );
}

export function BeforeAfter({ plan, added, work, rank, from, to }: BeforeAfterProps): ReactElement {
  const ask = useCallback(
    async (service: RemoteService) =>
      service.upgradeScenes({ from, to, plan: await planOf(service, plan, added), key: work }),
    [plan, added, work, from, to],
  );
  const { value: scenes, fresh } = useSideAnswer(upgradeQueue, ask);
  const sides = [
    [`Slurm ${from}`, scenes?.before],
    [`Slurm ${to}`, scenes?.after],
  ] as const;
  return (
    <div className="variant-cards" aria-busy={!fresh}>
      {sides.map(([name, scene], place) => (
        <div key={place} className="variant-card">
          <header>
            <h3>{name}</h3>
          </header>
          {scene && fresh && <Side {...{ name, scene, rank }} />}
        </div>
      ))}
    </div>
  );
}
