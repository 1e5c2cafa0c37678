import type { Differences } from '../difference';

/** The nodes, cores, memory and devices of a step, and the order of its ranks. */
export const STEPS = {
  stepsGoRoundTheJob: {
    since: '24.11',
    title: 'Steps on some of a job’s nodes',
    with: 'Steps take turns round their job’s nodes: each starts looking for nodes where the one before it left off.',
    without: 'Every step starts looking for nodes at its job’s first node.',
    recording: '24.05/steps-in-turn',
  },
  stepsResumeInPickingOrder: {
    since: '26.05',
    title: 'The node that the next step starts on',
    with: 'A step starts looking for nodes after the one that the step before it came to last, going round the job.',
    without:
      'Where steps go round their job, each starts looking for nodes after the highest node of the step before it.',
    recording: '25.11/basics/4',
  },
  relativeStepStartsAfresh: {
    since: '26.05',
    title: 'The nodes of a step with `--relative`',
    with: 'A step with `--relative` takes the first free nodes from the one that it names.',
    without:
      'A step with `--relative` keeps off the nodes before the one that it names, and picks among the rest like any other step.',
    recording: '26.05/relative-after-a-step',
  },
  fillsRelativeNodesWithTasks: {
    since: '26.05',
    title: '`--relative` with `-c` and no `-n`',
    with: 'A step with `--relative`, `-c` and no count of tasks starts as many tasks as its nodes hold.',
    without:
      'A step with `--relative` and `-c` waits for ever if its count of tasks is left to the controller, unless it has `--overlap`.',
    recording: '26.05/relative-without-tasks',
  },
  stepRanksFollowTopology: {
    since: '26.05',
    title: 'The order of ranks under a topology',
    with: 'Steps go through their job’s nodes switch by switch or block by block, and the block distribution numbers ranks in that order.',
    without:
      'Steps go through their job’s nodes, and number their ranks, in the cluster’s order of nodes, whatever the topology.',
    recording: '26.05/ranks-by-switch',
  },
  refusesStepWithUnknownFeature: {
    since: '24.11',
    title: 'A step that asks for a feature that no node has',
    with: 'A step whose `--constraint` names a feature that no node has is refused.',
    without: 'A step whose `--constraint` names a feature that no node has waits for ever.',
    recording: '24.05/step-with-unknown-feature',
  },
  stepsMayExcludeUnknownNodes: {
    since: '25.05',
    title: 'A step that excludes a node that does not exist',
    with: 'A name in a step’s `--exclude` that is no node of the cluster is ignored.',
    without: 'A step is refused if its `--exclude` has a name that is no node of the cluster.',
    recording: '24.11/step-excludes-unknown-node',
  },
  oversizedStepWaitsForMemory: {
    since: '25.05',
    title: 'A step that asks for more memory than its job has',
    with: 'A step that needs every node of its job waits for ever if one of them lacks the memory for a task. It is refused only if its `--mem` is above the job’s own `--mem`.',
    without: 'A step that needs every node of its job is refused if one of them lacks the memory for a task.',
    recording: '24.11/step-beyond-job-memory',
  },
  readsCpusPerTaskOfStep: {
    since: '24.05',
    title: '`-c` in a step that overcommits',
    with: 'The controller goes by a step’s `-c`, also with `--overcommit`.',
    without:
      'The controller ignores `-c` in a step with `--overcommit`, or whose tasks do not fit the job’s nodes. With `--exact` such a step gets one core a task, and counts as holding no CPUs.',
    recording: '23.11/overcommit-counts-cpus',
  },
  stepsUseUpWholeCores: {
    since: '24.11',
    title: 'A step that uses some threads of a core',
    with: 'A step that uses some threads of a core counts as holding all of them. A step that waits for that core starts as soon as it is free.',
    without:
      'A step counts as holding only the threads that it asked for. Another can then find CPUs free and no core, and starts only when srun asks again, minutes later.',
    recording: '24.05/step-holds-half-a-core',
  },
  usedCoresCountByThreadsAsked: {
    since: '25.11',
    title: '`--threads-per-core` in steps under `CR_CPU`',
    with: 'Under `CR_CPU`, a step with `--threads-per-core` counts as holding all of its job’s CPUs on the cores that it takes.',
    without:
      'Under `CR_CPU`, a step with `--threads-per-core` counts as holding only the CPUs that it asked for, rounded up to whole cores.',
    recording: '25.05/used-cores-one-thread',
  },
  countsFreeCpusByStepsThreads: {
    since: '26.05',
    title: 'The room that a step with `--threads-per-core` sees',
    with: 'When nodes are picked for a step with `--threads-per-core`, only that many threads of each free core count.',
    without:
      'When nodes are picked for a step with `--threads-per-core`, all free threads count, so it can be sent to a node that has too few cores for it.',
    recording: '26.05/free-cpus-one-thread',
  },
  exactStepMayUsePartOfCore: {
    since: '24.11',
    title: 'A step on a core that its job has only part of',
    with: 'A step with `--exact` or `-c` can use a core of which its job has only some threads, as under `CR_CPU`.',
    without:
      'A step with `--exact` or `-c` can be refused if it needs a core of which its job has only some threads, as under `CR_CPU`.',
    recording: '24.05/odd-cpu-exact',
  },
  countsCoresNearGresTwice: {
    until: '25.05',
    title: 'The cores of a step that has some of its job’s GPUs',
    with: 'In a step that has `--overlap` or takes all of its job’s CPUs, the cores near its GPUs count twice. It gets fewer of the other cores than it should, so its tasks share cores or fail to launch.',
    without: 'A step with GPUs gets the cores near them first, and then as many others as it needs.',
    recording: '24.11/cores-near-gpu-twice',
  },
  overcommitSharesUsedCores: {
    until: '25.05',
    title: '`--overcommit` beside other steps',
    with: 'A step with `--overcommit` that finds too few cores free also takes cores that other steps have.',
    without: 'A step with `--overcommit` that finds too few cores free crowds its tasks onto those.',
    recording: '24.11/overcommit-shares-cores',
  },
  overcommitWaitsForOneCore: {
    since: '25.11',
    title: '`--overcommit` with no core free',
    with: 'A step with `--overcommit` and `--exact` waits until one of its job’s cores is free.',
    without:
      'A step with `--overcommit` and `--exact` does not wait for a free core, as long as its job counts a CPU as free. Unless it may share cores with other steps, it starts with none.',
    recording: '26.05/overcommit-without-free-core',
  },
  crowdedStepTakesAllCores: {
    until: '25.11',
    title: 'A step with more tasks than the node has CPUs',
    with: 'A step with `--overcommit` and no `--exact` takes all of its job’s cores on a node, however many tasks it has.',
    without:
      'A step with `--overcommit` and more tasks than the node has CPUs takes only the cores that no other step has.',
    recording: '25.05/crowded-step',
  },
  overlappingStepTripsOnSpareGres: {
    until: '25.11',
    title: '`--overlap` with `--gpus` in a job of several nodes',
    with: 'A step with `--overlap` and `--gpus` cannot use its last node if the nodes before that have more GPUs than it asks for. It is refused, goes to an earlier node, or waits for ever.',
    without: 'A step with `--overlap` and `--gpus` can use any nodes of its job that have enough GPUs.',
    recording: '25.05/overlap-with-spare-gpus',
  },
  overlappingStepPicksGresTwice: {
    until: '26.05',
    title: 'The GPUs of a step with `--overlap`',
    with: 'A step with `--overlap` that finds too few GPUs near free cores can be given the same GPU twice, and then sees fewer than it asked for.',
    without: 'A step with `--overlap` that finds too few GPUs near free cores gets the rest from its job’s other GPUs.',
    recording: '26.05/overlap-gpu-twice',
  },
  takesGresFromEveryNodeOfStep: {
    until: '24.11',
    title: 'A step with fewer `--gpus` than nodes',
    with: 'A step whose `--gpus` are fewer than its nodes takes GPUs on each node but the last. It can so get more than it asked for, or be refused.',
    without: 'A step whose `--gpus` are fewer than its nodes gets just that many, on its first nodes.',
    recording: '24.05/gpus-for-fewer-nodes',
  },
  wakesStepWaitingForPorts: {
    since: '26.05',
    title: 'A step that waits for reserved ports',
    with: 'A step that waits for the ports of `MpiParams` starts as soon as another step frees them.',
    without: 'A step that waits for the ports of `MpiParams` starts only when srun asks again, minutes later.',
    recording: '25.11/ports-in-use',
  },
} as const satisfies Differences;
