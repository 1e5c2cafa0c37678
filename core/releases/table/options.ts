import type { Differences } from '../difference';
import { OPTION_NAMES } from './option-names';

/** The options of salloc, sbatch and srun, and the variables that pass between them. */
export const OPTIONS = {
  ntasksOverrulesTasksPerNode: {
    since: '24.05',
    title: '`-n` beside `--ntasks-per-node`',
    with: '`-n` is the number of tasks, and `--ntasks-per-node` only limits them.',
    without:
      '`--ntasks-per-node` times the number of nodes replaces `-n`, in salloc’s `SLURM_NTASKS` and in an srun that keeps `--ntasks-per-node`.',
    recording: '23.11/ntasks-with-tasks-per-node',
  },
  dropsUnevenTasksPerNode: {
    until: '24.05',
    title: 'When srun ignores `--ntasks-per-node`',
    with: 'srun ignores `--ntasks-per-node` unless it is the number of tasks divided by the number of nodes.',
    without:
      'srun ignores `--ntasks-per-node` only for a step whose tasks would not fit. A new job whose tasks would not fit is refused.',
    recording: '23.11/uneven-tasks-per-node',
  },
  fillsStepsOwnNodesWithTasks: {
    since: '24.05',
    title: '`srun -c` with no number of tasks',
    with: '`srun -c` with no number of tasks starts as many as the step’s own nodes hold.',
    without:
      '`srun -c` with no number of tasks asks for as many as the whole job holds, so it is refused on fewer nodes than the job has.',
    recording: '23.11/tasks-by-cpus',
  },
  tresPerTaskUsesEquals: {
    since: '24.05',
    title: '`cpu=N` in `--tres-per-task`',
    with: '`--tres-per-task=cpu=4` means `-c4`, and `SLURM_TRES_PER_TASK` is written like `cpu=4`.',
    without:
      'Only `--tres-per-task=cpu:4` means `-c4`: with `cpu=4` a task gets one CPU. `SLURM_TRES_PER_TASK` is written like `cpu:4`.',
    recording: '23.11/tres-per-task-text',
  },
  batchErrorSaysConstraints: {
    until: '24.11',
    title: 'The error for a `--batch` that `--constraint` does not cover',
    with: 'The error for a `--batch` that `--constraint` does not cover ends in “--constraints”.',
    without: 'The error for a `--batch` that `--constraint` does not cover ends in “--constraint”.',
    recording: '24.05/batch-feature',
  },
  stepGpusReplaceGpusPerNode: {
    since: '24.11',
    title: '`srun --gpus` in a job with `--gpus-per-node`',
    with: 'A step’s own `--gpus` replaces the `--gpus-per-node` of its job.',
    without:
      'A step with its own `--gpus` still inherits the job’s `--gpus-per-node`, and gets that many on each node.',
    recording: '23.11/gpus-after-gpus-per-node',
  },
  batchTresFollowsMemPerCpu: {
    since: '24.11',
    title: 'srun in a batch job whose `--mem-per-cpu` is over `MaxMemPerCPU`',
    with: 'Where `--mem-per-cpu` is over `MaxMemPerCPU` and so raises `-c`, srun in the batch script inherits the raised count.',
    without:
      'Where `--mem-per-cpu` is over `MaxMemPerCPU` and so raises `-c`, srun in the batch script refuses to run without a `-c` of its own: `SLURM_CPUS_PER_TASK` and `SLURM_TRES_PER_TASK` disagree.',
    recording: '23.11/raised-cpus-batch',
  },
  batchTresFollowsMem: {
    since: '24.11',
    until: '25.05',
    title: 'srun in a batch job whose `--mem` is over `MaxMemPerCPU`',
    with: 'Where `--mem` is over `MaxMemPerCPU` and so changes `-c`, srun in the batch script inherits the new count.',
    without:
      'Where `--mem` is over `MaxMemPerCPU` and so changes `-c`, srun in the batch script refuses to run without a `-c` of its own: `SLURM_CPUS_PER_TASK` and `SLURM_TRES_PER_TASK` disagree.',
    recording: '24.11/raised-cpus-by-mem',
  },
  commandsLearnRaisedCpusPerTask: {
    since: '25.05',
    title: 'salloc and srun with `--mem-per-cpu` over `MaxMemPerCPU`',
    with: 'Where `--mem-per-cpu` is over `MaxMemPerCPU` and so raises `-c`, the tasks under salloc or of a lone srun get the raised count.',
    without:
      'Where `--mem-per-cpu` is over `MaxMemPerCPU` and so raises `-c`, the job has the extra CPUs, but the tasks under salloc or of a lone srun get only the `-c` that was typed.',
    recording: '24.11/raised-cpus',
  },
  componentsInheritFirstTresPerTask: {
    since: '25.05',
    title: '`-c` and `--gpus-per-task` in a heterogeneous batch job',
    with: 'In a heterogeneous batch job, srun passes the first component’s `-c` and `--gpus-per-task` to a component that has neither, whose step may then wait or be refused.',
    without: 'In a heterogeneous batch job, srun gives each component only its own `-c` and `--gpus-per-task`.',
    recording: '24.11/components-cpus',
  },
  tasksPerGpuAllowsInheritedCpus: {
    since: '25.05',
    title: 'srun in a job with `--ntasks-per-gpu` and `-c`',
    with: 'srun can use `--ntasks-per-gpu` in a job that was given `-c`.',
    without:
      'In a job that was given `-c`, srun refuses `--ntasks-per-gpu`, even the job’s own, until `SLURM_TRES_PER_TASK` is unset.',
    recording: '24.11/tasks-per-gpu-with-cpus',
  },
  gpusPerTaskTakesSeveralTypes: {
    since: '25.05',
    title: 'Several types of GPU for each task',
    with: '`--gpus-per-task=a100:1,v100:1` asks for both types, and a task is bound to as many GPUs as all types add up to.',
    without:
      '`--gpus-per-task=a100:1,v100:1` asks for the first type alone. With several types in `--tres-per-task`, a task is bound to only as many GPUs as the first has.',
    recording: '24.11/two-types-per-task',
  },
  hintYieldsToSocketsAndCores: {
    since: '25.11',
    title: '`--hint` beside `--sockets-per-node` or `--cores-per-socket`',
    with: '`--hint` is ignored beside `--sockets-per-node` or `--cores-per-socket`.',
    without: '`--hint` holds beside `--sockets-per-node` and `--cores-per-socket`, and a typed `--hint` cancels them.',
    recording: '25.05/hint-with-layout',
  },
  refusesGresBesideGpusPerNode: {
    since: '26.05',
    title: '`--gres=gpu` beside `--gpus-per-node`',
    with: '`--gres=gpu` is refused beside `--gpus-per-node`, even in a step that only inherits `--gpus-per-node` from its job.',
    without: '`--gres=gpu` is taken beside `--gpus-per-node`, and its count holds.',
    recording: '25.11/gres-with-gpus-per-node',
  },
  commandsCheckSegmentSize: {
    since: '26.05',
    title: 'A number of nodes that `--segment` does not divide',
    with: 'salloc, sbatch and srun themselves refuse a number of nodes that `--segment` does not divide, even for a step.',
    without: 'Only the controller weighs `--segment` against the number of nodes, and only for a job.',
    recording: '25.11/uneven-segments',
  },
  batchScriptLearnsSegmentSize: {
    since: '25.05',
    title: '`SLURM_JOB_SEGMENT_SIZE` in a batch script',
    with: 'A batch script is told its job’s `--segment` in `SLURM_JOB_SEGMENT_SIZE`.',
    without: '`SLURM_JOB_SEGMENT_SIZE` is not set in a batch script.',
    recording: '25.05/segment-size-told',
  },
  sallocLearnsSegmentSize: {
    since: '25.11',
    title: '`SLURM_JOB_SEGMENT_SIZE` under salloc',
    with: 'salloc’s shell is told its job’s `--segment` in `SLURM_JOB_SEGMENT_SIZE`.',
    without: '`SLURM_JOB_SEGMENT_SIZE` is not set in salloc’s shell.',
    recording: '25.05/segment-size-told',
  },
  batchTasksPerNodeFollowDistribution: {
    since: '26.05',
    title: '`SLURM_TASKS_PER_NODE` in a batch script',
    with: 'A batch script’s `SLURM_TASKS_PER_NODE`, which mpirun reads, follows the job’s `--distribution`.',
    without: 'A batch script’s `SLURM_TASKS_PER_NODE`, which mpirun reads, is that of the block distribution.',
    recording: '25.11/batch-tasks-per-node',
  },
  batchVariablesSurviveArbitrary: {
    since: '26.05',
    title: 'The variables of a batch job with `--distribution=arbitrary`',
    with: 'A batch script with `--distribution=arbitrary` has the same variables as any other.',
    without:
      'A batch script with `--distribution=arbitrary` lacks `SLURM_TASKS_PER_NODE`, `SLURM_MEM_PER_CPU` and `SLURM_MEM_PER_NODE`.',
    recording: '25.11/batch-arbitrary',
  },
  batchScriptHasStepId: {
    since: '26.05',
    title: '`SLURM_STEP_ID` in a batch script',
    with: '`SLURM_STEP_ID` is -5 in a batch script, so a test for it no longer tells a task of srun from the script itself.',
    without: '`SLURM_STEP_ID` is set only for the tasks of srun.',
    recording: '25.11/batch-variables',
  },
  sallocTasksPerNodeFollowController: {
    since: '26.05',
    title: '`SLURM_TASKS_PER_NODE` under salloc',
    with: 'salloc’s `SLURM_TASKS_PER_NODE`, which mpirun reads, counts with the CPUs per task that the controller settled on, as under `MaxMemPerCPU`.',
    without: 'salloc’s `SLURM_TASKS_PER_NODE`, which mpirun reads, counts with the CPUs per task that were asked for.',
    recording: '25.11/salloc-tasks-per-node',
  },
  ...OPTION_NAMES,
} as const satisfies Differences;
