import { useMemo } from 'react';
import type { Workload } from '../../../core/app';
import { service, useAnswer } from '../../state/service';
import { useApp } from '../../state/store';

/** The plan's workload or, if one is `wanted`, a mix that suits the cluster. That joins the plan once it is edited or swept. */
export function useWorkload(wanted: boolean): { workload: Workload | undefined; isSuggested: boolean } {
  const own = useApp(({ plan }) => plan.workload);
  const cluster = useApp(({ plan }) => plan.cluster);
  const isSuggested = wanted && own === undefined;
  const { value, fresh } = useAnswer(
    useMemo(() => (isSuggested ? () => service.suggestWorkload({ cluster }) : null), [isSuggested, cluster]),
  );
  return { workload: own ?? (fresh && value?.ok ? value.value : undefined), isSuggested };
}
