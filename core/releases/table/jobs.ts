import type { Differences } from '../difference';

/** Which jobs are taken, and the nodes, cores and memory that they get. */
export const JOBS = {
  refusesFewerTasksThanNodes: {
    since: '26.05',
    title: 'A job with fewer tasks than it must have nodes',
    with: 'A job whose `--ntasks` is below the partition’s `MinNodes` is refused.',
    without: 'A job whose `--ntasks` is below the partition’s `MinNodes` is taken, and is given that many nodes.',
    recording: '25.11/fewer-tasks-than-nodes',
  },
  boundsNodesByTasks: {
    since: '26.05',
    title: 'The most nodes of a job that gives only `--ntasks`',
    with: 'A job with `--ntasks` and no `--nodes` has at most a node for each task, so a job of one task counts as a job for one node.',
    without:
      'A job with `--ntasks` and no `--nodes` has no most of nodes. If its first choice of nodes lacks CPUs or GPUs, it can be spread over more.',
    recording: '25.11/fewer-tasks-than-nodes',
  },
  testsNodesOfOnlyPartition: {
    since: '24.11',
    title: 'A job that breaks a limit of its only partition',
    with: 'A job that breaks a limit of its only partition can still be tested against the nodes, and is refused if they could never run it.',
    without:
      'A job that breaks a limit of its only partition is not tested against the nodes. Without `EnforcePartLimits` it waits for ever.',
    recording: '23.11/site-jobs/4',
  },
  waitsForPartitionTooSmall: {
    since: '25.05',
    title: 'A job with more CPUs than its partition has',
    with: 'Without `EnforcePartLimits`, a job that asks for more CPUs than its partition has waits for ever.',
    without: 'A job that asks for more CPUs than its partition has is refused when it is tested against the nodes.',
    recording: '24.11/site-jobs/4',
  },
  waitsOutsideNodeLimits: {
    since: '25.11',
    title: 'A job outside its partition’s limits on nodes',
    with: 'Without `EnforcePartLimits`, a job that asks for more nodes than its partition has or allows waits for ever.',
    without: 'A job that asks for more nodes than its partition has is refused when it is tested against the nodes.',
    recording: '25.05/too-many-nodes',
  },
  namesOnlyDownNodes: {
    since: '24.11',
    title: 'The nodes that `ReqNodeNotAvail` names',
    with: 'The pending reason `ReqNodeNotAvail` names only nodes that are down.',
    without: 'The pending reason `ReqNodeNotAvail` also names nodes that are drained, or kept for another job.',
    recording: '24.05/drained-named',
  },
  linearRefusesGpuOptions: {
    since: '24.11',
    title: '`--gpus` under `select/linear`',
    with: '`select/linear` refuses `--gpus`, `--gpus-per-socket`, `--cpus-per-gpu` and `--mem-per-gpu`.',
    without:
      '`select/linear` takes a job with `--gpus`, `--gpus-per-socket`, `--cpus-per-gpu` or `--mem-per-gpu`, and does not heed those counts.',
    recording: '24.05/linear-gpus',
  },
  arbitraryListsEveryTask: {
    since: '25.11',
    title: 'The list of `--distribution=arbitrary` beside `--ntasks`',
    with: 'A job with `--distribution=arbitrary` is refused unless its list of nodes has one entry for each task.',
    without:
      'A job with `--distribution=arbitrary` is taken even if its list of nodes has more or fewer entries than it has tasks.',
    recording: '24.11/list-shorter-than-tasks',
  },
  leavesPreferToScheduler: {
    since: '24.11',
    title: '`--prefer` under `ignore_prefer_validation`',
    with: 'Under `ignore_prefer_validation`, a job with `--prefer` is left to the scheduler, which drops a preference that no node meets.',
    without:
      'Under `ignore_prefer_validation`, a job with `--prefer` can start at once. If no node meets the preference and the job does not start at once, it is held with `BadConstraints`.',
    recording: '23.11/prefer-overlooked',
  },
  callsClosedPartitionUnavailable: {
    until: '25.05',
    title: 'The error for a list of partitions of which one is closed',
    with: 'Under `EnforcePartLimits=ANY`, a job is refused with “Required partition not available” if a partition that would take it comes before one that `AllocNodes` or `ReqResv` closes to it.',
    without:
      'Under `EnforcePartLimits=ANY`, a job is refused with “Access/permission denied” if `AllocNodes` or `ReqResv` closes one of its partitions to it.',
    recording: '24.11/closed-after-open-ANY',
  },
  checksPartitionsByTier: {
    since: '24.11',
    title: 'Which partition’s limit a refused job is told of',
    with: 'The limits of a job’s partitions are checked from the highest `PriorityTier` down, which decides the error that it gets.',
    without:
      'The limits of a job’s partitions are checked in the order in which it names them, which decides the error that it gets.',
    recording: '24.05/limits-by-tier-ANY',
  },
  cpusPerGpuRaisesCpus: {
    since: '24.05',
    title: 'The CPUs that `--cpus-per-gpu` asks for',
    with: 'A job with `--cpus-per-gpu` needs that many CPUs for every GPU that it asks for.',
    without:
      'A job with `--cpus-per-gpu` needs only the CPUs of its tasks to start, and can get fewer than its GPUs call for.',
    recording: '23.11/cpus-per-gpu-short',
  },
  gresJobHasCpusOfAllTasks: {
    since: '25.05',
    title: 'The CPUs of a GPU job whose tasks are implied',
    with: 'A job with GRES needs `--cpus-per-task` CPUs for each task, even where its GPU options or a range of nodes imply the tasks.',
    without:
      'Where a job’s GPU options or a range of nodes imply its tasks, it can be sized for fewer CPUs than those tasks need.',
    recording: '24.05/tasks-per-gpu-cpus',
  },
  memoryLimitKeepsCpusPerTask: {
    since: '24.05',
    until: '24.11',
    title: '`--cpus-per-task` of a job above `MaxMemPerCPU`',
    with: 'A job whose `--mem-per-cpu` is above `MaxMemPerCPU` gets more CPUs, and keeps the `--cpus-per-task` that it gave.',
    without: 'A job whose `--mem-per-cpu` is above `MaxMemPerCPU` has its `--cpus-per-task` multiplied.',
    recording: '24.05/max-mem-tres-per-task',
  },
  memoryLimitSharesCpusOverTasks: {
    since: '24.11',
    title: 'The CPUs that cover `--mem` under `MaxMemPerCPU`',
    with: 'The CPUs that `MaxMemPerCPU` adds to cover `--mem` are shared out over the job’s tasks, and change its CPUs for each task.',
    without:
      'The CPUs that `MaxMemPerCPU` adds to cover `--mem` belong to no task, unless the job gives `--ntasks-per-node`.',
    recording: '24.05/max-mem-covered',
  },
  weighsExclusiveJobOnLargestNode: {
    since: '24.11',
    title: '`MaxMemPerNode` and an exclusive job',
    with: 'An exclusive job’s `--mem-per-cpu` is held to `MaxMemPerNode` on the partition’s node with the most CPUs.',
    without: 'An exclusive job’s `--mem-per-cpu` is held to `MaxMemPerNode` on the partition’s first node.',
    recording: '24.05/max-mem-exclusive',
  },
  socketLimitBoundsEachJob: {
    since: '24.11',
    title: '`MaxCPUsPerSocket` and a single job',
    with: 'No job gets more than `MaxCPUsPerSocket` CPUs of one socket.',
    without:
      'A job can take a whole socket, whatever `MaxCPUsPerSocket` says. The limit only closes a socket on which it has been reached.',
    recording: '24.05/socket-limit',
  },
  socketLimitCountsOthers: {
    until: '25.05',
    title: '`MaxCPUsPerSocket` in a partition that has run no job',
    with: 'Until a partition has run a job, its `MaxCPUsPerSocket` counts the cores that other partitions and the system hold.',
    without: '`MaxCPUsPerSocket` counts only the partition’s own jobs.',
    recording: '24.11/socket-limit-unused',
  },
  nodeLimitCountsOthers: {
    since: '24.11',
    until: '25.05',
    title: '`MaxCPUsPerNode` in a partition that has run no job',
    with: 'Until a partition has run a job, its `MaxCPUsPerNode` counts the cores that other partitions and the system hold.',
    without: '`MaxCPUsPerNode` counts only the partition’s own jobs.',
    recording: '24.11/node-limit-unused',
  },
  takesFirstNodeThatFits: {
    since: '26.05',
    title: 'The node of a job for one node',
    with: 'A job for one node takes the first node that will do, by `Weight` and then by its place in `slurm.conf`.',
    without:
      'A job for one node is placed like any other. It goes to the smallest run of neighbouring nodes that will do, and prefers nodes with GPUs beside free cores.',
    recording: '23.11/node-choice/gpu-and-nic-cpus-per-gpu',
  },
  triesAllCoresFirst: {
    until: '24.11',
    title: 'A job that fits only once its partition has run a job',
    with: 'Every job must fit as if its partition had never run a job. Under `CR_Socket`, it cannot count on a socket that has a specialized core.',
    without: 'Only a job that may share cores must fit as if its partition had never run a job.',
    recording: '24.05/socket-with-system-cores',
  },
  linearJoinsEqualWeights: {
    until: '25.05',
    title: 'Unlike nodes of one `Weight` under `select/linear`',
    with: 'Under `select/linear`, a job that may share nodes or preempt chooses among all nodes of one `Weight` together.',
    without:
      'Under `select/linear`, a job tries the first kind of node of a `Weight` before the next kind, even if it then has to share a node.',
    recording: '24.11/linear-equal-weights',
  },
  spreadsTasksEvenly: {
    since: '25.05',
    title: 'The tasks of a job with `--spread-job`',
    with: '`--spread-job` shares the tasks evenly among the job’s nodes.',
    without:
      '`--spread-job` takes as many nodes as it may, but fills the first ones and leaves the last with as little as one task.',
    recording: '24.11/node-choice/spread-on-one-node',
  },
  leastLoadedCutsEveryOffer: {
    until: '25.11',
    title: 'The CPUs of each node under `LLN`',
    with: 'Under `LLN`, each node that a job looks at is cut to the CPUs that the job still lacks, and the node taken counts for its own CPUs.',
    without:
      'Under `LLN`, only the node taken is cut to the CPUs that the job still lacks, and it can count for the CPUs of the last node looked at.',
    recording: '23.11/node-choice/lln-credits-last-node',
  },
  arbitraryNeedsDefaultSearch: {
    since: '26.05',
    title: '`--distribution=arbitrary` with `LLN` or `--spread-job`',
    with: 'A job with `--distribution=arbitrary` is refused under `LLN` or with `--spread-job`.',
    without:
      'A job with `--distribution=arbitrary` is taken under `LLN` or with `--spread-job`, but its CPUs need not follow its list of nodes.',
    recording: '25.11/arbitrary-lln',
  },
  dropsNodesByProduct: {
    since: '25.11',
    title: 'The nodes that are left out when a job does not fit at first',
    with: 'When a job does not fit at first, Slurm tries again without the node whose CPUs times GPUs are fewest, and so on through all nodes.',
    without:
      'When a job does not fit at first, Slurm tries again without the nodes whose CPUs plus GPUs are fewest, and never leaves out the best ones.',
    recording: '24.05/equally-poor',
  },
  dropsNodesOneByOne: {
    since: '24.11',
    title: 'How many nodes are left out at a time',
    with: 'When a job does not fit at first, Slurm leaves out one poor node before each new try.',
    without: 'When a job does not fit at first, Slurm leaves out all equally poor nodes at once.',
    recording: '24.05/equally-poor',
  },
  retriesOnMoreNodesThanTasks: {
    since: '24.05',
    title: 'More nodes than tasks',
    with: 'A job with no most of nodes that does not fit on a node for each task can be given more nodes than it has tasks.',
    without: 'A job is not given more nodes than it has tasks, unless `--nodes` demands it.',
    recording: '23.11/one-task-more-nodes',
  },
  sharesOutCpusAsTasks: {
    until: '24.11',
    title: 'How a job’s CPUs are shared among its nodes',
    with: 'All of a job’s CPUs, such as those of `--cpus-per-gpu` and `--mincpus`, are dealt to its nodes as if they were tasks. A node can get more or fewer than go with its GPUs.',
    without:
      'A job’s own tasks are dealt to its nodes, and each node then gets at least the CPUs that go with its GPUs.',
    recording: '24.05/max-mem-covered',
  },
  tasksPerNodeOutranksTasks: {
    since: '25.11',
    title: 'The CPUs of a job with both `--ntasks` and `--ntasks-per-node`',
    with: 'A job with `--ntasks` and `--ntasks-per-node` gets the CPUs of `--ntasks-per-node` tasks on every node.',
    without: 'A job with `--ntasks` and `--ntasks-per-node` can get the CPUs of just its `--ntasks` tasks.',
    recording: '25.05/tasks-and-per-node',
  },
  multipleSharingCountsCores: {
    until: '25.11',
    title: '`--threads-per-core` under `CR_CPU` and `MULTIPLE_SHARING_GRES_PJ`',
    with: 'Under `CR_CPU` with `MULTIPLE_SHARING_GRES_PJ`, a job with `--threads-per-core` is told of too few CPUs, and is given memory for just those.',
    without: '`MULTIPLE_SHARING_GRES_PJ` has no bearing on a job’s count of CPUs or its memory.',
    recording: '25.05/one-thread-multiple-sharing',
  },
  overfillsNodes: {
    until: '24.11',
    title: 'A job whose tasks do not fit its nodes',
    with: 'A job starts even if the nodes that were chosen have too few CPUs or GPUs for its tasks.',
    without: 'A job waits if the nodes that were chosen have too few CPUs or GPUs for its tasks.',
    recording: '24.05/gpu-min-cpus',
  },
} as const satisfies Differences;
