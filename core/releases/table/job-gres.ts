import type { Differences } from '../difference';

/** The GPUs and other GRES of a job, and the cores that go with them. */
export const JOB_GRES = {
  fitsGresToNeed: {
    since: '24.05',
    title: 'The cores that go with a job’s GPUs',
    with: 'A node keeps the cores for just the GPUs that the job’s tasks need there.',
    without: 'A node can keep cores for all the GPUs that it has free, even where the job’s tasks need fewer.',
    recording: '23.11/mixed-jobs/151',
  },
  claimsGresNodeByNode: {
    since: '24.05',
    title: 'How `--gpus` and `--gpus-per-task` are shared among nodes',
    with: 'As each node is chosen, its tasks and GPUs are settled, and one GPU is kept back for each node to come.',
    without:
      'Each node that is chosen counts with all its free GPUs. Tasks and GPUs are shared out only when all nodes are chosen.',
    recording: '23.11/mixed-jobs/27',
  },
  fitsNodeToJobsTasks: {
    since: '25.11',
    title: 'The sockets of a GPU job with few tasks',
    with: 'A node is matched with no more tasks than the job has, and with the sockets of just their GPUs.',
    without:
      'A node is matched with as many tasks as it could run, so a job with few tasks can be given cores on more sockets, or a node that cannot serve them.',
    recording: '24.11/node-resources/node-without-tasks',
  },
  gresHeedsThreadsPerCore: {
    since: '24.05',
    title: '`--threads-per-core` and the CPUs for each GPU',
    with: 'With `--threads-per-core`, only the threads in use count towards the CPUs that go with each GPU.',
    without: 'All threads of a core count towards the CPUs that go with each GPU, whatever `--threads-per-core` says.',
    recording: '23.11/gpus-one-thread',
  },
  gresHeedsMinCpus: {
    since: '24.11',
    title: '`--mincpus` and the CPUs for each GPU',
    with: 'A node gives a GPU job at least `--mincpus` CPUs, even where its GPUs call for fewer.',
    without: 'A node can be cut to the CPUs that go with its GPUs, even below `--mincpus` or what its tasks need.',
    recording: '24.05/gpu-min-cpus',
  },
  fitsCoresToCountedGres: {
    until: '26.05',
    title: 'Cores and a GRES that is only a count',
    with: 'A GRES that is only a count narrows a job’s cores as GPUs do, and levels them over the sockets.',
    without: 'A GRES that is only a count has no bearing on a job’s cores.',
    recording: '25.11/counted-gres',
  },
  bindingLimitsSockets: {
    until: '25.11',
    title: 'The sockets of a bound job with `--gpus`',
    with: 'With `--gres-flags=enforce-binding` and `--gpus`, a job uses only as many sockets as its tasks fill. A job of one CPU for each node can have only one socket’s GPUs.',
    without: 'With `--gres-flags=enforce-binding` and `--gpus`, a job gets a core on as many sockets as its GPUs need.',
    recording: '25.05/bound-one-cpu',
  },
  gresServesEverySocketNear: {
    since: '25.11',
    title: 'A GPU that is near several sockets',
    with: 'A GPU whose `Cores=` span several sockets goes with cores on any of them.',
    without:
      'A GPU whose `Cores=` span several sockets goes with cores on the first of them only, unless it is near all and the node has no `RestrictedCoresPerGPU`.',
    recording: '24.05/gpus-near-all-restricted',
  },
  restrictsOnlyUsableCores: {
    since: '24.11',
    title: '`RestrictedCoresPerGPU` beside specialized cores',
    with: '`RestrictedCoresPerGPU` keeps the lowest cores near each GPU that are not specialized.',
    without: '`RestrictedCoresPerGPU` keeps the lowest cores near each GPU, even specialized ones that no job can use.',
    recording: '24.05/restricted-and-specialized',
  },
  alwaysLimitsRestrictedCores: {
    since: '25.11',
    title: '`RestrictedCoresPerGPU` on a node with a socket that has no free GPU',
    with: 'A job gets no more restricted cores than go with its own GPUs.',
    without:
      'Where one socket has no GPU for a job, the job can take restricted cores that go with other GPUs than its own.',
    recording: '24.05/restricted-on-one-socket',
  },
  sharesUseRestrictedCores: {
    since: '25.11',
    title: '`RestrictedCoresPerGPU` and jobs with shards or MPS',
    with: 'A job with shards or MPS can use the cores that `RestrictedCoresPerGPU` keeps.',
    without: 'Only a job with whole GPUs can use the cores that `RestrictedCoresPerGPU` keeps.',
    recording: '25.05/shards-restricted',
  },
  skipsGpusTooFullForTask: {
    since: '25.05',
    title: 'GPUs with too few shards for a task',
    with: 'A GPU with fewer shards free than one task needs has no bearing on a job’s cores.',
    without: 'A GPU with any shard free draws a job’s cores to its socket, even if no task could use it.',
    recording: '24.11/gpu-with-one-shard-left',
  },
  countsTasksOnOpenGpus: {
    since: '24.05',
    title: 'The tasks that a node’s shards can serve',
    with: 'A node is chosen for tasks with shards by the GPUs that they can use: none that a job holds whole, and one task on each under `one-task-per-sharing`.',
    without:
      'A node is chosen for tasks with shards by all its free shards, so a job can wait for a node that cannot serve it while another could.',
    recording: '23.11/mixed-jobs/500',
  },
  picksGresByShareOfCores: {
    since: '24.05',
    title: 'Which GPUs a job gets on a node',
    with: 'Each socket gives a job GPUs in proportion to the job’s cores on it.',
    without:
      'A job gets the lowest GPUs of the sockets on which it has any core. With GPUs for each node, each of those sockets gives one first.',
    recording: '23.11/node-resources/tasks-per-node-bounds-nodes',
  },
  takesCoresForSockets: {
    until: '24.05',
    title: '`--gpus-per-socket` where `gres.conf` gives no `Cores=` or `Type=`',
    with: 'Where `gres.conf` says nothing of a GPU’s place or type, `--gpus-per-socket` counts each of the job’s cores as a socket. If that comes to more GPUs than are free, the job starts with none.',
    without: '`--gpus-per-socket` counts the sockets on which the job has cores.',
    recording: '23.11/mixed-jobs/23126',
  },
  seatsTasksOnEverySocket: {
    since: '25.11',
    title: 'The sockets that give `--gpus-per-task` their GPUs',
    with: 'With `--gpus-per-task`, any socket on which the job has cores can give the GPUs of as many tasks as fit there.',
    without:
      'With `--gpus-per-task`, the tasks are reckoned to fill the job’s lowest sockets, and only those count as near their GPUs.',
    recording: '23.11/unseated-tasks',
  },
  seatsTasksByTheirCpus: {
    since: '24.11',
    title: '`--cpus-per-task` and the GPUs of `--gpus-per-task`',
    with: 'With `--gpus-per-task`, a socket gives the GPUs of the tasks that the job’s cores on it can hold.',
    without:
      'With `--gpus-per-task`, every CPU is reckoned to hold a task, so the lowest socket can give the GPUs of tasks that run elsewhere.',
    recording: '24.05/gpus-per-task-cpus',
  },
  seatsTasksOnAllThreads: {
    since: '25.11',
    title: '`--threads-per-core` with `--gpus-per-task`',
    with: 'With `--gpus-per-task`, `--threads-per-core` does not change how many tasks the job’s cores are reckoned to hold.',
    without:
      'With `--gpus-per-task` and `--threads-per-core`, the job’s cores can be reckoned to hold too few tasks, and the job then does not start.',
    recording: '25.05/gpus-per-task-one-thread',
  },
  waitsForUnseatedTasks: {
    since: '24.05',
    title: 'A job whose cores do not hold all its tasks with GPUs',
    with: 'A job with `--gpus-per-task` waits if the cores that were chosen do not hold all its tasks.',
    without:
      'A job with `--gpus-per-task` starts even if its cores do not hold all its tasks, and gets only the GPUs of those that fit.',
    recording: '23.11/mixed-jobs/42',
  },
  startsWithoutMissingGres: {
    until: '25.11',
    title: 'A job whose GPUs are not found beside its cores',
    with: 'A job starts even if its cores do not lead to just the GPUs that it asked for. It can get fewer, or under `RestrictedCoresPerGPU` all of a node’s.',
    without: 'A job waits if its cores do not lead to just the GPUs that it asked for.',
    recording: '24.11/node-resources/restricted-cores-bring-too-many',
  },
} as const satisfies Differences;
