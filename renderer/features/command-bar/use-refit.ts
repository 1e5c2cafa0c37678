import { useMemo } from 'react';
import { editCommands, type Plan } from '../../../core/app';
import { service, useAnswer } from '../../state/service';
import { useApp } from '../../state/store';

async function newAssumptions(plan: Plan, text: string, editing: string | null): Promise<string> {
  const edited = editCommands(
    plan,
    editing === null ? { kind: 'add', text, follows: true } : { kind: 'edit', id: editing, text },
  );
  if (!edited.ok) return '';
  const { cluster } = await service.fitPlan({ plan: edited.value.plan });
  const known = new Set(plan.cluster.assumptions?.map((assumption) => assumption.text));
  const fresh = (cluster.assumptions ?? []).filter(({ kind, text: said }) => kind !== 'access' && !known.has(said));
  return fresh
    .slice(0, 2)
    .map((assumption) => assumption.text)
    .join(' ');
}

/**
 * A line is previewed on the cluster as it stands, and a fitted cluster changes once the line is entered. This says how,
 * where the line would not start without that; it is empty otherwise.
 */
export function useRefit(): string {
  const plan = useApp((state) => state.plan);
  const editing = useApp(({ draft }) => draft.editing);
  const text = useApp(({ plan: { cluster }, preview }) =>
    cluster.fit && preview?.outcome && preview.outcome.state !== 'running' ? preview.text : null,
  );
  const ask = useMemo(() => (text === null ? null : () => newAssumptions(plan, text, editing)), [plan, text, editing]);
  const { value = '', fresh } = useAnswer(ask);
  return fresh ? value : '';
}
