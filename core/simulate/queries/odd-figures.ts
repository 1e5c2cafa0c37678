import { formatHostlist } from '../../base/hostlist';
import { sumBy } from '../../base/lists';
import { counted } from '../../base/units';
import type { JobRecord, StepRecord } from '../records';
import { heldParts, idleParts, isStopped } from '../steps/step-parts';
import { hostsOf } from './resource-text';
import { stepLabel } from './work-facts';

/** Why one of Slurm's figures is not what a reader would expect. */
export interface OddFigure {
  readonly figure: 'nodes' | 'state' | 'memory' | 'cpus';
  readonly why: string;
}

/** The nodes on which the memory that a job's steps report adds up to more than the job has. */
function overstatedNodes({ allocation }: JobRecord, steps: readonly StepRecord[]): Set<number> {
  const reported = new Map<number, number>();
  for (const { node, memory } of steps.flatMap(heldParts))
    reported.set(node.index, (reported.get(node.index) ?? 0) + memory);
  const over = allocation?.nodes.filter(({ node, memory }) => (reported.get(node.index) ?? 0) > memory);
  return new Set(over?.map(({ node }) => node.index));
}

function oddFiguresOf(job: JobRecord, step: StepRecord, overstated: ReadonlySet<number>): OddFigure[] {
  const { placement, lostOn } = step;
  if (!placement) return [];
  const name = `Step ${stepLabel(job, step)}`;
  const found: OddFigure[] = [];
  const held = heldParts(step);
  if (lostOn.length > 0) {
    const tasks = counted(
      sumBy(placement.nodes, ({ ranks }) => ranks.length),
      'task',
    );
    const why = `${name} has lost ${formatHostlist(lostOn)}, and any tasks there were killed. Slurm still lists it as it started, with ${tasks} on ${hostsOf(placement.nodes)}.`;
    found.push({ figure: 'nodes', why });
  }
  const idle = idleParts(step);
  if (idle.length > 0) {
    const why = `${name} has no tasks left on ${hostsOf(idle)}, but Slurm frees nothing until all of its tasks have exited.`;
    found.push({ figure: 'nodes', why });
  }
  if (isStopped(step)) {
    const why = `${name} is stopped with its job. Slurm suspends only jobs, so it still calls the step RUNNING.`;
    found.push({ figure: 'state', why });
  }
  const crowded = held.filter(({ node }) => overstated.has(node.index));
  if (crowded.some(({ memory, chargedMemory }) => memory > chargedMemory)) {
    const why = `${name} names no amount of memory, so it may use, and reports, all of its job’s on its nodes. It keeps none from other steps, and together they have only the job’s.`;
    found.push({ figure: 'memory', why });
  } else if (crowded.length > 0 && placement.request.overlap) {
    const why = `${name} has --overlap, so its memory is not counted against its job’s. Together the steps have only the job’s.`;
    found.push({ figure: 'memory', why });
  }
  if (placement.cpus === 0 && placement.request.overcommit) {
    const why = `${name} has --overcommit, so Slurm counts 0 CPUs for it, though it has cores.`;
    found.push({ figure: 'cpus', why });
  }
  return found;
}

/** For each of a job's steps that run. */
export function oddStepFigures(job: JobRecord, steps: readonly StepRecord[]): (step: StepRecord) => OddFigure[] {
  const running = steps.filter(({ state }) => state === 'running');
  const overstated = overstatedNodes(job, running);
  return (step) => oddFiguresOf(job, step, overstated);
}

/** Why sinfo counts none of a job's CPUs; null where it counts them. */
export function whyUncounted({ state, suspension, label, uncounted, allocation }: JobRecord): string | null {
  if (state === 'suspended' && suspension?.cause === 'scontrol') {
    const hosts = hostsOf(allocation?.nodes ?? []);
    return `Job ${label} is suspended. Slurm counts its CPUs on ${hosts} as idle, while it keeps its memory and GRES there.`;
  }
  return state === 'running' && uncounted
    ? `Job ${label} was resumed on cores that another job had been given. It runs on them, but Slurm no longer counts its CPUs, and may give them to yet another job.`
    : null;
}

/** Why sinfo counts less memory than a job lists; null where it counts all. */
export function whyMemoryUncounted({ label, allocation }: JobRecord): string | null {
  const bare = allocation?.nodes.filter(({ cpus, memory }) => cpus === 0 && memory > 0) ?? [];
  return bare.length > 0
    ? `Job ${label} has no CPUs on ${hostsOf(bare)}, so Slurm does not count its memory there, and may give that to other jobs.`
    : null;
}
