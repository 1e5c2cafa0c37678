import { useMemo } from 'react';
import type { Comparison, Plan, TaskView, WorkKey } from '../../../core/app';
import type { RemoteService } from '../../host/host';
import { useSideAnswer } from '../../state/use-side-answer';
import { compareQueue } from './use-comparison';

/** A job or step to show on every map, or one rank of it. */
export interface Focus {
  readonly key: WorkKey;
  readonly rank?: number;
  /** It was clicked on a map, which should then stay where it is. */
  readonly isFromMap?: boolean;
}

/** A step's ranks in each variant of the comparison on show. `plan` is null while that is out of date. */
export function useRanks(
  plan: Plan | null,
  comparison: Comparison,
  key: WorkKey | undefined,
): (readonly TaskView[])[] | null {
  const ask = useMemo(() => {
    if (!plan || key === undefined) return null;
    return async (service: RemoteService) => ({ comparison, key, ranks: await service.variantRanks({ plan, key }) });
  }, [plan, comparison, key]);
  const { value } = useSideAnswer(compareQueue, ask);
  return value?.comparison === comparison && value.key === key ? value.ranks : null;
}
