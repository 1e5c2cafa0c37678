import { sumBy } from '../../base/lists';
import { commaList } from '../../base/spelling';
import type { Options } from '../../model/options';
import type { Environment } from '../../model/request';
import { jobGresEnvironment } from '../../slurm/task/gres-environment';
import { jobEnvironment } from '../../slurm/client/job-environment';
import { batchNode } from '../../slurm/stepmgr/batch-node';
import { topologyAddress } from '../../slurm/task/topology-address';
import type { JobRecord } from '../records';
import type { World } from '../world';

/** What `--export` lets through from the shell that ran the command. */
export function exported(environment: Environment, options: Options | undefined): Environment {
  const words = commaList(options?.export?.value ?? 'ALL');
  const all = words.some((word) => word.toUpperCase() === 'ALL');
  const passed = Object.entries(environment).filter(
    ([name]) => all || name.startsWith('SLURM_') || words.includes(name),
  );
  return Object.fromEntries([
    ...passed,
    ...words.flatMap((word) =>
      word.includes('=') ? [[word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1)] as const] : [],
    ),
  ]);
}

function ownVariables(world: World, { id, submission, allocation }: JobRecord): Environment {
  return submission && allocation
    ? jobEnvironment(id, submission.intent, submission.sent, allocation, world.cluster.settings)
    : {};
}

function componentVariables(world: World, job: JobRecord): Environment {
  const each = job.components.map((key) => ownVariables(world, world.job(key)));
  const suffixed = each.flatMap((variables, group) =>
    Object.entries(variables).map(([name, value]) => [`${name}_HET_GROUP_${group}`, value] as const),
  );
  const nodes = String(sumBy(job.components, (key) => world.job(key).allocation?.nodes.length ?? 0));
  const tasks = sumBy(each, ({ SLURM_NTASKS }) => Number(SLURM_NTASKS));
  // A batch script also gets, with no suffix, what the node sets for the first component.
  const plain = Object.entries(each[0] ?? {}).filter(
    ([name]) =>
      /^SLURMD?_(JOB_|NTASKS$|NPROCS|TASKS_PER|MEM_PER_(CPU|NODE)|CPUS_ON|NODE)/.test(name) ||
      (name === 'SLURM_TRES_PER_TASK' && world.cluster.settings.rules.componentsInheritFirstTresPerTask),
  );
  return {
    ...(job.tool === 'sbatch' ? Object.fromEntries(plain) : tasks > 0 && { SLURM_NTASKS: String(tasks) }),
    ...Object.fromEntries(suffixed),
    SLURM_JOB_ID: String(job.id),
    SLURM_HET_SIZE: String(each.length),
    ...(job.tool === 'sbatch' && { SLURM_NNODES: nodes }),
  };
}

function arrayVariables({ array }: JobRecord): Environment {
  if (!array) return {};
  const { job, index, indexes } = array;
  const values = {
    JOB_ID: job,
    TASK_ID: index,
    TASK_COUNT: indexes.length,
    TASK_MIN: indexes[0],
    TASK_MAX: indexes.at(-1),
  };
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [`SLURM_ARRAY_${name}`, String(value)]));
}

/** The variables of a job's salloc shell or batch script as it starts. */
export function startingEnvironment(world: World, job: JobRecord): Environment {
  return {
    ...exported(job.environment, job.submission?.intent.options),
    ...(job.components.length > 1 ? componentVariables(world, job) : ownVariables(world, job)),
    ...arrayVariables(job),
    ...(job.tool === 'sbatch' && job.allocation && jobGresEnvironment(job.allocation, world.cluster.settings)),
    ...(job.tool === 'sbatch' && job.allocation && topologyAddress(world.cluster, batchNode(job.allocation).node)),
    ...(job.restarts > 0 && { SLURM_RESTART_COUNT: String(job.restarts) }),
  };
}

/** The job whose shell a command was typed in; for an array, its first task. */
export function hostOf(world: World, shell: string): JobRecord | undefined {
  const record = world.records.get(`j:${shell}`) ?? world.records.get(world.arrayHeads.get(shell) ?? '');
  return record?.kind === 'job' ? record : undefined;
}

export const hasShell = ({ tool, submission }: JobRecord): boolean =>
  tool !== 'srun' && submission !== null && !submission.sent.noShell;
