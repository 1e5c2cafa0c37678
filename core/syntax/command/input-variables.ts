import { words } from '../../base/spelling';
import type { Tool } from '../../model/request';
import type { RuleName } from '../../releases/rules';
import { switchCount, switchWait } from './switch-values';
import type { ValueReader } from './values';

export interface InputVariable {
  readonly variable: string;
  readonly option: string;
  /** Where it holds only a part of the option's value. */
  readonly reader?: ValueReader<unknown>;
  /** Where it came later than its option. */
  readonly rule?: RuleName;
}

/** `NAME` stands for the option of the same name, `NAME=option` for another. A later variable overrides an earlier one. */
const variables = (prefix: string, names: string): InputVariable[] =>
  words(names).map((entry) => {
    const [name = '', option = name.toLowerCase().replaceAll('_', '-')] = entry.split('=');
    return { variable: prefix + name, option };
  });

const switchVariables = (prefix: string): InputVariable[] => [
  { variable: `${prefix}REQ_SWITCH`, option: 'switches', reader: switchCount },
  { variable: `${prefix}WAIT4SWITCH`, option: 'switches', reader: switchWait },
];

const segmentVariable = (prefix: string): InputVariable => ({
  variable: `${prefix}SEGMENT_SIZE`,
  option: 'segment',
  rule: 'readsSegmentVariables',
});

const COMMON = `ACCOUNT ACCTG_FREQ BURST_BUFFER=bb CLUSTER_CONSTRAINT CLUSTERS CONSOLIDATE_SEGMENTS NETWORK SIGNAL SPREAD_SEGMENTS
  CONSTRAINT CORE_SPEC CPUS_PER_GPU EXCLUSIVE GPUS GPU_BIND GPUS_PER_NODE GPUS_PER_SOCKET GPUS_PER_TASK GRES
  GRES_FLAGS HINT MEM_BIND MEM_PER_CPU MEM_PER_GPU MEM_PER_NODE=mem NO_KILL OVERCOMMIT PARTITION QOS
  RESERVATION SPREAD_JOB THREAD_SPEC THREADS_PER_CORE TIMELIMIT=time TRES_BIND TRES_PER_TASK USE_MIN_NODES`;

/** The variables that stand in for an option which is not given. */
export const INPUT_VARIABLES: Readonly<Record<Tool, readonly InputVariable[]>> = {
  salloc: [
    ...variables('SALLOC_', `${COMMON} IMMEDIATE`),
    segmentVariable('SALLOC_'),
    ...switchVariables('SALLOC_'),
    ...variables('SLURM_', 'CLUSTERS HINT'),
  ],
  sbatch: [
    ...variables('SLURM_', 'CLUSTERS HINT'),
    ...variables('SBATCH_', `${COMMON} ARRAY_INX=array BATCH DISTRIBUTION EXPORT JOB_NAME NO_REQUEUE REQUEUE WAIT`),
    segmentVariable('SBATCH_'),
    ...switchVariables('SBATCH_'),
  ],
  srun: [
    ...variables(
      'SLURM_',
      `STEP_GRES=gres ${COMMON} CPUS_PER_TASK CPU_BIND DEPENDENCY DISTRIBUTION EXACT EXTERNAL_LAUNCHER JOB_ID=jobid JOB_NUM_NODES=nodes
      NCORES_PER_SOCKET=cores-per-socket NPROCS=ntasks NTASKS NSOCKETS_PER_NODE=sockets-per-node NTASKS_PER_CORE NTASKS_PER_NODE
      NTASKS_PER_GPU NTASKS_PER_TRES OVERLAP RESV_PORTS EXPORT_ENV=export TASK_PROLOG WAIT`,
    ),
    ...switchVariables('SLURM_'),
    ...variables('SRUN_', 'EXPORT_ENV=export'),
    segmentVariable('SRUN_'),
  ],
};

const OPTION_OF = new Map([
  ...Object.values(INPUT_VARIABLES).flatMap((inputs) =>
    inputs.map(({ variable, option }) => [variable, option] as const),
  ),
  ['SLURM_HOSTFILE', 'nodelist'],
  ['SLURM_DIST_PLANESIZE', 'ntasks'],
]);

/** The option whose kind of value it holds. */
export const optionOfVariable = (name: string): string | undefined =>
  OPTION_OF.get(name.replace(/_HET_GROUP_\d+$/, ''));

/** Whether salloc, sbatch or srun takes an option from it that bears on a step. An account bears only on a new job. */
export const isInputVariable = (name: string): boolean => (optionOfVariable(name) ?? 'account') !== 'account';
