import { useCallback, useState } from 'react';
import {
  upTo,
  type Comparison,
  type WorkKey,
  type Plan,
  type Simulation,
  type SimulationPart,
} from '../../../core/app';
import type { RemoteService } from '../../host/host';
import { createSideQueue } from '../../state/side-queue';
import { useSideAnswer, type SideAnswer } from '../../state/use-side-answer';

export interface PicturedComparison extends Comparison {
  /** One for each variant; null where it cannot be played. */
  readonly simulations: readonly (Simulation | null)[];
  /** The steps whose ranks differ, which a simulation does not show. */
  readonly movedSteps: readonly WorkKey[];
}

/** Its worker keeps the variants' runs, for the next edit and for "Who starts it first?". */
export const compareQueue = createSideQueue();

/** The maps of a variant with more jobs and steps than this would take too much of the window's memory. */
export const MOST_PICTURED = 50_000;

/** The playhead and the charts have no more pixels than this many stops. */
const DETAIL = { mostStops: 1000, mostDifferences: 2000 };
const PART_SIZE = 2000;

async function simulationOf(service: RemoteService, plan: Plan, column: number): Promise<Simulation | null> {
  const parts: SimulationPart[] = [];
  for (let from = 0; ; from += PART_SIZE) {
    const part = await service.variantPart({ plan, column, from, count: PART_SIZE });
    if (!part) return null;
    parts.push(part);
    if (part.isLast)
      return { ...part, work: parts.flatMap(({ work }) => work), events: parts.flatMap(({ events }) => events) };
  }
}

async function compare(
  service: RemoteService,
  plan: Plan,
  onPlayed: (count: number) => void,
): Promise<PicturedComparison> {
  const sizes: number[] = [];
  for (const column of upTo(1 + (plan.variants?.length ?? 0))) {
    onPlayed(column);
    sizes.push(await service.playVariant({ plan, column }));
  }
  onPlayed(sizes.length);
  const comparison = await service.compare({ plan, ...DETAIL });
  const simulations: (Simulation | null)[] = [];
  for (const [column, size] of sizes.entries())
    simulations.push(size > MOST_PICTURED ? null : await simulationOf(service, plan, column));
  return { ...comparison, simulations, movedSteps: await service.movedSteps({ plan }) };
}

export interface Comparing extends SideAnswer<PicturedComparison> {
  /** How many variants have been played so far, the plan among them. */
  readonly played: number;
  readonly cancelled: boolean;
  readonly cancel: () => void;
  readonly restart: () => void;
}

/** The plan must be memoised. A change to it starts a cancelled comparison again. */
export function useComparison(plan: Plan): Comparing {
  const [played, setPlayed] = useState(0);
  const [cancelled, setCancelled] = useState<Plan | null>(null);
  const [again, setAgain] = useState<{ of: Plan; copy: Plan } | null>(null);
  // A copy makes a new question of the same plan.
  const asked = again?.of === plan ? again.copy : plan;
  const ask = useCallback((service: RemoteService) => compare(service, asked, setPlayed), [asked]);
  return {
    ...useSideAnswer(compareQueue, cancelled === asked ? null : ask),
    played,
    cancelled: cancelled === asked,
    cancel: () => setCancelled(asked),
    restart: () => setAgain({ of: plan, copy: { ...plan } }),
  };
}
