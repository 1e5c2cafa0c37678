import type { BindDecision } from '../model/decision/bind';

export function describeBindDecision(decision: BindDecision): string {
  return decision.requested ? 'Without task/affinity, --cpu-bind does nothing.' : 'No plugin binds tasks to CPUs.';
}
