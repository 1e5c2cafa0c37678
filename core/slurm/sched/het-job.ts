import type { JobDecision } from '../../model/decision/job';
import { fail, succeed, type Result } from '../../base/result';
import type { Controller } from '../controller/submission';
import { testJob, type Verdict } from '../controller/test-job';
import { NodeSet } from '../select/node-set';
import type { PendingJob, Start } from './job-table';

function placeAnywhere({ partitions, pool }: Controller, { admitted }: PendingJob, promised: NodeSet[]): Verdict[] {
  return partitions
    .jobInEach(admitted)
    .filter(({ broken }) => !broken)
    .map((job) => testJob({ job, choices: [...job.preferred, ...job.constrained], pool, promised }));
}

/** The components of a heterogeneous job start together or not at all, and no two share a node. */
export function placeComponents(
  controller: Controller,
  components: readonly PendingJob[],
  promised: readonly NodeSet[],
): Result<Start[], readonly JobDecision[]> {
  const starts: Start[] = [];
  const taken = [...promised];
  for (const component of components) {
    const verdicts = placeAnywhere(controller, component, taken);
    const placed = verdicts.find((verdict) => verdict.outcome === 'placed');
    if (!placed) return fail(verdicts[0]?.decisions ?? []);
    const nodes = placed.allocation.nodes.map(({ node }) => node.index);
    taken.push(new NodeSet(controller.cluster, nodes));
    starts.push({ key: component.key, ...placed });
  }
  return succeed(starts);
}
