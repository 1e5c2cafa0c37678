import type { Cluster } from '../model/cluster';
import type { StepDecision } from '../model/decision/step';
import { describeStepDecisions } from './step-words';

/** The resources that a step found too little of, each with the nodes where it did; null for anywhere. */
export type Shortages = Map<string, Set<number> | null>;

function resourceAtNode(decision: StepDecision, fellShort: boolean): string | null {
  if (decision.kind === 'node-ruled-out' || (decision.kind === 'node-limited' && fellShort)) return decision.resource;
  if (decision.kind === 'cores-short') return 'cpus';
  return decision.kind === 'gres-short' ? decision.name : null;
}

export function shortages(decisions: readonly StepDecision[]): Shortages {
  const found: Shortages = new Map();
  const fellShort = decisions.some(({ kind }) => kind === 'too-few');
  for (const decision of decisions) {
    const resource = resourceAtNode(decision, fellShort);
    if (resource !== null && 'node' in decision) {
      found.set(resource, (found.get(resource) ?? new Set<number>()).add(decision.node));
    } else if (decision.kind === 'too-few' && decision.resource !== 'nodes' && found.size === 0) {
      found.set(decision.resource, null);
    } else if (decision.kind === 'too-large' && /cpus|memory/.test(decision.resource)) {
      found.set(decision.resource, null);
    }
  }
  return found;
}

const CONCLUSIVE = new Set([
  'too-large',
  'too-many-named',
  'tasks-unlisted',
  'node-not-in-job',
  'node-unknown',
  'gres-surplus',
  'gres-short',
  'cores-short',
  'cores-recounted',
  'relative-unsized',
  'job-suspended',
]);

/** Slurm counts every shortage in CPUs, so "too few CPUs" is only told where CPUs are what is short. */
function mostTelling(decisions: readonly StepDecision[]): StepDecision[] {
  const conclusive = decisions.filter(({ kind }) => CONCLUSIVE.has(kind));
  if (conclusive.length > 0) return conclusive;
  const atNodes = decisions.filter(({ kind }) => /^node-(ruled-out|unusable|limited)$/.test(kind));
  const few = decisions.filter((decision) => decision.kind === 'too-few');
  const onlyCpus = atNodes.every((decision) => 'resource' in decision && decision.resource === 'cpus');
  return atNodes.length === 0 || (onlyCpus && few.some(({ resource }) => resource !== 'nodes')) ? few : atNodes;
}

/** Why a step did not start, in a sentence or two. */
export const stepObstacle = (decisions: readonly StepDecision[], cluster: Cluster): string =>
  describeStepDecisions(mostTelling(decisions), cluster)
    .slice(0, 2)
    .map(({ text }) => text.replace(/^(\S+) ruled out: (it .*)$/, 'On $1 $2'))
    .join(' ');
