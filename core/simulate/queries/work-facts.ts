import { sumBy } from '../../base/lists';
import type { MemoryLimit } from '../../model/settings';
import { memoryInForce } from '../../slurm/controller/memory-limit';
import { elapsed, type Ending, type JobRecord, type StepRecord } from '../records';
import type { World } from '../world';
import { hostsOf, tresText } from './resource-text';

const ENDED_AS: Readonly<Partial<Record<Ending, string>>> = {
  cancelled: 'CANCELLED',
  timeout: 'TIMEOUT',
  'node-fail': 'NODE_FAIL',
  failed: 'FAILED',
};

export const jobStateText = ({ state, ending }: JobRecord): string =>
  state === 'ended' ? (ENDED_AS[ending ?? 'completed'] ?? 'COMPLETED') : state.toUpperCase();

export const nodeCountOf = ({ allocation, submission }: JobRecord): number =>
  allocation?.nodes.length ?? submission?.admitted.request.maxNodes ?? submission?.admitted.request.minNodes ?? 1;

export const reasonText = ({ reason, reasonDetail }: JobRecord): string => (reason && reasonDetail) ?? reason ?? 'None';

export function askedTres(world: World, job: JobRecord): string {
  const request = job.allocation?.request ?? job.submission?.admitted.request;
  const nodes = request?.minNodes ?? 1;
  const cpus = Math.max(request?.minCpus ?? 1, nodes);
  const { per, mebibytes } = memoryOf(world, job);
  const gpus = sumBy(job.submission?.admitted.demands ?? [], ({ name, overall, perNode, perTask }) =>
    name === 'gpu' ? overall || perNode * nodes || perTask * (request?.tasks ?? nodes) : 0,
  );
  return tresText(cpus, mebibytes * (per === 'cpu' ? cpus : per === 'gpu' ? gpus : nodes), nodes, true);
}

export const heldTres = ({ allocation }: JobRecord): string | null =>
  allocation &&
  tresText(
    allocation.cpus,
    sumBy(allocation.nodes, ({ memory }) => memory),
    allocation.nodes.length,
    true,
  );

export const cpuCountOf = (job: JobRecord): number =>
  job.allocation?.cpus ??
  Math.max(job.submission?.admitted.request.minCpus ?? 1, job.submission?.admitted.request.minNodes ?? 1);

export function memoryOf(
  world: World,
  { allocation, submission }: JobRecord,
): MemoryLimit | { per: 'gpu'; mebibytes: number } {
  const perGpu = submission?.sent.gres.memoryPerGpu;
  if (perGpu) return { per: 'gpu', mebibytes: perGpu };
  const [partition] = submission?.admitted.partitions ?? [];
  return (
    allocation?.memory ??
    (submission && partition
      ? memoryInForce(submission.admitted.request, partition, world.cluster)
      : { per: 'node', mebibytes: 0 })
  );
}

/** In seconds. */
export const limitOf = ({ timeLimit, submission }: JobRecord): number =>
  60 * (timeLimit < Infinity ? timeLimit : (submission?.admitted.partitions[0]?.maxTime ?? Infinity));

export const stepLabel = (job: JobRecord, { id, component }: Pick<StepRecord, 'id' | 'component'>): string | null =>
  id === null ? null : `${job.label}.${id}${component !== null && job.components.length === 1 ? `+${component}` : ''}`;

/** A running step as squeue and scontrol list it. */
export interface ListedStep {
  readonly job: JobRecord;
  readonly label: string;
  readonly name: string;
  readonly nodes: string;
  readonly nodeCount: number;
  readonly tasks: number;
  readonly cpus: number;
  readonly memory: number;
  readonly seconds: number;
  readonly record: StepRecord | null;
}

/** The steps that Slurm makes by itself. They see the job's resources and keep none from other steps. */
export function ownSteps(
  { cluster: { settings } }: Pick<World, 'cluster'>,
  { tool, submission, components, key }: JobRecord,
): ('batch' | 'interactive' | 'extern')[] {
  const hasShell = components[0] === key && tool !== 'srun' && !submission?.sent.noShell;
  const shell =
    tool === 'sbatch'
      ? (['batch'] as const)
      : settings.launchParameters.includes('use_interactive_step')
        ? (['interactive'] as const)
        : [];
  return [
    ...(hasShell ? shell : []),
    ...(settings.prologFlags.some((flag) => flag === 'contain' || flag === 'x11') ? (['extern'] as const) : []),
  ];
}

export function listedSteps(world: World, job: JobRecord): ListedStep[] {
  const held = job.state === 'running' || job.state === 'suspended' ? (job.allocation?.nodes ?? []) : [];
  const started = world.stepsOf(job).flatMap((record) => {
    const { placement, state, name, clock } = record;
    if (state !== 'running' || !placement) return [];
    const { nodes, cpus, memory } = placement;
    const tasks = sumBy(nodes, ({ ranks }) => ranks.length);
    return [
      {
        job,
        record,
        name,
        cpus,
        memory,
        tasks,
        label: stepLabel(job, record) ?? '',
        nodes: hostsOf(nodes),
        nodeCount: nodes.length,
        seconds: elapsed(clock, world.now),
      },
    ];
  });
  const own = (held.length > 0 ? ownSteps(world, job) : []).map((name) => {
    const nodes = name === 'extern' ? held : held.slice(0, 1);
    return {
      job,
      record: null,
      name,
      cpus: 0,
      memory: 0,
      tasks: nodes.length,
      label: `${job.label}.${name}`,
      nodes: hostsOf(nodes),
      nodeCount: nodes.length,
      seconds: elapsed(job.clock, world.now),
    };
  });
  return [...started, ...own];
}
