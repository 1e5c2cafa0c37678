import { formatHostlist } from '../../base/hostlist';
import type { Account } from '../../explain/account';
import { accountOf, hazardsOf } from '../../explain/explain';
import type { Hazard } from '../../explain/hazard';
import type { QueueAt } from '../../explain/queue/queue-at';
import { notesOf } from '../../explain/work-notes';
import type { Environment } from '../../model/request';
import { startingEnvironment } from '../../simulate/jobs/job-shell';
import { isProgram, type AnyRecord, type WorkKey } from '../../simulate/records';
import { processesOf } from '../../simulate/steps/processes';
import { heldParts } from '../../simulate/steps/step-parts';
import { prologEnvironment } from '../../slurm/task/gres-environment';
import type { Moment } from '../../simulate/playback';
import { tasksOf, type TaskView } from './task-view';

export interface Inspection {
  readonly key: WorkKey;
  readonly account: Account;
  /** Why Slurm's own figures for it look odd. */
  readonly notes: readonly string[];
  readonly hazards: readonly Hazard[];
  readonly warnings: readonly string[];
  /** As a host list; empty where it has none. */
  readonly nodes: string;
  readonly tasks: readonly TaskView[];
  readonly taskCount: number;
  /** The GRES variables of the prolog and epilog on a job's first node. */
  readonly prolog: Environment;
  /** What a job gives its shell, or what a step's srun found there. */
  readonly environment: Environment;
}

export function inspectionOf(moment: Moment, record: AnyRecord, queue?: () => QueueAt): Inspection {
  const isStep = record.kind === 'step';
  const first = isStep ? undefined : record.allocation?.nodes[0];
  const nodes = isStep
    ? isProgram(record)
      ? processesOf(record)
      : heldParts(record)
    : (record.allocation?.nodes ?? []);
  return {
    key: record.key,
    account: accountOf(moment, record, queue),
    notes: notesOf(moment, record),
    hazards: hazardsOf(moment, record),
    warnings: record.warnings,
    prolog: first ? prologEnvironment(first, moment.world.cluster.settings) : {},
    nodes: formatHostlist(nodes.map(({ node }) => node.name)),
    ...(isStep ? tasksOf(record) : { tasks: [], taskCount: 0 }),
    environment: !isStep && record.allocation ? startingEnvironment(moment.world, record) : record.environment,
  };
}
